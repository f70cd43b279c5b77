package guard_test

import (
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"

	"ajar/internal/guard"
)

func allowing(prefixes string) guard.Guard {
	var g guard.Guard
	for text := range strings.FieldsSeq(prefixes) {
		g.Allow = append(g.Allow, netip.MustParsePrefix(text))
	}
	return g
}

func TestCheck(t *testing.T) {
	for _, c := range []struct{ name, allow, passes, refused string }{
		{name: "public addresses, next to the special ranges",
			passes: `1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0
			126.255.255.255 128.0.0.0 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.169.0.0
			198.20.0.0 223.255.255.255
			2000::1 2001:200::1 2001:db9::1 2003::1 2a01:4f8::1`},
		{name: "special IPv4",
			refused: `0.0.0.0 0.255.255.255 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.255
			168.63.129.16 169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.31.196.1
			192.52.193.1 192.88.99.1
			192.168.0.1 192.175.48.1 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255`},
		{name: "special IPv6", refused: `:: ::1 fe80::1 fec0::1 fc00::1 fdaa::3 fd00:ec2::254 ff02::1 100::1 2001:db8::1
			2620:4f:8000::1 3fff::1 4000::1`},
		{name: "IPv4 inside IPv6",
			refused: `::ffff:127.0.0.1 ::ffff:1.0.0.0 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1`},
		{name: "zones", allow: "fe80::/10", passes: "fe80::1", refused: "fe80::1%eth0 2a01:4f8::1%eth0"},
		{name: "an allowed range, and no more", allow: "10.1.0.0/16 fdaa::/16", passes: "10.1.2.3 fdaa::3 1.0.0.0",
			refused: "10.2.0.0 fdab::1 127.0.0.1"},
		{name: "all of IPv6 is none of IPv4", allow: "::/0", passes: "::1", refused: "::ffff:127.0.0.1 127.0.0.1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for list, want := range map[string]error{c.passes: nil, c.refused: guard.ErrRefused} {
				for text := range strings.FieldsSeq(list) {
					if err := allowing(c.allow).Check(netip.MustParseAddr(text)); !errors.Is(err, want) {
						t.Errorf("%s: got %v, want %v", text, err, want)
					}
				}
			}
		})
	}
	if allowing("0.0.0.0/0 ::/0").Check(netip.Addr{}) == nil {
		t.Error("the zero address passed")
	}
}

func TestAnOwnRegionReachesPrivateAddressesButNoMetadataService(t *testing.T) {
	for list, want := range map[string]error{
		"10.0.0.5 172.16.0.1 192.168.1.1 100.64.0.1 127.0.0.1 ::1 fd12::1 1.0.0.0":                 nil,
		"169.254.169.254 168.63.129.16 100.100.100.200 fd00:ec2::254 fd20:ce::254 fe80::1 0.0.0.0": guard.ErrRefused,
		"::ffff:10.0.0.5 ::ffff:169.254.169.254 fd12::1%eth0 224.0.0.1":                            guard.ErrRefused,
	} {
		for text := range strings.FieldsSeq(list) {
			if err := (guard.Guard{Private: true}).Check(netip.MustParseAddr(text)); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", text, err, want)
			}
		}
	}
}

func TestDialChecksWhatANameResolvesTo(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	for _, host := range []string{"127.0.0.1", "localhost", "::ffff:127.0.0.1"} {
		to := net.JoinHostPort(host, port)
		if _, err := (guard.Guard{}).DialContext(t.Context(), "tcp4", to); !errors.Is(err, guard.ErrRefused) ||
			strings.Contains(err.Error(), "127.") {
			t.Fatalf("%s: got %v, want a refusal with no address", to, err)
		}
		sent, err := allowing("127.0.0.1/32").DialContext(t.Context(), "tcp4", to)
		if err != nil {
			t.Fatalf("%s, when allowed: %v", to, err)
		}
		received, err := listener.Accept()
		if err != nil || received.RemoteAddr().String() != sent.LocalAddr().String() {
			t.Fatalf("%s: the refused connection arrived too (%v)", to, err)
		}
		_ = sent.Close()
		_ = received.Close()
	}
}
