package aggregator

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/store"
)

// settleTime is how long probers get to come back after a break in listening. Without it,
// whichever region reconnected first would decide rounds alone.
const settleTime = 8 * time.Second

// silenceAfter is three of the shortest rounds, but long enough for a prober to restart
// and short enough that rounds soon stop waiting for a dead one.
func (m *mirror) silenceAfter() time.Duration {
	after := 90 * time.Second
	for _, state := range m.fleets {
		if !state.Removed() && state.Fleet.Fleet.Timer == nil {
			after = min(after, 3*state.Fleet.Fleet.Interval)
		}
	}
	return max(after, 10*time.Second)
}

func (m *mirror) unrevoked() (names []string) {
	for _, region := range m.regions {
		if region.Revoked == 0 {
			names = append(names, region.Name)
		}
	}
	return names
}

// watchRegions announces the regions that fell silent or came back, and works out which are live.
func (p *pass) watchRegions() {
	p.settled = true
	patience := p.mirror.silenceAfter()
	for _, region := range p.mirror.regions {
		p.regionNames[region.ID] = region.Name
		switch {
		case region.Silent != 0 && (region.Revoked != 0 || region.Seen != region.Silent && region.Seen != 0):
			p.announceRegion(region, fleet.RegionBack)
			region.Silent = 0
			p.judgement.Regions = append(p.judgement.Regions, region)
		case region.Silent == 0 && region.Revoked == 0 && region.Seen != 0 && p.now > max(region.Seen, p.listening).Add(patience):
			region.Silent = region.Seen
			p.announceRegion(region, fleet.RegionSilent)
			p.judgement.Regions = append(p.judgement.Regions, region)
		}
		// A region that was only just added may be about to call for the first time.
		expected := region.Seen != 0 || p.now < max(region.Added, p.listening).Add(settleTime)
		if region.Revoked == 0 && region.Silent == 0 && expected {
			p.live = append(p.live, region)
			p.settled = p.settled && region.Seen >= p.listening
		}
	}
	p.settled = p.settled || p.now >= p.listening.Add(settleTime)
	slices.SortFunc(p.judgement.Regions, func(a, b store.Region) int { return cmp.Compare(a.ID, b.ID) })
}

func (p *pass) announceRegion(region store.Region, kind fleet.EventType) {
	data := fleet.EventData{Region: region.Name, Subjects: []string{"region:" + region.Name}, Since: region.Silent.Time(),
		URL: p.alertURL(store.Operator, "")}
	switch {
	case kind == fleet.RegionSilent:
		data.Summary = fmt.Sprintf("Region %s has gone silent.", region.Name)
		data.Notes = []string{fmt.Sprintf("Its prober last called at %s. Rounds are judged without it.", fleet.Clock(data.Since))}
	case region.Revoked != 0:
		data.Summary = fmt.Sprintf("Region %s is no longer expected: it was revoked.", region.Name)
		data.Until = region.Revoked.Time()
		data.Ending = fleet.EndRevoked
	default:
		data.Summary = fmt.Sprintf("Region %s is back.", region.Name)
		data.Until = region.Seen.Time()
	}
	p.raise(store.Operator, 0, fleet.NewEvent(kind, p.now, data, 0, ""))
}

// drained reports whether every live region has emptied its spool.
func (p *pass) drained() bool {
	return p.settled && !slices.ContainsFunc(p.live, func(r store.Region) bool { return r.Backlog > 0 })
}
