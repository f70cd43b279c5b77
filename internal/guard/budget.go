package guard

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"ajar/internal/ratelimit"

	"golang.org/x/time/rate"
)

// ErrOverLimit is a Budget's refusal.
var ErrOverLimit = errors.New("the organisation is over its limits")

// Refill is how long a spent budget takes to become whole again.
const Refill = 20 * time.Second

// Dialer opens a "tcp", "udp" or "icmp" connection.
type Dialer = func(ctx context.Context, network string, to netip.AddrPort) (net.Conn, error)

// Wrap returns a dialer that refuses what Check does.
func (g Guard) Wrap(dial Dialer) Dialer {
	return func(ctx context.Context, network string, to netip.AddrPort) (net.Conn, error) {
		if err := g.Check(to.Addr()); err != nil {
			return nil, err
		}
		return dial(ctx, network, to)
	}
}

// Limits are one organisation's share of the network.
type Limits struct {
	// PerAddress and Total are how many connections may start at once, and then in each Refill.
	PerAddress, Total int
	// Sockets is how many may be open.
	Sockets int
	// Bytes and CPU are what metered connections may use at once, and then in each Refill.
	Bytes int
	CPU   time.Duration
}

// Budget holds one organisation to its limits. It refuses at once, since a wait would count against the door.
type Budget struct {
	limits Limits
	// cpu counts microseconds.
	bytes, cpu allowance
	// turns holds a token for each connection that is computing,
	// so that a rush of them takes no more processors than the limit does.
	turns chan struct{}

	// mu guards what follows.
	mu    sync.Mutex
	open  int
	share float64
	// total counts datagrams.
	total      *rate.Limiter
	perAddress ratelimit.Limiter[netip.Addr]
}

// NewBudget returns a whole budget. The limits must be above zero.
func NewBudget(limits Limits) *Budget {
	return &Budget{
		limits: limits,
		share:  1,
		bytes:  allowance{Limiter: newLimiter(limits.Bytes)},
		cpu:    allowance{Limiter: newLimiter(int(limits.CPU.Microseconds()))},
		turns:  make(chan struct{}, 1+limits.CPU/Refill),
		total:  newLimiter(datagramsPerConnection * limits.Total),
		// There is room for every address that can be dialled within Refill, so none is forgotten early.
		perAddress: ratelimit.Limiter[netip.Addr]{MaxBuckets: 2 * limits.Total},
	}
}

// SetShare leaves the budget that part of its limits, above 0 and up to 1. It refills nothing.
func (b *Budget) SetShare(share float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.share = share
	resize := func(limiter *rate.Limiter, whole int) {
		burst := max(int(share*float64(whole)), 1)
		limiter.SetBurst(burst)
		limiter.SetLimit(refillRate(burst))
	}
	resize(b.total, datagramsPerConnection*b.limits.Total)
	resize(b.bytes.Limiter, b.limits.Bytes)
	resize(b.cpu.Limiter, int(b.limits.CPU.Microseconds()))
}

// allowance is paid after use, and so may run into debt.
type allowance struct{ *rate.Limiter }

func (a allowance) spend(n int) { a.ReserveN(time.Now(), min(n, a.Burst())) }

func (a allowance) hasLeft(share float64) bool { return a.Tokens() >= share*float64(a.Burst()) }

// hasLeft reports whether that share of both the bytes and the CPU is unspent.
func (b *Budget) hasLeft(share float64) bool { return b.bytes.hasLeft(share) && b.cpu.hasLeft(share) }

// reservedShare is the share kept for connections that are under way, or all would be begun and none ended.
const reservedShare = 0.25

func newLimiter(burst int) *rate.Limiter { return rate.NewLimiter(refillRate(burst), burst) }

func refillRate(burst int) rate.Limit { return rate.Limit(float64(burst) / Refill.Seconds()) }

// Wrap returns a dialer that draws on the budget.
func (b *Budget) Wrap(dial Dialer) Dialer { return counting(dial, b.take, b.release) }

// datagramsPerConnection is how many datagrams on an open socket cost the prober about what a new socket does.
const datagramsPerConnection = 4

// TakeDatagram draws on the budget for a question that needs no new socket.
// To the address that gets it, that is as much as a connection.
func (b *Budget) TakeDatagram(addr netip.Addr) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spend(addr, 1)
}

func (b *Budget) take(addr netip.Addr) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if float64(b.open) >= b.share*float64(b.limits.Sockets) {
		return ErrOverLimit
	}
	err := b.spend(addr, datagramsPerConnection)
	if err == nil {
		b.open++
	}
	return err
}

// spend takes one of an address's connections, and so many datagrams of the total. The caller holds mu.
func (b *Budget) spend(addr netip.Addr, datagrams int) error {
	if addr.Is6() {
		// One machine often answers on a whole /64.
		addr = netip.PrefixFrom(addr, 64).Masked().Addr()
	}
	datagrams = min(datagrams, b.total.Burst())
	if b.total.Tokens() < float64(datagrams) || !b.hasLeft(reservedShare) {
		return ErrOverLimit
	}
	// A smaller share makes each connection dearer, since a bucket of another size would be a full one.
	const wholeCost = 100
	tokens := wholeCost * b.limits.PerAddress
	perAddress := ratelimit.Rate{Burst: tokens, Interval: Refill / time.Duration(tokens)}
	wait := b.perAddress.Take(time.Now(), min(int(wholeCost/b.share), tokens), ratelimit.For(perAddress, addr))
	if wait > 0 {
		return ErrOverLimit
	}
	b.total.AllowN(time.Now(), datagrams) // it has the tokens, as checked above
	return nil
}

func (b *Budget) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.open--
}
