package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"time"

	"golang.org/x/term"

	"ajar/cmd/ajar/check"
	"ajar/cmd/ajar/terminal"
	"ajar/config"
	"ajar/fleet"
	"ajar/prober"
	"ajar/web/statusjson"
)

type checkCommand struct {
	fleetFlags
	JSON    bool `name:"json" help:"Print JSON."`
	Explain bool `help:"Also say what would have to fail."`
	probingFlags
}

func (c *checkCommand) Run(ctx context.Context, log *slog.Logger) error {
	checks, err := c.probe(ctx, log)
	now := fleet.At(time.Now())
	if err == nil {
		err = c.print(checks, now)
	}
	if err != nil {
		return exit{check.ExitUnknown, err}
	}
	return exit{code: check.ExitCode(checks, now)}
}

func (c *checkCommand) probe(ctx context.Context, log *slog.Logger) ([]statusjson.Check, error) {
	if c.file() == "" && len(c.Targets) == 0 {
		return nil, errors.New("there is nothing to check; give a target, such as `ajar check example.com`, or -f FILE")
	}
	fleets, err := probedFleets(c.file(), c.Targets)
	if err != nil {
		return nil, err
	}
	options := c.options()
	options.AskAll = true
	options.Log = log
	p, err := prober.New(options)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	progress := terminal.NewProgress(screen())
	defer progress.Stop()
	checks := check.Run(ctx, p, fleets, progress)
	return checks, context.Cause(ctx)
}

// screen is where progress is drawn.
func screen() io.Writer {
	if isTerminal(os.Stderr) {
		return os.Stderr
	}
	return io.Discard
}

func probedFleets(file string, targets []string) ([]*fleet.Fleet, error) {
	options := config.Operator()
	options.SkipAlerts = true
	cfg, err := config.Gather(file, targets, options)
	if err != nil {
		return nil, err
	}
	return check.Probed(cfg.Fleets)
}

func (c *checkCommand) print(checks []statusjson.Check, now fleet.Instant) error {
	if c.JSON {
		_, err := os.Stdout.Write(statusjson.Private(checks, now))
		return err
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	colour := isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	terminal.Print(os.Stdout, checks, terminal.Options{Colour: colour, Width: width, Now: now, Explain: c.Explain})
	return nil
}
