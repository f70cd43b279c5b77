package guard_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"ajar/internal/guard"
)

func pipe(context.Context, string, netip.AddrPort) (net.Conn, error) {
	conn, _ := net.Pipe()
	return conn, nil
}

// passes counts how many of 1,000 connections are let through. The pattern takes their number.
func passes(t *testing.T, dial guard.Dialer, pattern string) (n int) {
	for i := range 1000 {
		if conn, err := dial(t.Context(), "tcp", netip.MustParseAddrPort(fmt.Sprintf(pattern, i+1))); err == nil {
			n++
			_ = conn.Close()
		} else if !errors.Is(err, guard.ErrOverLimit) {
			t.Fatal(err)
		}
	}
	return n
}

func TestABudgetLimitsRates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dial := guard.NewBudget(guard.Limits{PerAddress: 40, Total: 200, Sockets: 1}).Wrap(pipe)
		for _, step := range []struct {
			name    string
			after   time.Duration
			pattern string
			want    int
		}{
			{"one address, on any port", 0, "192.0.2.1:%d", 40},
			{"a second later", time.Second, "192.0.2.1:%d", 2},
			{"another address", 0, "192.0.2.2:%d", 40},
			{"one /64", guard.Refill, "[2001:db8::%x]:80", 40},
			{"many networks", guard.Refill, "[2001:db8:%x::1]:80", 200},
		} {
			time.Sleep(step.after)
			if got := passes(t, dial, step.pattern); got != step.want {
				t.Errorf("%s: %d passed, want %d", step.name, got, step.want)
			}
		}
	})
}

func TestAShareShrinksABudgetAndRefillsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := guard.NewBudget(guard.Limits{PerAddress: 40, Total: 200, Sockets: 1, Bytes: 1e6, CPU: time.Second})
		dial := budget.Wrap(pipe)
		for _, step := range []struct {
			name    string
			share   float64
			after   time.Duration
			pattern string
			want    int
		}{
			{"a quarter, at one address", 0.25, 0, "192.0.2.1:%d", 10},
			{"all of it, at once", 1, 0, "192.0.2.1:%d", 0},
			{"a half, at many", 0.5, guard.Refill, "[2001:db8:%x::1]:80", 100},
			{"all of it, at once again", 1, 0, "[2001:db8:%x::1]:80", 0},
			{"all of it, later", 1, guard.Refill, "[2001:db8:%x::1]:80", 200},
		} {
			budget.SetShare(step.share)
			time.Sleep(step.after)
			if got := passes(t, dial, step.pattern); got != step.want {
				t.Errorf("%s: %d passed, want %d", step.name, got, step.want)
			}
		}
	})
}

func TestADatagramOnAnOpenSocketIsCheapOnlyForTheProber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for pattern, want := range map[string]int{"192.0.2.1:%d": 40, "[2001:db8:%x::1]:53": 800} {
			budget := guard.NewBudget(guard.Limits{PerAddress: 40, Total: 200, Sockets: 1})
			send := func(ctx context.Context, network string, to netip.AddrPort) (net.Conn, error) {
				if err := budget.TakeDatagram(to.Addr()); err != nil {
					return nil, err
				}
				return pipe(ctx, network, to)
			}
			if got := passes(t, send, pattern); got != want {
				t.Errorf("%s: %d passed, want %d", pattern, got, want)
			}
		}
	})
}

func TestABudgetLimitsOpenSockets(t *testing.T) {
	budget := guard.NewBudget(guard.Limits{PerAddress: 100, Total: 100, Sockets: 1})
	to := netip.MustParseAddrPort("192.0.2.1:80")
	// A dial that fails, and a connection closed twice, each give back one socket.
	if _, err := budget.Wrap(guard.Guard{}.Wrap(pipe))(t.Context(), "tcp", to); !errors.Is(err, guard.ErrRefused) {
		t.Fatal(err)
	}
	for range 2 {
		conn, err := budget.Wrap(pipe)(t.Context(), "tcp", to)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := budget.Wrap(pipe)(t.Context(), "tcp", to); !errors.Is(err, guard.ErrOverLimit) {
			t.Fatalf("a second socket: %v", err)
		}
		_ = conn.Close()
		_ = conn.Close()
	}
}
