package dashboard_test

import (
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ajar/aggregator"
	"ajar/alert"
	"ajar/cmd/ajar/serve"
	"ajar/fleet"
	"ajar/manage"
	"ajar/prober"
	"ajar/simnet"
	"ajar/store"
	"ajar/test/rig"
	"ajar/test/storetest"
)

const password = "a long enough password"

// site is a whole Ajar in this process, which sees only a simulated network.
type site struct {
	t *testing.T
	// origin has no final slash.
	origin, setupLink string
	world             *simnet.World
	mail              *rig.Mailbox
	// db is a second connection, as the operator's commands have.
	db      *store.Store
	options serve.Options
}

// start runs a server with sign-up open, and three regions of which gcp has no IPv6.
func start(t *testing.T, operatorsFile string, adjust ...func(*serve.Options)) *site {
	dir := t.TempDir()
	storetest.Create(t, filepath.Join(dir, "ajar.db"))
	return startOn(t, serve.Storage{Dir: dir}, operatorsFile, adjust...)
}

func startOn(t *testing.T, storage serve.Storage, operatorsFile string, adjust ...func(*serve.Options)) *site {
	s := &site{t: t, world: newWorld(t), mail: rig.NewMailbox(t)}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	s.origin = "http://" + listener.Addr().String()
	o := serve.Options{
		Storage: storage, Listener: listener, URL: s.origin + "/", OpenSignUp: true,
		Retention: aggregator.DefaultRetention,
		Probing:   prober.Options{Network: s.world.Network("server")}, Probers: map[string]prober.Options{},
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	}
	for _, allowed := range []string{
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "127.0.0.1/32",
	} {
		o.AllowNet = append(o.AllowNet, netip.MustParsePrefix(allowed))
	}
	o.Mail, err = alert.NewMailer(strings.TrimPrefix(s.mail.Env[0], "AJAR_SMTP_URL="), "ajar@example.org")
	rig.Check(t, err)
	if operatorsFile != "" {
		o.File = filepath.Join(t.TempDir(), "ajar.yaml")
		rig.Check(t, os.WriteFile(o.File, []byte(operatorsFile), 0o600))
	}
	s.addRegions(&o)
	for _, change := range adjust {
		change(&o)
	}
	s.options = o
	s.run(o)
	return s
}

// run returns once the server offers its setup link, so the operator's account must be yet to be made.
func (s *site) run(o serve.Options) {
	links := make(chan string, 1)
	o.OnSetupLink = func(link string) { links <- link }
	stopped := make(chan error, 1)
	go func() { stopped <- serve.Run(s.t.Context(), o) }()
	select {
	case s.setupLink = <-links:
	case err := <-stopped:
		s.t.Fatalf("the server did not start: %v", err)
	}
	s.t.Cleanup(func() { rig.Check(s.t, <-stopped) })
}

// second runs another aggregator on the same database, as if behind the same address.
func (s *site) second() *site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(s.t, err)
	twin := *s
	twin.origin = "http://" + listener.Addr().String()
	twin.options.Listener = listener
	twin.options.Storage.Dir = s.t.TempDir()
	twin.options.Probers = map[string]prober.Options{}
	twin.run(twin.options)
	return &twin
}

// newWorld adds shop.test, with a website whose certificate is running out, and mail.
func newWorld(t *testing.T) *simnet.World {
	w := simnet.NewWorld()
	t.Cleanup(w.Close)
	w.Block(simnet.Fault{Region: "gcp", Family: fleet.IPv6, Effect: simnet.NoRoute})
	w.AddZone("shop.test", w.Alpha, w.Beta).Add("shop.test MX 10 a.triple.test", "shop.test MX 20 b.triple.test")
	shop := w.AddHost("shop")
	shop.ServeWeb(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	shop.SetCertificate(w.CA.Issue(12*fleet.Day+time.Hour, "shop.test", "www.shop.test"))
	w.Publish("shop.test", shop)
	w.Publish("www.shop.test", shop)
	return w
}

func (s *site) addRegions(o *serve.Options) {
	var err error
	s.db, err = o.Storage.Open()
	rig.Check(s.t, err)
	s.t.Cleanup(func() { s.db.Close() })
	_, err = s.db.Migrate(s.t.Context())
	rig.Check(s.t, err)
	for _, name := range []string{"aws", "gcp", "hetzner"} {
		_, err := s.db.AddRegion(s.t.Context(), 0, name, fleet.At(time.Now()))
		rig.Check(s.t, err)
		o.Probers[name] = prober.Options{Network: s.world.Network(name)}
	}
}

// firstTenant is the organisation of whoever signs up first.
const firstTenant = store.Operator + 1

func (s *site) allowShortRounds() {
	_, err := (&manage.Service{Store: s.db, Now: time.Now}).SetQuota(s.t.Context(), firstTenant,
		store.Quota{Interval: time.Second})
	rig.Check(s.t, err)
}

// stored reads a fleet from the database, secrets and all.
func (s *site) stored(name string) *fleet.Fleet {
	fleets, err := s.db.Fleets(s.t.Context(), firstTenant)
	rig.Check(s.t, err)
	for _, f := range fleets {
		if f.Fleet.Name == name && !f.Removed() {
			return f.Fleet
		}
	}
	s.t.Fatalf("there is no fleet %s", name)
	return nil
}
