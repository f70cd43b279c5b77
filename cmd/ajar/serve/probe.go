package serve

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"ajar/prober"
	"ajar/prober/region"
)

// Probe runs a region's prober until ctx ends, with its spool and its memory in dir.
func Probe(ctx context.Context, link region.Link, dir string, o prober.Options, log *slog.Logger) error {
	clock := region.NewClock(time.Now)
	o.Now = clock.Now
	o.MemoryFile = filepath.Join(dir, "memory")
	o.Log = log
	p, err := prober.New(o)
	if err != nil {
		return err
	}
	err = region.Run(ctx, region.Options{Link: link, Dir: dir, Clock: clock, Prober: p, Log: log})
	return errors.Join(err, p.Close())
}
