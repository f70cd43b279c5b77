package simnet

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"syscall"
	"testing"
	"time"
)

func TestAnUnmappedAddressReachesNoRealSocket(t *testing.T) {
	n := New()
	defer n.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := n.Network("aws").Dial(ctx, "tcp", netip.MustParseAddrPort(listener.Addr().String())); !errors.Is(err,
		context.DeadlineExceeded) {
		t.Errorf("got %v, want silence", err)
	}
}

func TestAFaultHoldsForItsRegionUntilLifted(t *testing.T) {
	w := NewWorld()
	defer w.Close()
	expect := func(region string, want error) {
		t.Helper()
		conn, err := w.Network(region).Dial(t.Context(), "tcp", netip.AddrPortFrom(w.Host("a").IPv6, 443))
		if err == nil {
			_ = conn.Close()
		}
		if !errors.Is(err, want) {
			t.Errorf("from %s, got %v, want %v", region, err, want)
		}
	}
	lift := w.Block(Fault{Target: "a", Region: "aws", Effect: Refuse})
	expect("aws", syscall.ECONNREFUSED)
	expect("gcp", nil)
	lift()
	expect("aws", nil)
}
