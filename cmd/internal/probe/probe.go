// Package probe starts a region's prober. It has none of the server's code, so that `ajar-probe` has none.
package probe

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"ajar/cmd/internal/program"
	"ajar/prober"
	"ajar/prober/region"
)

// Command is `ajar-probe`, and `ajar probe`.
type Command struct {
	Aggregator []string `required:"" placeholder:"URL" help:"An aggregator's address. Repeat it for each one."`
	Token      string   `required:"" placeholder:"TOKEN" help:"The region's token, from the dashboard or 'ajar region add'."`
	Data       string   `default:"ajar-data" placeholder:"DIR" help:"The folder for the spool and the last fleets (${default})."`
	AllowHTTP  bool     `name:"allow-http" help:"Allow plain HTTP to an aggregator on another machine."`
	Flags
	GuardFlags
}

// Run probes until ctx ends.
func (c *Command) Run(ctx context.Context, log *slog.Logger) error {
	link, err := region.NewHTTPLink(c.Aggregator, c.Token, c.AllowHTTP)
	if err != nil {
		return err
	}
	options := c.ProberOptions()
	options.AllowNet = c.AllowNet
	go program.ProberGC.Run(ctx)
	return Run(ctx, link, c.Data, options, log)
}

// Run runs a region's prober until ctx ends, with its spool and its memory in dir.
func Run(ctx context.Context, link region.Link, dir string, o prober.Options, log *slog.Logger) error {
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
