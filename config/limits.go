package config

import (
	"cmp"
	"fmt"
	"math"
)

// Limits of size.
const (
	// MaxBytes is the size of the largest fleet file.
	MaxBytes = 4 << 20
	// MaxTenantBytes is the size of the largest text of one fleet or destination.
	MaxTenantBytes = 256 << 10
	// MaxSiteBytes is that of a page's settings, which have room for a logo, a favicon and components.
	MaxSiteBytes = 640 << 10
)

// scaled shrinks a limit in step with Options.MaxBytes, so that a small text is cheap whatever it holds.
func (r *reader) scaled(limit int) int {
	return int(min(int64(limit)*int64(cmp.Or(r.MaxBytes, MaxBytes))/MaxBytes, math.MaxInt32))
}

func size(bytes int) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d KiB", bytes>>10)
}

// Limits of the YAML itself.
const (
	maxMarks = 500_000
	maxDepth = 16
	// maxValues and maxExpandedBytes count an alias as all that it stands for.
	maxValues        = 1_000_000
	maxExpandedBytes = 32 << 20
)

// Limits that the tags declare, for code that must make a value fit.
var (
	MaxFleets          = KeyOf[FileSpec]("fleets").Limit()
	MaxTitle           = KeyOf[Spec]("title").Limit()
	MaxDescription     = KeyOf[Spec]("description").Limit()
	MaxWindows         = KeyOf[Spec]("maintenance").Limit()
	MaxRounds          = KeyOf[Spec]("down_after").Limit()
	MaxSteps           = KeyOf[TargetSpec]("steps").Limit()
	MaxComponents      = KeyOf[SiteSpec]("components").Limit()
	MaxGroup           = KeyOf[ComponentSpec]("group").Limit()
	MaxComponentFleets = KeyOf[ComponentSpec]("fleets").Limit()
	maxStatuses        = KeyOf[TargetSpec]("status").Limit()
)

// Limits of what a file describes. Those of a single key are in its tags.
const (
	// maxEndpoints leaves a report room for two families and five providers.
	maxEndpoints     = 2000
	maxFileEndpoints = 100_000
	maxEndpointBytes = 2000
	maxLabels        = 20
	maxLabelLength   = 200
	maxTemplates     = 500
	// maxRuleBytes counts each different rule once. It bounds the time that compiling them takes.
	maxRuleBytes = 512 << 10
	// maxKeptUses bounds how large a step's request can grow.
	maxKeptUses     = 50
	maxNameBytes    = 128
	maxHeaderBytes  = 8 << 10
	maxTextBytes    = 64 << 10
	maxLogoBytes    = 256 << 10
	maxFaviconBytes = 64 << 10
	maxProblems     = 20
)
