// Package prober tests every door of a fleet, one round at a time. A door that fails is
// closed only when the prober has shown that the trouble is not its own.
package prober

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"time"

	"ajar/certwatch"
	"ajar/fleet"
)

// Options configure a Prober.
type Options struct {
	// Network defaults to SystemNetwork.
	Network Network
	// Now is the clock for certificate dates. It defaults to time.Now.
	Now func() time.Time
	// MemoryFile keeps the doors last known, the delegations, and whether a mail server
	// has ever greeted this prober. With none they last as long as the process.
	MemoryFile string
	// SMTPControl is a mail server, as HOST[:PORT], whose greeting shows that port 25 is open.
	SMTPControl string
	// AskAll examines every nameserver in each round, and waits for them.
	AskAll bool
	// AllowNet lists the private or reserved ranges that guarded jobs may reach.
	AllowNet []netip.Prefix
	Log      *slog.Logger
}

// Job is one round of one fleet.
type Job struct {
	// Key is stable for the fleet, and names what is remembered of it.
	Key   string
	Fleet *fleet.Fleet
	Org   fleet.OrgID
	// DoorQuota is the organisation's, and sizes its limits. Zero leaves them as they are.
	DoorQuota int
	// Unguarded is for the operator's own fleets, which may reach any address and have no limits.
	Unguarded bool
	// Progress, if set, is told how many doors are done. The total grows as DNS answers.
	// Calls do not overlap.
	Progress func(done, total int)
}

// Prober runs rounds. It is safe for concurrent use, and no round waits for another.
type Prober struct {
	options Options
	realms  *realms
	// own is the unguarded realm.
	own         *realm
	verifier    *certwatch.Verifier
	memory      *memory
	smtpControl *fleet.Endpoint
	// controlGreeted is when the SMTP control last did.
	controlGreeted moment
}

// New returns a prober, with the memory of an earlier one if there is any.
func New(o Options) (*Prober, error) {
	if o.Network.Dial == nil {
		resolvers := o.Network.Resolvers
		o.Network = SystemNetwork()
		o.Network.Resolvers = resolvers
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	o.Log = cmp.Or(o.Log, slog.Default())
	p := &Prober{options: o, verifier: certwatch.NewVerifier(o.Network.Roots)}
	var err error
	if p.smtpControl, err = parseSMTPControl(o.SMTPControl); err != nil {
		return nil, err
	}
	p.realms = &realms{options: o, byOrg: map[fleet.OrgID]*realm{}, changed: func() { p.memory.changed() }}
	p.memory, p.realms.earlier = loadMemory(o.MemoryFile, o.Log, p.realms.delegations)
	p.own = p.realms.of(Job{Unguarded: true})
	return p, nil
}

// Close writes the memory to disk.
func (p *Prober) Close() error { return p.memory.close() }

// Keep forgets the memory of the fleets not listed.
func (p *Prober) Keep(keys []string) {
	kept := make(map[string]bool, len(keys))
	for _, key := range keys {
		kept[key] = true
	}
	p.memory.keep(kept)
	p.realms.keep(kept)
}

// Probe runs one round, and returns by the deadline of ctx or else within the fleet's interval.
// The findings have at least one door, and a timing for each.
func (p *Prober) Probe(ctx context.Context, job Job) (*fleet.Findings, []fleet.Timing) {
	endpoints, err := job.Fleet.Endpoints()
	if err != nil || len(endpoints) == 0 {
		p.options.Log.Error("the fleet has no target that this prober understands", "fleet", job.Fleet.Name)
		name := cmp.Or(job.Fleet.Name, "fleet")
		door := fleet.DoorResult{Door: fleet.Door{Endpoint: name, Host: name, Name: name, Protocol: fleet.TCP}}
		return Blinded(&fleet.Findings{Doors: []fleet.DoorResult{door}}, fleet.UnknownTargets), make([]fleet.Timing, 1)
	}
	ctx, cancel := context.WithTimeout(ctx, workingTime(ctx, job.Fleet))
	defer cancel()
	return p.newRound(ctx, job, endpoints).run()
}

// workingTime leaves the end of the slot for gathering the results.
func workingTime(ctx context.Context, f *fleet.Fleet) time.Duration {
	left := f.Interval
	if deadline, ok := ctx.Deadline(); ok {
		left = time.Until(deadline)
	}
	return left - min(left/20, 250*time.Millisecond)
}

// Blinded returns a copy of the findings with every door untested for the reason.
func Blinded(f *fleet.Findings, why fleet.Blindness) *fleet.Findings {
	blind := &fleet.Findings{Doors: make([]fleet.DoorResult, len(f.Doors))}
	for i := range f.Doors {
		blind.Doors[i] = fleet.DoorResult{Door: f.Doors[i].Door, Blindness: why, Detail: excuse(why)}
	}
	return blind
}

// excuse is the detail of an untested door. It leaves out how the test failed, which says
// nothing of the door and differs from round to round.
func excuse(why fleet.Blindness) string {
	text := "this prober " + why.Reason()
	switch why {
	case fleet.Forbidden:
		text += "; its operator can allow a range with --allow-net"
	case fleet.OverLimit:
		text += ": the organisation has too many doors, connections or open sockets"
	}
	return text
}
