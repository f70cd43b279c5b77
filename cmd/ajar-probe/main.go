// Command ajar-probe runs a region's prober. It is `ajar probe` without the server's code.
package main

import (
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"ajar/cmd/internal/probe"
	"ajar/cmd/internal/program"
)

// release is set by the linker in release packages and images.
var release string

type flags struct {
	probe.Command
	program.LogFlags
	Version kong.VersionFlag `env:"-" help:"Print the version."`
}

// The exit codes are those of `ajar probe`.
const (
	exitFailed   = 1
	exitBadFlags = 3
)

func main() {
	var cli flags
	parser := program.NewParser(&cli,
		kong.Name("ajar-probe"),
		kong.Description("Run a region's prober."),
		kong.Vars{"version": "ajar-probe " + program.Version(release)},
	)
	if _, err := parser.Parse(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "ajar-probe:", err, "(see --help)")
		os.Exit(exitBadFlags)
	}
	if err := cli.Run(program.Context(), cli.Logger()); err != nil {
		fmt.Fprintln(os.Stderr, "ajar-probe:", err)
		os.Exit(exitFailed)
	}
}
