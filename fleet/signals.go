package fleet

import "time"

// Signals are all that a timer's job has said: the latest of each kind, or zero.
type Signals struct {
	// CheckedIn is the latest success.
	CheckedIn Instant `json:",omitempty"`
	Started   Instant `json:",omitempty"`
	Failed    Instant `json:",omitempty"`
	// Reason is what the job said of that failure. It is not for the public.
	Reason string `json:",omitempty"`
}

// Merge keeps the later of each kind, so order and repeats do not matter.
func (s Signals) Merge(other Signals) Signals {
	s.CheckedIn = max(s.CheckedIn, other.CheckedIn)
	s.Started = max(s.Started, other.Started)
	if other.Failed > s.Failed || other.Failed == s.Failed && other.Reason > s.Reason {
		s.Failed = other.Failed
		s.Reason = other.Reason
	}
	return s
}

// maxSignalSkew is how far apart the clocks of two aggregators are taken to be.
const maxSignalSkew = 5 * time.Second

// After dates new signals later than those known to have come before them. A short job may
// start at one aggregator and finish at another, whose clock is behind.
func (s Signals) After(earlier Signals) Signals {
	after := func(at, other Instant) Instant {
		if at == 0 || at > other || other > at.Add(maxSignalSkew) {
			return at
		}
		return other + 1
	}
	s.CheckedIn = after(s.CheckedIn, max(earlier.Started, earlier.Failed))
	s.Started = after(s.Started, max(earlier.CheckedIn, earlier.Failed))
	s.Failed = after(s.Failed, max(earlier.CheckedIn, earlier.Started))
	return s
}

// Failing reports whether the job has failed, and not succeeded since.
func (s Signals) Failing() bool { return s.Failed != 0 && s.Failed >= s.CheckedIn }

// Running reports whether the job has started, and not said how it ended.
func (s Signals) Running() bool { return s.Started > max(s.CheckedIn, s.Failed) }

// DescribeFailure is a sentence on the latest failure.
func (s Signals) DescribeFailure() string {
	text := "It reported a failure at " + FormatTime(s.Failed.Time())
	if s.Reason != "" {
		text += " (" + s.Reason + ")"
	}
	return text + "."
}
