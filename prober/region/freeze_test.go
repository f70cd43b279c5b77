//go:build unix

package region

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/prober"
)

const frozenChild = "AJAR_TEST_FROZEN_CHILD"

// pausingProber says when it is in a round, and stays there until it is told to go on.
type pausingProber struct{ *fakeProber }

func (p pausingProber) Probe(ctx context.Context, job prober.Job) (*fleet.Findings, []fleet.Timing) {
	fmt.Println("probing")
	_, _ = os.Stdin.Read(make([]byte, 1))
	return p.fakeProber.Probe(ctx, job)
}

func runFrozenChild(t *testing.T) {
	daily := every(fleet.Day, 1)
	daily.Fleet.Timeout = 200 * time.Millisecond
	r := newRig(t, daily)
	r.prober.takes.Store(0)
	o := r.options()
	o.Prober = pausingProber{r.prober}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for len(r.reports()) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		fmt.Println("blindness:", r.reports()[0].result.Blindness)
	}()
	if err := Run(ctx, o); err != nil {
		t.Fatal(err)
	}
}

func TestRoundThatSpansARealFreezeIsBlind(t *testing.T) {
	if os.Getenv(frozenChild) != "" {
		runFrozenChild(t)
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	child.Env = append(os.Environ(), frozenChild+"=1")
	stdin, _ := child.StdinPipe()
	stdout, _ := child.StdoutPipe()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(child.Start())
	lines := bufio.NewReader(stdout)
	_, err := lines.ReadString('\n')
	must(err)
	must(child.Process.Signal(syscall.SIGSTOP))
	time.Sleep(time.Second)
	must(stdin.Close())
	must(child.Process.Signal(syscall.SIGCONT))
	if got, _ := lines.ReadString('\n'); strings.TrimSpace(got) != "blindness: "+string(fleet.ClockJumped) {
		t.Errorf("the frozen prober said %q", got)
	}
	must(child.Wait())
}
