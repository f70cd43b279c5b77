package region

import (
	"slices"
	"time"

	"ajar/fleet"
)

// maxStagger bounds how far apart the rounds start that waited for one window.
const maxStagger = time.Minute

// whenToProbe returns now, unless that is inside planned maintenance which the round outlasts. Its
// verdict speaks for the time after the window, so that is when to look. Otherwise a window
// that recurs in step with the rounds would be all that they ever saw.
func whenToProbe(f *fleet.Fleet, windows fleet.Windows, round fleet.Round, now fleet.Instant) fleet.Instant {
	asWhole := slices.Clone(windows)
	for i := range asWhole {
		asWhole[i].Hosts = nil
	}
	cover := asWhole.Cover("")
	free := cover.FirstOutside(now)
	latest := round.End.Add(-timeNeeded(f))
	if free == now || free >= latest {
		return now
	}
	next := slices.IndexFunc(cover, func(p fleet.Period) bool { return p.Start > free })
	if next >= 0 {
		latest = min(latest, cover[next].Start)
	}
	return free.Add(min(free.Sub(round.Start)%maxStagger, latest.Sub(free)/2))
}

// delayOf gives Findings.Delay for a round that is probed now.
func delayOf(windows fleet.Windows, round fleet.Round, now fleet.Instant) time.Duration {
	last := round.Start
	for _, w := range windows {
		for _, edge := range []fleet.Instant{w.Start, w.End} {
			if edge <= now {
				last = max(last, edge)
			}
		}
	}
	return last.Sub(round.Start)
}
