// Package dns finds a name's providers from its delegation, asks each of them directly,
// and tells a provider's failure from trouble on the asker's own network.
//
// Names are lower-case ASCII with no final dot. The root is the empty name.
package dns

import (
	"context"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"ajar/fleet"
	"ajar/internal/guard"
	"ajar/internal/task"
)

// Config is the network that a Client works on.
type Config struct {
	Dial guard.Dialer
	// Tenant is nil for the operator's own lookups.
	Tenant *Tenant
	// Resolvers default to the machine's own.
	Resolvers []netip.AddrPort
	HostsFile string
	// LookupLocal, if set, finds names that are not in the DNS as written.
	LookupLocal func(ctx context.Context, name string) ([]netip.Addr, error)
	// Now is the clock for the dates of signatures. It defaults to time.Now.
	Now func() time.Time
	// Memory is what an earlier Client knew.
	Memory Memory
	// Changed is called when the Client's memory changes.
	Changed func()
}

// Memory holds the delegations, which let a restarted prober work with no resolver.
type Memory struct {
	// Suffixes are the root and the TLDs.
	Suffixes map[string]Zone `json:"suffixes,omitempty"`
	// Domains are keyed by registrable domain.
	Domains map[string]Zone `json:"domains,omitempty"`
	// Nameservers are the addresses of those that came without glue.
	Nameservers map[string][]netip.AddrPort `json:"nameservers,omitempty"`
}

// Client holds what outlasts a round: delegations, where aliases lead and the health of nameservers.
// It never keeps answers.
type Client struct {
	config    Config
	hosts     func() (map[string][]netip.Addr, error)
	resolvers func() ([]netip.AddrPort, error)

	suffixes, domains *cache[Zone]
	nameservers       *cache[[]netip.AddrPort]
	nameInfos         *cache[nameInfo]
	// providersDown says whether a provider that has no doors failed its last question.
	providersDown *cache[bool]
	// interceptions says, for each family, whether questions are answered in their servers' place.
	interceptions *cache[bool]
	// unhealthy holds the nameservers that are in doubt, or known to have failed.
	unhealthy *lru.Cache[serverKey, failure]
	// preferIPv6 is set while IPv6 is the family that last brought a nameserver's answer.
	preferIPv6 atomic.Bool
	udp        udpSockets
}

// NewClient returns a client, which is safe for concurrent use.
func NewClient(config Config) *Client {
	size := maxCached
	if config.Tenant != nil {
		size = config.Tenant.Cached
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	c := &Client{
		config:        config,
		hosts:         watchHosts(config.HostsFile),
		resolvers:     func() ([]netip.AddrPort, error) { return config.Resolvers, nil },
		suffixes:      newCache(size, config.Memory.Suffixes, config.Changed),
		domains:       newCache(size, config.Memory.Domains, config.Changed),
		nameservers:   newCache(size, config.Memory.Nameservers, config.Changed),
		nameInfos:     newCache[nameInfo](size, nil, func() {}),
		providersDown: newCache[bool](size, nil, func() {}),
		interceptions: newCache[bool](len(Families), nil, func() {}),
		unhealthy:     newLRU[serverKey, failure](size),
		udp:           udpSockets{peers: map[peerKey]*peer{}},
	}
	if len(config.Resolvers) == 0 {
		c.resolvers = cachedRead(machineResolvers)
	}
	return c
}

// Memory returns the delegations that have been used since the start.
func (c *Client) Memory() Memory {
	return Memory{Suffixes: c.suffixes.export(), Domains: c.domains.export(), Nameservers: c.nameservers.export()}
}

// Round says how one fleet's names are to be looked up.
type Round struct {
	// Timeout is how long one question may take, with every retry.
	Timeout   time.Duration
	Providers []fleet.Provider
	// Families are the ones to look up. Empty means both.
	Families []fleet.Family
	// Turn picks each provider's nameserver, and should grow by one each round.
	Turn int
	// AskAll examines every nameserver, and not only the one whose turn it is.
	AskAll bool
}

// Session is one round's lookups. It is safe for concurrent use, and its memos see that each question is asked once.
type Session struct {
	client *Client
	// ctx ends with the round. Lookups are shared, so no one caller's context may end them.
	ctx   context.Context
	round Round

	delegations      task.Memo[string, delegation]
	providers        task.Memo[string, []*provider]
	providerFamilies task.Memo[providerFamily, *provider]
	answers          task.Memo[question, *Answer]
	nameInfos        task.Memo[string, nameInfo]
	providersDown    task.Memo[question, bool]
	controls         task.Memo[path, bool]
	resolverControls task.Memo[string, bool]
	reaches          task.Memo[string, reach]

	validations, resolverChecks task.Memo[question, *Answer]
	checks                      task.Memo[signedQuestion, validation]
	keys                        task.Memo[question, keySet]
	refusals                    task.Memo[string, bool]
	// freshDelegations come from the registry in this round, and not from the cache.
	freshDelegations task.Memo[string, delegation]

	// mu guards answered and healthChecks.
	mu sync.Mutex
	// answered holds the zones and families over which some nameserver has answered.
	answered     map[path]bool
	healthChecks []*healthCheck
}

// Begin starts a round's lookups, which all end with ctx.
func (c *Client) Begin(ctx context.Context, round Round) *Session {
	return &Session{client: c, ctx: ctx, round: round, answered: map[path]bool{}}
}

// FamilyOf returns an address's family.
func FamilyOf(addr netip.Addr) fleet.Family {
	if addr.Is4() {
		return fleet.IPv4
	}
	return fleet.IPv6
}

// FamilyBlindness is the blindness of a prober that cannot use a family.
func FamilyBlindness(family fleet.Family) fleet.Blindness {
	if family == fleet.IPv4 {
		return fleet.NoIPv4
	}
	return fleet.NoIPv6
}
