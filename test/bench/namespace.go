package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// isolate wraps a benchmark so that it runs in a copy of this program with a network of its own.
// There it may have port 53 and any address, and nothing can leave.
func isolate(measure func(*run)) func(*run) {
	return func(r *run) {
		if r.Isolated != "" {
			measure(r)
			return
		}
		if runtime.GOOS != "linux" || !found("ip") {
			r.skip("it needs Linux and iproute2")
		}
		self, err := os.Executable()
		r.check(err)
		command := exec.Command(self, append(os.Args[1:], "--ajar", r.Ajar, "--isolated", r.name+"/"+r.only)...)
		command.Stdout = os.Stdout
		command.Stderr = os.Stderr
		command.SysProcAttr = isolated()
		if err = command.Run(); errors.Is(err, os.ErrPermission) {
			r.skip("it needs root, or unprivileged user namespaces")
		}
		r.check(err)
	}
}

// Servers answer on every address of the simulated network's ranges. What is sent to
// a black hole leaves by a cable whose other end ignores it.
const wiring = `link set lo up
route add local 203.0.113.0/24 dev lo
route add local 198.51.100.0/24 dev lo
route add local 2001:db8::/64 dev lo
link add hole arp off type veth peer name void
address add 192.0.2.254/24 dev hole
address add 2001:db8:dead::fe/64 dev hole nodad
link set hole up
link set void up
`

// wireUp readies a new network namespace, and refuses any that has a way out.
func wireUp() error {
	interfaces, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 }) {
		return cmp.Or(err, errors.New("this is not a new network namespace"))
	}
	return cmp.Or(runIP(wiring), os.WriteFile("/proc/sys/net/ipv6/ip_nonlocal_bind", []byte("1"), 0))
}

// swallow sends an address's packets to the black hole until the case ends.
func (r *run) swallow(address netip.Addr) {
	route := address.String() + " dev hole table local"
	r.check(runIP("route add " + route))
	r.Cleanup(func() { _ = runIP("route delete " + route) })
}

func runIP(commands string) error {
	command := exec.Command("ip", "-batch", "-")
	command.Stdin = strings.NewReader(commands)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("ip: %w: %s", err, output)
	}
	return nil
}
