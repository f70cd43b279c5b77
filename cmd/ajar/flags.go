package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"ajar/alert"
	"ajar/cmd/ajar/serve"
	"ajar/config"
	"ajar/manage"
	"ajar/prober"
	"ajar/store"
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
	o := prober.Options{Network: prober.SystemNetwork(), SMTPControl: f.SMTPControl, SMTPHelo: f.SMTPHelo, SourceAddresses: f.SourceAddress}
	for _, r := range f.Resolver {
		o.Network.Resolvers = append(o.Network.Resolvers, netip.AddrPort(r))
	}
	return o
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

type storageFlags struct {
	Data string `default:"ajar-data" placeholder:"DIR" help:"The data folder (${default})."`
	DB   string `name:"db" placeholder:"URL" help:"A PostgreSQL URL, in place of the SQLite database in the data folder."`
}

func (f storageFlags) storage() serve.Storage { return serve.Storage{Dir: f.Data, DatabaseURL: f.DB} }

// absent says so if there is no embedded database yet. Most commands would do nothing
// useful with a new one, and it usually means the wrong folder.
func (f storageFlags) absent() error {
	path := f.storage().SQLitePath()
	if _, err := os.Stat(path); f.DB == "" && errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("there is no database at %s; give the --data or --db that `ajar serve` uses", path)
	}
	return nil
}

func (f storageFlags) withUnmigrated(work func(*store.Store) error) error {
	db, err := f.storage().Open()
	if err != nil {
		return err
	}
	defer db.Close()
	return work(db)
}

func (f storageFlags) withNewOrExisting(ctx context.Context, work func(*store.Store) error) error {
	return f.withUnmigrated(func(db *store.Store) error {
		if _, err := db.Migrate(ctx); err != nil {
			return err
		}
		return work(db)
	})
}

// withAnyStore is for the commands that can come before the first `ajar serve`.
func (f storageFlags) withAnyStore(ctx context.Context, work func(*store.Store) error) error {
	if f.absent() != nil {
		tell("Making a new database at %s.", f.storage().SQLitePath())
	}
	return f.withNewOrExisting(ctx, work)
}

func (f storageFlags) withStore(ctx context.Context, work func(*store.Store) error) error {
	if err := f.absent(); err != nil {
		return err
	}
	return f.withNewOrExisting(ctx, work)
}

func (f storageFlags) withDesk(ctx context.Context, work func(manage.Caller) error) error {
	return f.withStore(ctx, func(db *store.Store) error {
		service := &manage.Service{Store: db, Now: time.Now}
		return work(service.As(store.Operator, "operator", store.Owner))
	})
}
