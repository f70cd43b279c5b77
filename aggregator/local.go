package aggregator

import (
	"context"
	"net/netip"
	"time"

	"ajar/aggregator/assign"
	"ajar/aggregator/ingest"
	"ajar/fleet/wire"
)

// LocalLink joins a prober in this process to the same stages as any other.
type LocalLink struct {
	Assigner *assign.Assigner
	Ingester *ingest.Ingester
	Region   string
}

// Assignment implements region.Link.
func (l LocalLink) Assignment(
	ctx context.Context, version string, caller wire.Caller,
) (*wire.Assignment, time.Time, error) {
	region, err := l.Assigner.RegionNamed(ctx, l.Region)
	if err != nil {
		return nil, time.Time{}, err
	}
	l.Ingester.NoteCall(ctx, region, caller, netip.Addr{})
	assignment, err := l.Assigner.Assignment(region, caller, version)
	return assignment, l.Ingester.Now(), err
}

// Upload implements region.Link.
func (l LocalLink) Upload(ctx context.Context, upload *wire.Upload, backlog int) (wire.Receipt, error) {
	region, err := l.Assigner.RegionNamed(ctx, l.Region)
	if err != nil {
		return wire.Receipt{}, err
	}
	return l.Ingester.Upload(ctx, region, upload, backlog)
}
