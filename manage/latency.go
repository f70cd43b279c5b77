package manage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ajar/client"
	"ajar/config"
	"ajar/fleet"
	"ajar/fleet/latency"
	"ajar/internal/refusal"
)

// DefaultLatencyWindow is the one that is shown unless another is asked for.
const DefaultLatencyWindow = "24h"

// Latency reads how long a fleet's doors took. A host or region that the window lacks gives no checks.
func (c Caller) Latency(ctx context.Context, fleetName string, asked client.LatencyQuery) (latency.History, error) {
	f, err := c.liveFleet(ctx, fleetName)
	if err != nil {
		return latency.History{}, err
	}
	if f.Config.Timer != nil {
		return latency.History{}, refusal.Invalid("%s is a timer. Nothing probes it, so it has no latency.", fleetName)
	}
	now := c.now()
	query, err := latencyQuery(asked, f.Config.Interval, now)
	if err != nil {
		return latency.History{}, err
	}
	return c.Store.Latency(ctx, c.Org, f.ID, query, now)
}

func latencyQuery(asked client.LatencyQuery, interval time.Duration, now fleet.Instant) (latency.Query, error) {
	window, err := ParseLatencyWindow(asked.Window)
	if err != nil {
		return latency.Query{}, err
	}
	end, err := latencyEnd(asked.End, now)
	if err != nil {
		return latency.Query{}, err
	}
	stage, err := choice("stage", asked.Stage, latency.StageNames[:])
	if err != nil {
		return latency.Query{}, err
	}
	by, err := choice("by", asked.By, latency.DimensionNames[:])
	return latency.Query{
		Grid:   latency.NewGrid(window, interval, end, now),
		Host:   asked.Host,
		Region: asked.Region,
		Stage:  latency.Stage(stage),
		By:     latency.Dimension(by),
	}, err
}

// ParseLatencyWindow reads a length of time as the fleet file has them, or 1y.
func ParseLatencyWindow(text string) (time.Duration, error) {
	if text == "1y" {
		return 365 * fleet.Day, nil
	}
	window, err := config.ParseDuration(cmp.Or(text, DefaultLatencyWindow))
	if err != nil || window < latency.MinWindow || window > latency.Kept {
		return 0, refusal.Invalid("The window is from %s to %s. Write it like 6h, 90d or 1y.",
			config.FormatDuration(latency.MinWindow), config.FormatDuration(latency.Kept))
	}
	return window, nil
}

func latencyEnd(text string, now fleet.Instant) (fleet.Instant, error) {
	if text == "" {
		return now, nil
	}
	end, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0, refusal.Invalid("Write the end like 2027-01-31T12:00:00Z.")
	}
	if fleet.At(end) < now.Add(-latency.Kept) {
		return 0, refusal.Invalid("That end is too long ago. Latency is kept for 13 months.")
	}
	return min(fleet.At(end), now), nil
}

// choice returns the place of a word among the choices. No word is the first.
func choice(name, word string, choices []string) (int, error) {
	i := slices.Index(choices, cmp.Or(word, choices[0]))
	if i < 0 {
		return 0, refusal.Invalid("The choices for %q are %s.", name, strings.Join(choices, ", "))
	}
	return i, nil
}
