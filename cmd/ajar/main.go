// Command ajar probes redundant services from outside, and says whether a client could have got in.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/alecthomas/kong"

	"ajar/account"
	"ajar/aggregator/metrics"
	"ajar/certwatch"
	"ajar/cmd/ajar/check"
	"ajar/cmd/internal/probe"
	"ajar/cmd/internal/program"
	"ajar/internal/refusal"
)

type commands struct {
	Demo  demoCommand   `cmd:"" help:"Run the whole product against a simulated company."`
	Check checkCommand  `cmd:"" help:"Probe once from here. Exits 0 up, 1 degraded or a warning, 2 down, 3 unknown or bad input."`
	Serve serveCommand  `cmd:"" help:"Run the aggregator and the status page, with a built-in region."`
	Probe probe.Command `cmd:"" help:"Run a region's prober."`

	Init     initCommand     `cmd:"" help:"Write a fleet file from what DNS shows of a domain, or from another monitor's files."`
	Validate validateCommand `cmd:"" help:"Check a whole fleet file, with no network and no secrets. Exits 0, or 3 on a mistake."`
	Wait     waitCommand     `cmd:"" help:"Hold a deploy until a host is back. Exits 0 when it is, 1 on timeout, 3 on bad input."`
	Schema   schemaCommand   `cmd:"" help:"Print the fleet file's JSON Schema, for editors."`

	Apply   applyCommand   `cmd:"" help:"Make an organisation match a fleet file, through the API."`
	Latency latencyCommand `cmd:"" help:"Show how long a fleet's hosts took to answer, through the API."`
	Org     orgCommands    `cmd:"" help:"Add and list organisations, and set their quotas."`
	Token   tokenCommands  `cmd:"" help:"Add, list and revoke API tokens."`
	User    userCommands   `cmd:"" help:"List accounts and reset passwords."`

	Fleet       fleetCommands       `cmd:"" help:"Rename, pause and resume fleets and timers."`
	Region      regionCommands      `cmd:"" help:"Add, list and revoke regions."`
	Incident    incidentCommands    `cmd:"" help:"Open incidents and post updates."`
	Maintenance maintenanceCommands `cmd:"" help:"Cover a deploy, or schedule and announce planned work."`
	Alarms      alarmsCommand       `cmd:"" help:"List the alarms that stand, and who has acknowledged them."`
	Mute        muteCommand         `cmd:"" help:"Hold alerts for a time. It changes no page or figure."`
	Unmute      unmuteCommand       `cmd:"" help:"End mutes early. Whatever still stands is announced."`
	Alert       alertCommands       `cmd:"" help:"Test destinations and look at deliveries."`
	Timer       timerCommands       `cmd:"" help:"Look at check-in timers."`

	ReleaseFile releaseFileCommand `cmd:"" help:"Let the dashboard and the API edit what the fleet file gave."`
	Migrate     migrateCommand     `cmd:"" help:"Bring the database's schema up to date."`
	Export      exportCommand      `cmd:"" help:"Write everything to standard output."`
	Import      importCommand      `cmd:"" help:"Load an export from standard input into an empty database."`

	Version    versionCommand    `cmd:"" help:"Print the version."`
	Completion completionCommand `cmd:"" help:"Print a completion script for bash, zsh or fish."`

	program.LogFlags
}

// exitError ends the program with a code, after the error if there is one.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

func main() {
	err := run(program.Context(), os.Args[1:])
	if err == nil {
		return
	}
	result, ok := errors.AsType[exitError](err)
	if !ok {
		result = exitError{code: 1, err: err}
	}
	if refused, ok := refusal.Of(result.err); ok {
		result.err = refused // its message stands alone, without the steps that led to it
	}
	if result.err != nil {
		fmt.Fprintln(os.Stderr, "ajar:", result.err)
	}
	os.Exit(result.code)
}

func newParser(cli *commands) *kong.Kong {
	const description = "Ajar probes every way in to a redundant service, and says whether a client could have got in."
	return program.NewParser(cli,
		kong.Name("ajar"),
		kong.Description(description),
		kong.Vars{
			"rdap":          certwatch.DefaultBootstrap,
			"series":        strconv.Itoa(metrics.DefaultMaxSeries),
			"organisations": strconv.Itoa(account.DefaultMaxOrgs),
		},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
	)
}

// normalizeArgs turns the other usual ways of asking for help or the version into ours.
func normalizeArgs(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return slices.Concat(args[1:], []string{"--help"})
	case args[0] == "--version":
		return []string{"version"}
	}
	return args
}

func run(ctx context.Context, args []string) error {
	var cli commands
	command, err := newParser(&cli).Parse(normalizeArgs(args))
	if err != nil {
		return exitError{code: check.ExitUnknown, err: fmt.Errorf("%w (see --help)", err)}
	}
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(cli.Logger())
}
