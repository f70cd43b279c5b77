package prober

import (
	"ajar/dns"
	"ajar/fleet"
)

// testFunc tries one address of a door, and returns nil if it works.
type testFunc func(*attempt) *problem

// protocol is all that the prober knows of one kind of door. Most need only test.
type protocol struct {
	test testFunc
	// connect is test as far as the request. It stands in for test while the prober backs off
	// from a server that has turned it away. Without it, the prober does not back off.
	connect testFunc
	// triesOlderHello means that clients try again with an older TLS hello where the current one fails.
	triesOlderHello bool
	// appliesRules means that test does so itself.
	appliesRules bool

	// testAnswer replaces test for doors that are judged by what DNS says, and have no address to dial.
	testAnswer func(*round, *fleet.Endpoint, *dns.Answer) []outcome
	// doorsOf replaces doorPlan.doorsOf, for doors that are not those of a name's addresses.
	doorsOf func(doorPlan, dns.Route) []knownDoor
}

// protocols has an entry for each of fleet.Protocols. Nothing else in the prober tells them apart.
var protocols = map[fleet.Protocol]protocol{
	fleet.DNS:      {testAnswer: (*round).testRecords, doorsOf: doorPlan.recordDoorsOf},
	fleet.GRPC:     {test: rpc{}.test, connect: rpc{}.connect},
	fleet.GRPCS:    {test: rpc{secure: true}.test, connect: rpc{secure: true}.connect},
	fleet.H3:       web{secure: true, quic: true}.protocol(),
	fleet.HTTP:     web{}.protocol(),
	fleet.HTTPS:    web{secure: true}.protocol(),
	fleet.ICMP:     {test: testICMP},
	fleet.Postgres: {test: testPostgres},
	fleet.SMTP:     {test: testSMTP, triesOlderHello: true},
	fleet.TCP:      {test: testTCP},
	fleet.TLS:      {test: testTLS},
	fleet.UDP:      {test: testUDP},
	fleet.WS:       {test: webSocket{}.test, connect: webSocket{}.connect},
	fleet.WSS:      {test: webSocket{secure: true}.test, connect: webSocket{secure: true}.connect},
}

// protocolOf returns an endpoint's entry. A dns:// target has a server to dial, which a dns: one lacks.
func protocolOf(e *fleet.Endpoint) protocol {
	if e.Question != "" {
		return protocol{test: testNameserver}
	}
	return protocols[e.Protocol]
}
