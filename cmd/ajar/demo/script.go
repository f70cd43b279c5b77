package demo

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"ajar/simnet"
)

// scene is a set of faults that come and go together.
type scene struct {
	story  string
	faults []simnet.Fault
}

func hosts(region string, names ...string) (faults []simnet.Fault) {
	for _, name := range names {
		faults = append(faults, simnet.Fault{Target: name, Region: region})
	}
	return faults
}

var (
	hostDies       = scene{"Host c loses power.", hosts("", "c")}
	otherHostDies  = scene{"Host d loses its network.", hosts("", "d")}
	providerDark   = scene{"DNS provider beta goes dark.", []simnet.Fault{{Target: "beta"}}}
	lockedOut      = scene{"A bad route cuts region gcp off from every host.", hosts("gcp", "a", "b", "c", "d", "e")}
	twoCloudsDie   = scene{"Two clouds fail, and only host e is left.", hosts("", "a", "b", "c", "d")}
	everythingDies = scene{"A bad deploy takes out all five hosts.", hosts("", "a", "b", "c", "d", "e")}
)

// begin applies the scene's faults with that effect, and returns what lifts them.
func (s scene) begin(world *simnet.World, effect simnet.Effect) (end func()) {
	var lifts []func()
	for _, fault := range s.faults {
		fault.Effect = effect
		lifts = append(lifts, world.Block(fault))
	}
	return func() {
		for _, lift := range lifts {
			lift()
		}
	}
}

// Each scene and each calm lasts long enough for its alert.
const sceneTime, calmTime = 21 * time.Second, 15 * time.Second

func play(ctx context.Context, world *simnet.World, story *narrator) {
	wait := func(d time.Duration) bool {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(d):
			return true
		}
	}
	script := []scene{hostDies, providerDark, lockedOut, twoCloudsDie, everythingDies}
	for i := 0; wait(calmTime); i++ {
		s := script[i%len(script)]
		story.say("fault", s.story)
		end := s.begin(world, simnet.Drop)
		if !wait(sceneTime) {
			return
		}
		end()
		story.say("mended", "The fault is lifted.")
	}
}

// narrator prints the demo's story, a whole entry at a time.
type narrator struct {
	mu  sync.Mutex
	out io.Writer
}

func (n *narrator) say(what, text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	fmt.Fprintf(n.out, "%s  %-8s %s\n", time.Now().Format(time.TimeOnly), what, text)
}
