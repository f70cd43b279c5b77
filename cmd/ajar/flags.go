package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"ajar/alert"
	"ajar/config"
	"ajar/prober"
)

// duration is a flag written as in the fleet file, so that it takes days.
type duration time.Duration

func (d *duration) UnmarshalText(text []byte) error {
	length, err := config.ParseDuration(string(text))
	*d = duration(length)
	return err
}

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

// decodeRange reads a range of addresses, or one address as a range of one.
func decodeRange(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("range", &text); err != nil {
		return err
	}
	text = strings.TrimSpace(text)
	if address, err := netip.ParseAddr(text); err == nil {
		text += "/" + strconv.Itoa(address.BitLen())
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return fmt.Errorf("%q is not an IP address, or a range such as 10.1.0.0/16", text)
	}
	target.Set(reflect.ValueOf(prefix))
	return nil
}

type fleetFlags struct {
	Targets []string `arg:"" optional:"" name:"target" help:"A URL, a bare name or mx:DOMAIN. Each is its own fleet."`
	File    string   `short:"f" placeholder:"FILE" help:"The fleet file. With no target, ajar.yaml if there is one."`
}

const defaultFile = "ajar.yaml"

func (f fleetFlags) file() string {
	if _, err := os.Stat(defaultFile); f.File == "" && len(f.Targets) == 0 && err == nil {
		return defaultFile
	}
	return f.File
}

type probingFlags struct {
	Resolver      []resolver   `placeholder:"IP[:PORT]" help:"Use these recursive resolvers, not the machine's."`
	SMTPControl   string       `name:"smtp-control" placeholder:"HOST[:PORT]" help:"A mail server outside your fleets, whose greeting shows that port 25 is not blocked here."`
	SMTPHelo      string       `name:"smtp-helo" placeholder:"NAME" help:"This machine's name, for mail servers. Without it they are told its address."`
	SourceAddress []netip.Addr `placeholder:"IP" help:"An address that probes from here are seen to come from, for allow-lists. It changes no route."`
}

func (f probingFlags) options() prober.Options {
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

func (f probingFlags) newProber(log *slog.Logger) (*prober.Prober, error) {
	options := f.options()
	options.Log = log
	return prober.New(options)
}

type guardFlags struct {
	AllowNet []netip.Prefix `placeholder:"CIDR" help:"Let fleets and alerts from the dashboard and the API reach this private range."`
}

type mailFlags struct {
	SMTPURL  string `name:"smtp-url" placeholder:"URL" help:"The server that sends mail, as smtp://user:password@host:587 or smtps://."`
	MailFrom string `placeholder:"ADDRESS" help:"Who that mail is from."`
}

func (f mailFlags) mailer() (*alert.Mailer, error) {
	switch {
	case f.SMTPURL == "" && f.MailFrom == "":
		return nil, nil
	case f.SMTPURL == "" || f.MailFrom == "":
		return nil, errors.New("--smtp-url and --mail-from go together")
	}
	return alert.NewMailer(f.SMTPURL, f.MailFrom)
}
