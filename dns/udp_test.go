package dns

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/miekg/dns"

	"ajar/internal/guard"
)

// crowd is a server that answers only for names that begin with "live", and a client that keeps asking it.
type crowd struct {
	t      *testing.T
	client *Client
	// ports gets the source port of each question that arrives.
	ports chan int
	stops []func()
}

func newCrowd(t *testing.T) *crowd {
	c := &crowd{t: t, ports: make(chan int, 1000)}
	c.client = clientOf(t, func(w dns.ResponseWriter, q *dns.Msg) {
		c.ports <- w.RemoteAddr().(*net.UDPAddr).Port
		if strings.HasPrefix(q.Question[0].Name, "live") {
			_ = w.WriteMsg(new(dns.Msg).SetReply(q))
		}
	})
	t.Cleanup(c.stop)
	return c
}

// send returns at once, with where the question's end will be told.
func (c *crowd) send(q query) <-chan error {
	ended := make(chan error, 1)
	q.qtype = dns.TypeA
	done := func(_ *dns.Msg, err error) { ended <- err }
	c.stops = append(c.stops, c.client.sendUDP(c.t.Context(), c.client.config.Resolvers[0], q, done))
	return ended
}

// gather leaves so many questions waiting, and returns how many came from each port.
func (c *crowd) gather(n int, q query) map[int]int {
	perPort := map[int]int{}
	for i := range n {
		q.name = fmt.Sprintf("dark%d.test", i)
		ended := c.send(q)
		select {
		case port := <-c.ports:
			perPort[port]++
		case err := <-ended:
			c.t.Fatalf("question %d ended with %v", i, err)
		}
	}
	return perPort
}

func (c *crowd) stop() {
	for _, stop := range c.stops {
		stop()
	}
}

func TestQuestionsThatShareASocketFareEachOnItsOwn(t *testing.T) {
	c := newCrowd(t)
	sockets := guard.NewSockets(100).NewHolder()
	c.client.config.Dial = sockets.Wrap(c.client.config.Dial)
	for port, questions := range c.gather(500, query{repeat: true}) {
		if questions > maxShared {
			t.Errorf("%d questions came from port %d", questions, port)
		}
	}
	dark := c.send(query{name: "dark.test", repeat: true})
	if err := <-c.send(query{name: "live.test", repeat: true}); err != nil || len(dark) > 0 {
		t.Errorf("the name that is answered got %v, and the other ended %d times", err, len(dark))
	}
	c.stop()
	if sockets.Free() != 100 || len(c.client.udp.peers) > 0 {
		t.Errorf("%d sockets are still open", 100-sockets.Free())
	}
}

func TestOnlyQuestionsThatWillProbablyWaitShare(t *testing.T) {
	// Being in the future, this is recent however slowly the test runs.
	recently := time.Now().Add(time.Hour)
	longAgo := time.Now().Add(-time.Second)
	for name, c := range map[string]struct {
		peer         peer
		repeat, want bool
	}{
		"a few at a silent address":       {peer{open: crowdSockets - 1, heard: longAgo}, true, false},
		"a rush at one that answers":      {peer{open: 1000, heard: recently}, false, false},
		"repeats at one that drops some":  {peer{open: crowdSockets, heard: recently}, true, true},
		"first tries at one that is dark": {peer{open: crowdSockets, heard: longAgo}, false, true},
	} {
		if got := c.peer.mayShare(query{repeat: c.repeat}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestASocketsErrorEndsEveryQuestionOnIt(t *testing.T) {
	c := newCrowd(t)
	var conns []net.Conn
	dial := c.client.config.Dial
	c.client.config.Dial = func(ctx context.Context, network string, to netip.AddrPort) (net.Conn, error) {
		conn, err := dial(ctx, network, to)
		conns = append(conns, conn)
		return conn, err
	}
	c.gather(crowdSockets, query{})
	var ended sync.WaitGroup
	for range 10 {
		result := c.send(query{name: "dark.test", repeat: true})
		ended.Go(func() {
			if err := <-result; err == nil {
				t.Error("a question was answered")
			}
		})
	}
	for _, conn := range conns {
		_ = conn.SetReadDeadline(time.Unix(1, 0))
	}
	ended.Wait()
}

func TestSharingGainsATenantNoAddressAndNoQuestions(t *testing.T) {
	c := newCrowd(t)
	const allowed = 50
	budget := guard.NewBudget(guard.Limits{PerAddress: allowed, Total: 1000, Sockets: 1000})
	c.client.config.Tenant = &Tenant{Budget: budget}
	began := time.Now()
	c.gather(allowed, query{recurse: true, repeat: true})
	err := <-c.send(query{name: "live.test", recurse: true, chosen: true, repeat: true})
	if failureOf(err) != errForbidden {
		t.Errorf("naming the resolver's address gave %v", err)
	}
	sent := allowed
	for sent < 500 && len(c.send(query{name: "dark.test", recurse: true, repeat: true})) == 0 {
		sent++
	}
	if refilled := int(allowed * time.Since(began) / guard.Refill); sent > allowed+refilled {
		t.Errorf("%d questions were sent", sent)
	}
}
