package region

import (
	"slices"
	"time"

	"ajar/fleet"
)

// maxStagger bounds how far apart the rounds start that waited for one window.
const maxStagger = time.Minute

// delayFor is how long to put off a round that starts inside planned maintenance and outlasts it.
// Its verdict speaks for the time after the window, so that is when to look. Otherwise a
// window that recurs in step with the rounds would be all that they ever saw.
func delayFor(f *fleet.Fleet, round fleet.Round) time.Duration {
	windows := f.Windows(round.Start, round.End)
	for i := range windows {
		windows[i].Hosts = nil
	}
	cover := windows.Cover("")
	free := cover.FirstOutside(round.Start)
	latest := round.End.Add(-roomNeeded(f))
	if free == round.Start || free >= latest {
		return 0
	}
	next := slices.IndexFunc(cover, func(p fleet.Period) bool { return p.Start > free })
	if next >= 0 {
		latest = min(latest, cover[next].Start)
	}
	wait := free.Sub(round.Start)
	return (wait + min(wait%maxStagger, latest.Sub(free)/2)).Truncate(time.Millisecond)
}
