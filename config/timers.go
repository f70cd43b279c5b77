package config

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
)

func compileTimer(p *place, s *Spec, f *fleet.Fleet, pageZone string) {
	if (s.Period == "") == (s.Cron == "") {
		p.fail("give either `period`, the time between check-ins, or `cron`, the job's schedule")
	} else if s.Zone != "" && s.Cron == "" {
		p.at(&s.Zone).fail("a period is the same in every zone; remove `zone`, or use `cron`")
	}
	t := &fleet.Timer{
		Period: s.Period.or(0),
		Cron:   compileCron(p.at(&s.Cron), s.Cron),
		Token:  compileToken(p.at(&s.Token), string(s.Token)),
	}
	if s.Cron != "" {
		t.Zone = p.at(&s.Zone).scheduleZone(s.Zone, pageZone)
	}
	t.Grace = s.Grace.or(defaultGrace(t))
	f.Timer = t
	f.Interval = t.Interval()
	f.Need = 1
	f.DownAfter = 1
	f.UpAfter = 1
}

// defaultGrace allows at least a minute, since a job's running time varies however often it runs.
func defaultGrace(t *fleet.Timer) time.Duration {
	gap := usualGap(t)
	return min(max(gap/10, time.Minute).Truncate(time.Second), gap, time.Hour)
}

// usualGap is the period, or the median time between runs from a fixed date, so that it never changes.
func usualGap(t *fleet.Timer) time.Duration {
	schedule, err := fleet.ParseCron(t.Cron)
	if err != nil {
		return t.Period
	}
	gaps := make([]time.Duration, 9)
	last := schedule.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC))
	for i := range gaps {
		next := schedule.Next(last)
		gaps[i] = next.Sub(last)
		last = next
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// checkInToken also takes the ten letters and digits that Uptime Kuma 1 gave its jobs.
var checkInToken = regexp.MustCompile(`^([\w-]{16,64}|[[:alnum:]]{10})$`)

// compileToken folds case, since a token is also the name in a mail address.
func compileToken(p *place, token string) string {
	if token != "" && !checkInToken.MatchString(token) {
		p.fail("a token has 16 to 64 of a-z, 0-9, `_` and `-`; " +
			"make one with `openssl rand -hex 16`, or remove the key and Ajar will")
	}
	return strings.ToLower(token)
}

// checkTokens refuses a token that two timers share. The first fleets are those of the entries.
func checkTokens(entries []entry, fleets []*fleet.Fleet) {
	owners := map[string]int{}
	for i, f := range fleets {
		if f.Timer == nil || f.Timer.Token == "" {
			continue
		}
		first, taken := owners[f.Timer.Token]
		if !taken {
			owners[f.Timer.Token] = i
		} else if first < len(entries) {
			token := entries[first].place.child("token")
			token.fail("the timer `%s` has the same token; give each its own", shownKey(f.Name))
		}
	}
}

// IsTimer reports whether it has a period or a cron schedule, and no targets.
func (s Spec) IsTimer() bool { return s.Targets == nil && (s.Period != "" || s.Cron != "") }
