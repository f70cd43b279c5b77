package manage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/internal/ratelimit"
	"ajar/internal/refusal"
	"ajar/store"
)

// newRegionRate bounds how many regions a fleet can have latencies from in a day.
var newRegionRate = ratelimit.Rate{Name: "new regions", Burst: 2 * store.MaxOwnRegions, Interval: 10 * time.Minute}

// MayChange reports whether the caller may add or revoke such a region: its owners may, and the
// operator's owners also look after the shared ones.
func (c Caller) MayChange(region fleet.Region) bool {
	return c.Role >= store.Owner && (region.Org == c.Org || region.Shared() && c.Org == store.Operator)
}

// AddRegion makes a region of the organisation's own or, for the operator, a shared one. It returns the
// token, which is not kept. The built-in region can be brought back, and has no token.
func (c Caller) AddRegion(ctx context.Context, name string, shared bool) (token string, err error) {
	region := fleet.Region{Name: name, Org: c.Org}
	subject := name
	if shared {
		region.Org = 0
		subject += ", shared by all organisations"
	}
	if err := c.checkRegionChange(region); err != nil {
		return "", err
	}
	if c.Org != store.Operator {
		if err := c.throttle(newRegionRate, 1); err != nil {
			return "", err
		}
	}
	token, err = c.audited("region.add", subject).AddRegion(ctx, region.Org, name, c.now())
	switch {
	case errors.Is(err, fleet.ErrRegionName):
		return "", refusal.Invalid("%.80q will not do: %v.", name, fleet.ErrRegionName)
	case errors.Is(err, store.ErrRegionExists):
		return "", refusal.Conflict("The region %s exists already. For a new token, revoke it first.", name)
	case errors.Is(err, store.ErrRegionNameTaken):
		return "", refusal.Conflict("The name %s is taken by another kind of region. Choose another.", name)
	case errors.Is(err, store.ErrTooManyRegions):
		return "", refusal.Forbidden("An organisation has at most %d regions of its own.", store.MaxOwnRegions)
	}
	return token, err
}

// ProbeCommand is what starts a region's prober against the installation at that URL, which may not be known.
// It is empty for the built-in region, which has no token.
func ProbeCommand(url, token string) string {
	if token == "" {
		return ""
	}
	url = strings.TrimSuffix(cmp.Or(url, "https://AJAR"), "/")
	return "AJAR_TOKEN=" + token + " ajar-probe --aggregator " + url
}

// RevokeRegion ends a region's token. Its prober stops, and its past reports keep their votes.
func (c Caller) RevokeRegion(ctx context.Context, name string) error {
	if err := c.checkRegionChange(fleet.Region{Org: c.Org}); err != nil {
		return err
	}
	err := c.audited("region.revoke", name).RevokeRegion(ctx, c.Org, name, c.now())
	if errors.Is(err, store.ErrNotFound) {
		return refusal.NotFound("There is no region %.80q that you can revoke.", name)
	}
	return err
}

func (c Caller) checkRegionChange(region fleet.Region) error {
	if err := c.need(store.Owner); err != nil {
		return err
	}
	if !c.MayChange(region) {
		return refusal.Forbidden("Only the operator can add a shared region.")
	}
	return c.allowEdit(store.Owner)
}

// Outdated names the fleets that choose a region, and that its prober is too old to be sent.
func (o Overview) Outdated(region store.Region) (names []string) {
	for _, f := range o.stored {
		if region.Seen != 0 && f.AwaitsProbesFrom(region.Region) && !f.ProbedFrom(region.Region, f.Fleet.Uses) {
			names = append(names, f.Fleet.Name)
		}
	}
	return names
}

// Choosing names the fleets that name a region.
func (o Overview) Choosing(region store.Region) (names []string) {
	for _, f := range o.stored {
		if slices.Contains(f.Fleet.Regions, region.Name) {
			names = append(names, f.Fleet.Name)
		}
	}
	return names
}

// regionNames is never nil.
func (o Overview) regionNames() []string {
	names := []string{}
	for _, region := range o.Regions {
		names = append(names, region.Name)
	}
	return names
}
