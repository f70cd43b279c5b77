package prober_test

import (
	"bytes"
	"context"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/simnet"
)

const (
	gamePort = 27015
	gameURL  = "udp://www.shop.test:27015"
	pingURL  = "icmp://www.shop.test"
	noUDP    = "2 unknown:udp " + alpha
)

func game() *fleet.Fleet { return hurried(talking(gameURL, "status", "STATUS")) }

func silent([]byte) []byte { return nil }

// quietControls has the nameservers of the root and the TLDs drop UDP to a port, as many real ones do.
func (r *rig) quietControls(port uint16) {
	r.Block(simnet.Fault{Target: simnet.Nameservers, Network: "udp", Port: port})
}

func TestUDPIsOpenWhenAnAnswerHoldsTheText(t *testing.T) {
	r := newRig(t)
	r.www.ServeUDP(gamePort, bytes.ToUpper)
	r.expect(game(), bothOpen)
	r.expect(hurried(talking(gameURL, "status", "")), bothOpen)
	r.mentions(r.expect(hurried(talking(gameURL, "status", "ready")), bothReply), `lacks "ready"`)
	found := r.expect(hurried(talking("udp://www.shop.test:9", "status", "")), "2 closed:connect "+alpha)
	r.mentions(found, "nothing listens for UDP")
}

func TestLostDatagramsAreSentAgain(t *testing.T) {
	r := newRig(t)
	var count atomic.Int32
	r.www.ServeUDP(gamePort, func(datagram []byte) []byte {
		if count.Add(1) <= 2 {
			return nil
		}
		return bytes.ToUpper(datagram)
	})
	f := game()
	f.IP = []fleet.Family{fleet.IPv4}
	r.expect(f, "1 open "+alpha)
}

func TestUDPSilenceCountsOnlyAfterAControl(t *testing.T) {
	t.Parallel()
	ownPort := simnet.Fault{Region: region, Network: "udp", Port: gamePort}
	deadHost := simnet.Fault{Target: "www.shop.test"}
	tests := []struct {
		name string
		// quiet controls do not answer on the port, and seen doors have answered in an earlier round.
		quiet, seen bool
		faults      []simnet.Fault
		want        string
		remembered  bool
	}{
		{name: "a hung server", want: bothReply},
		{name: "a dead host", faults: []simnet.Fault{deadHost}, want: bothReply},
		{name: "a dead host, with no control", quiet: true, faults: []simnet.Fault{deadHost}, want: bothReply},
		{name: "a hung server that once answered", quiet: true, seen: true, want: bothReply, remembered: true},
		{name: "a live host that never answered", quiet: true, want: noUDP},
		{name: "a network that drops the port", faults: []simnet.Fault{ownPort}, want: noUDP},
		{name: "a network that has begun to", seen: true, faults: []simnet.Fault{ownPort}, want: noUDP},
		{
			name:   "a network that lets out only DNS and the web",
			faults: []simnet.Fault{{Region: region, Port: gamePort}, {Region: region, Network: "icmp"}},
			want:   noUDP,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t)
			if test.quiet {
				r.quietControls(gamePort)
			}
			if test.seen {
				r.www.ServeUDP(gamePort, bytes.ToUpper)
				r.expect(game(), bothOpen)
				awaitIdle()
			}
			r.www.ServeUDP(gamePort, silent)
			for _, fault := range test.faults {
				r.Block(fault)
			}
			if found := r.expect(game(), test.want); found.Doors[0].Remembered != test.remembered {
				t.Errorf("the door rests on memory: %t", found.Doors[0].Remembered)
			}
		})
	}
}

func TestAnotherDoorIsAControlForItsOwnUDPPortAlone(t *testing.T) {
	r := newRig(t)
	r.quietControls(0x7000)
	r.quietControls(gamePort)
	r.www.ServeUDP(gamePort, silent)
	other := r.site("other.shop.test", says("ok"))
	other.ServeUDP(gamePort, bytes.ToUpper)
	other.ServeUDP(0x7000, bytes.ToUpper)
	f := game()
	f.Targets = append(f.Targets, fleet.Target{URL: "udp://other.shop.test:28672", Send: "status"})
	r.expect(f, bothOpen, noUDP)
	f.Targets[1].URL = "udp://other.shop.test:27015"
	r.expect(f, bothOpen, bothReply)
}

func TestPings(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name  string
		fault simnet.Fault
		want  []string
	}{
		{name: "closed ports do not matter", fault: simnet.Fault{Network: "tcp"}, want: []string{bothOpen}},
		{name: "a dead host", fault: simnet.Fault{Target: "www.shop.test"}, want: []string{"2 closed:ping " + alpha}},
		{name: "a network that drops them", fault: simnet.Fault{Network: "icmp"},
			want: []string{"2 unknown:icmp " + alpha}},
		{
			name: "a network with no IPv6", fault: simnet.Fault{
				Region: region,
				Family: fleet.IPv6,
				Effect: simnet.NoRoute,
			},
			want: []string{"1 open " + alpha, "1 unknown:ipv6 " + alpha},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t)
			f := hurried(talking(pingURL, "", ""))
			r.expect(f, bothOpen)
			r.Block(test.fault)
			r.steady(f, r.expect(f, test.want...), 1)
		})
	}
}

func TestASilentHostOnTheProbersOwnNetworkNeedsNoControl(t *testing.T) {
	r := newRig(t)
	r.Block(simnet.Fault{})
	r.expect(hurried(talking("icmp://10.0.0.5", "", "")), "1 closed:ping system")
	r.expect(hurried(talking("udp://10.0.0.5:123", "time", "")), "1 closed:reply system")
}

func TestEveryProtocolIsUnderTheTenantsGuard(t *testing.T) {
	r := newRig(t)
	r.tenant = 7
	inside := netip.MustParseAddr("10.0.0.5")
	r.AddHostAt("inside", inside, netip.MustParseAddr("fd00::5"))
	dial := r.options.Network.Dial
	r.options.Network.Dial = func(ctx context.Context, network string, to netip.AddrPort) (net.Conn, error) {
		if to.Addr() == inside {
			t.Errorf("%s was dialled over %s", to, network)
		}
		return dial(ctx, network, to)
	}
	for _, protocol := range fleet.Protocols {
		url := string(protocol.Name) + "://10.0.0.5:99"
		switch protocol.Name {
		case fleet.ICMP:
			url = "icmp://10.0.0.5"
		case fleet.DNS:
			url += "/shop.test"
		}
		f := talking(url, "hello", "")
		f.Timeout = 5 * time.Second
		r.expect(f, "1 unknown:forbidden system")
	}
}
