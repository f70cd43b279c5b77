package probe

import (
	"fmt"
	"log/slog"
	"net/netip"

	"ajar/prober"
)

// resolver is an address, on port 53 unless it says otherwise.
type resolver netip.AddrPort

func (r *resolver) UnmarshalText(text []byte) error {
	if address, err := netip.ParseAddr(string(text)); err == nil {
		*r = resolver(netip.AddrPortFrom(address, 53))
		return nil
	}
	if err := (*netip.AddrPort)(r).UnmarshalText(text); err != nil {
		return fmt.Errorf("%q is not an IP address, with or without a port", text)
	}
	return nil
}

// Flags are those of every command that probes.
type Flags struct {
	Resolver      []resolver   `placeholder:"IP[:PORT]" help:"Use these recursive resolvers, not the machine's."`
	SMTPControl   string       `name:"smtp-control" placeholder:"HOST[:PORT]" help:"A mail server outside your fleets, whose greeting shows that port 25 is not blocked here."`
	SMTPHelo      string       `name:"smtp-helo" placeholder:"NAME" help:"This machine's name, for mail servers. Without it they are told its address."`
	SourceAddress []netip.Addr `placeholder:"IP" help:"An address that probes from here are seen to come from, for allow-lists. It changes no route."`
}

// ProberOptions returns the settings of a prober on this machine's network.
func (f Flags) ProberOptions() prober.Options {
	o := prober.Options{
		Network:         prober.SystemNetwork(),
		SMTPControl:     f.SMTPControl,
		SMTPHelo:        f.SMTPHelo,
		SourceAddresses: f.SourceAddress,
	}
	for _, r := range f.Resolver {
		o.Network.Resolvers = append(o.Network.Resolvers, netip.AddrPort(r))
	}
	return o
}

// NewProber returns a prober for a command that probes once.
func (f Flags) NewProber(log *slog.Logger) (*prober.Prober, error) {
	options := f.ProberOptions()
	options.Log = log
	return prober.New(options)
}

// GuardFlags are those of every command that connects to what a tenant named.
type GuardFlags struct {
	AllowNet []netip.Prefix `placeholder:"CIDR" help:"Let fleets and alerts from the dashboard and the API reach this private range."`
}
