package prober

import (
	"cmp"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"ajar/dns"
	"ajar/fleet"
	"ajar/internal/guard"
)

// DefaultDoorQuota sizes the limits of an organisation whose quota is not known.
const DefaultDoorQuota = 500

// An organisation's limits, for each door of its quota.
const (
	// dialsPerAddress lets every door follow a redirect and be tried twice, all at one address.
	dialsPerAddress = 4
	dialsInAll      = 20
	// socketsOpen lets every door wait on all the nameservers of a dark provider.
	socketsOpen = 10
	// doorsFound leaves room for DNS to publish more than it did when the fleets were saved.
	doorsFound = 4
	// bytesMoved lets every door send a page of the size that is read, in each round.
	bytesMoved = 256 << 10
	// cpuUsed is about six times what an HTTPS check takes.
	cpuUsed = 8 * time.Millisecond
)

// unguarded stands for the organisation of the operator's own file.
const unguarded fleet.OrgID = -1

// realm is all that one organisation's rounds share. Nothing in it is seen by another's,
// except that any may rely on the controls of the unguarded one.
type realm struct {
	org   fleet.OrgID
	quota int
	dial  guard.Dialer
	dns   *dns.Client
	// refusals holds the addresses that have turned the prober away.
	refusals *lru.Cache[asking, refusal]
	// reached is when any round last connected to a door.
	reached perFamily[moment]
	sockets *guard.Holder
	// budget and share are nil in the unguarded realm.
	budget *guard.Budget
	share  *share
	used   moment
}

// realms makes each realm when it is first needed.
type realms struct {
	options Options
	sockets *guard.Sockets
	changed func()

	// mu guards what follows.
	mu    sync.Mutex
	byOrg map[fleet.OrgID]*realm
	// earlier is what the last prober knew, for the realms not yet made.
	earlier map[fleet.OrgID]dns.Memory
}

func (rs *realms) of(job Job) *realm {
	if job.Unguarded {
		job.Org = unguarded
		job.DoorQuota = 0
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r := rs.byOrg[job.Org]
	if r == nil || job.DoorQuota > 0 && job.DoorQuota != r.quota {
		r = rs.newRealm(job)
		rs.byOrg[job.Org] = r
		delete(rs.earlier, job.Org)
	}
	r.used.mark()
	return r
}

func (rs *realms) newRealm(job Job) *realm {
	network := rs.options.Network
	quota := cmp.Or(max(job.DoorQuota, 0), DefaultDoorQuota)
	sockets := rs.sockets.NewHolder()
	network.Dial = sockets.Wrap(network.Dial)
	r := &realm{org: job.Org, quota: quota, dial: network.Dial, sockets: sockets}
	r.refusals, _ = lru.New[asking, refusal](maxRefusals) // fails only for a size below 1
	config := dns.Config{Dial: network.Dial, Resolvers: network.Resolvers, Now: rs.options.Now, Memory: rs.earlier[job.Org], Changed: rs.changed}
	if job.Unguarded {
		config.HostsFile = network.HostsFile
		config.LookupLocal = network.LookupLocal
	} else {
		r.budget = guard.NewBudget(guard.Limits{
			PerAddress: dialsPerAddress * quota, InAll: dialsInAll * quota, Sockets: socketsOpen * quota,
			Bytes: bytesMoved * max(quota, DefaultDoorQuota), CPU: cpuUsed * time.Duration(max(quota, DefaultDoorQuota)),
		})
		config.Tenant = &dns.Tenant{Guard: guard.Guard{Allow: rs.options.AllowNet}, Budget: r.budget, Cached: doorsFound * quota}
		r.dial = config.Tenant.Guard.Wrap(r.budget.Wrap(network.Dial))
		r.share = newShare(doorsFound * quota)
	}
	r.dns = dns.NewClient(config)
	return r
}

// keep forgets the fleets not listed, and the realms left with none. A realm outlasts its
// spent budget, or deleting a fleet would refill it.
func (rs *realms) keep(kept map[string]bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for org, r := range rs.byOrg {
		if r.share != nil && r.share.keep(kept) == 0 && !r.used.since(time.Now().Add(-time.Hour)) {
			delete(rs.byOrg, org)
		}
	}
}

func (rs *realms) delegations() map[fleet.OrgID]dns.Memory {
	rs.mu.Lock()
	clients := make(map[fleet.OrgID]*dns.Client, len(rs.byOrg))
	for org, r := range rs.byOrg {
		clients[org] = r.dns
	}
	rs.mu.Unlock()
	known := make(map[fleet.OrgID]dns.Memory, len(clients))
	for org, client := range clients {
		known[org] = client.Memory()
	}
	return known
}
