package importer

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/xslices"
)

// Quote writes text as a string in a rule.
func Quote(text string) string { return strconv.Quote(text) }

// QuotePattern is Quote for a regular expression, whose backslashes are easier to read if they are not doubled.
func QuotePattern(pattern string) string {
	if strings.Contains(pattern, `\`) && strconv.CanBackquote(pattern) && !strings.ContainsAny(pattern, "\"\t") {
		return `r"` + pattern + `"`
	}
	return Quote(pattern)
}

// OneOf writes the rule that a value is among others, which are written in CEL.
func OneOf(value string, choices []string) string {
	if len(choices) == 1 {
		return value + " == " + choices[0]
	}
	return value + " in [" + strings.Join(choices, ", ") + "]"
}

// Require adds a rule to a target, unless it has that.
func Require(t *config.TargetSpec, rule string) {
	t.Require = fleet.AppendNew(t.Require, config.Rule(rule))
}

// AcceptStatuses lets a target pass with exactly these codes, at the end of any redirects if it is to follow them.
func AcceptStatuses(t *config.TargetSpec, codes []int, follow bool) {
	var ranges fleet.Statuses
	for _, code := range xslices.Set(codes) {
		if last := len(ranges) - 1; last >= 0 && ranges[last].To == code-1 {
			ranges[last].To = code
		} else {
			ranges = append(ranges, fleet.StatusRange{From: code, To: code})
		}
	}
	for _, r := range ranges {
		t.Status = append(t.Status, config.Status(fleet.Statuses{r}.String()))
	}
	if slices.Equal(t.Status, []config.Status{"200-399"}) {
		t.Status = nil
	}
	if !follow {
		t.Redirects = new(config.Redirects(0))
	} else if slices.ContainsFunc(ranges, func(r fleet.StatusRange) bool { return r.From/100 == 3 }) {
		t.Redirects = new(config.Redirects(fleet.MaxRedirects))
	}
}

// StatusRange lists the codes from one to another.
func StatusRange(from, to int) (codes []int) {
	for code := from; code <= to; code++ {
		codes = append(codes, code)
	}
	return codes
}

// RemarkOnGrant is for a check that signs in with OAuth2.
func (s Setting) RemarkOnGrant() {
	s.Remark("a token server that gives no token leaves the fleet `unknown`, which alerts but is not downtime")
}

// SetTiming gives a fleet its interval and timeout. The timeout decides what passes, so a round grows a little to
// make room for it. Only one that is over the interval is cut.
func (s Setting) SetTiming(spec *config.Spec, interval, timeout time.Duration) {
	shortest, longest := config.KeyOf[config.Spec]("interval").Bounds()
	if timeout <= interval && config.LongestTimeout(interval) < timeout {
		shortest = min((timeout*5/4 + time.Second - 1).Truncate(time.Second), longest)
	}
	spec.Interval = s.within("interval", interval, shortest, longest)
	interval = min(max(interval, shortest), longest)
	if room := config.LongestTimeout(interval); timeout > room {
		s.Differs("the timeout is %s, not %s, to fit in the interval", config.FormatDuration(room), timeout)
		timeout = room
	}
	// A default that follows from a short interval would change with it.
	if timeout != config.DefaultTimeout(longest) || timeout != config.DefaultTimeout(interval) {
		spec.Timeout = s.Fit("timeout", timeout)
	}
}
