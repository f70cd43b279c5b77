package dashboard_test

import (
	"context"
	"fmt"
	"html"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"ajar/aggregator"
	"ajar/aggregator/manage"
	"ajar/alert"
	"ajar/fleet"
	"ajar/internal/e2e/rig"
	"ajar/internal/serve"
	"ajar/internal/simnet"
	"ajar/prober"
	"ajar/store"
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
	db *store.Store
}

// start runs a server with sign-up open, and three regions of which gcp has no IPv6.
func start(t *testing.T, operatorsFile string, adjust ...func(*serve.Options)) *site {
	s := &site{t: t, world: newWorld(t), mail: rig.NewMailbox(t)}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	s.origin = "http://" + listener.Addr().String()
	links := make(chan string, 1)
	o := serve.Options{
		Storage: serve.Storage{Dir: t.TempDir()}, Listener: listener, URL: s.origin + "/", OpenSignUp: true, Retention: aggregator.DefaultRetention,
		Probing: prober.Options{Network: s.world.Network("server")}, Probers: map[string]prober.Options{}, OnSetupLink: func(link string) { links <- link },
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	}
	for _, allowed := range []string{"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "127.0.0.1/32"} {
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
	stopped := make(chan error, 1)
	go func() { stopped <- serve.Run(t.Context(), o) }()
	select {
	case s.setupLink = <-links:
	case err := <-stopped:
		t.Fatalf("the server did not start: %v", err)
	}
	t.Cleanup(func() { rig.Check(t, <-stopped) })
	return s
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
		_, err := s.db.AddRegion(s.t.Context(), name, fleet.At(time.Now()))
		rig.Check(s.t, err)
		o.Probers[name] = prober.Options{Network: s.world.Network(name)}
	}
}

// firstTenant is the organisation of whoever signs up first.
const firstTenant = store.Operator + 1

func (s *site) allowShortRounds(org store.OrgID) {
	_, err := (&manage.Office{Store: s.db, Now: time.Now}).SetQuota(s.t.Context(), org, store.Quota{Interval: time.Second})
	rig.Check(s.t, err)
}

// stored reads a fleet from the database, secrets and all.
func (s *site) stored(org store.OrgID, name string) *fleet.Fleet {
	fleets, err := s.db.Fleets(s.t.Context(), org)
	rig.Check(s.t, err)
	for _, f := range fleets {
		if f.Fleet.Name == name && !f.Removed() {
			return f.Fleet
		}
	}
	s.t.Fatalf("there is no fleet %s", name)
	return nil
}

// person is a browser with no script. It follows no redirect.
type person struct {
	*site
	client *http.Client
}

func (s *site) nobody() *person {
	jar, _ := cookiejar.New(nil)
	return &person{s, &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

func (s *site) operator() *person {
	p := s.nobody()
	p.post(s.setupLink, "email", "operator@example.org", "password", password).want(http.StatusSeeOther)
	return p
}

func (s *site) signUp(email, team string) *person {
	p := s.nobody()
	p.post("/app/sign-up", "email", email, "password", password, "team", team).want(http.StatusSeeOther)
	return p
}

// invite returns the link.
func (p *person) invite(org, email, role string) string {
	return p.post(org+"/invitations", "email", email, "role", role).find(`<code>(http[^<]+)</code>`)
}

func (p *person) recruit(org, role string) *person {
	member := p.nobody()
	member.post(p.invite(org, role+"@example.org", role), "password", password).want(http.StatusSeeOther)
	return member
}

type reply struct {
	t      *testing.T
	to     string
	status int
	header http.Header
	body   string
}

func (p *person) send(method, path string, header http.Header, body io.Reader) reply {
	p.t.Helper()
	request, err := http.NewRequestWithContext(context.Background(), method, p.origin+strings.TrimPrefix(path, p.origin), body)
	rig.Check(p.t, err)
	request.Header = header
	response, err := p.client.Do(request)
	rig.Check(p.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	rig.Check(p.t, err)
	return reply{p.t, method + " " + path, response.StatusCode, response.Header, string(text)}
}

func (p *person) get(path string) reply {
	p.t.Helper()
	return p.send(http.MethodGet, path, http.Header{}, nil)
}

func formHeader() http.Header {
	return http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
}

// post takes each field's name and then its value.
func (p *person) post(path string, fields ...string) reply {
	p.t.Helper()
	values := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		values.Add(fields[i], fields[i+1])
	}
	return p.send(http.MethodPost, path, formHeader(), strings.NewReader(values.Encode()))
}

// await fetches a page until it matches, and returns the pattern's group.
func (p *person) await(path, pattern string) string {
	p.t.Helper()
	rig.Await(p.t, pattern+" at "+path, func() bool { return regexp.MustCompile(pattern).MatchString(p.get(path).body) })
	return p.get(path).find(pattern)
}

var markup = regexp.MustCompile(`(?s)^.*?<main|<script>.*|<[^>]*>`)

func (r reply) String() string {
	return fmt.Sprintf("%s gave %d %s: %.1500s", r.to, r.status, r.header.Get("Location"), markup.ReplaceAllString(r.body, " "))
}

func (r reply) want(status int, texts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("want %d, but %s", status, r)
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(r.body), text) {
			r.t.Fatalf("want %q, but %s", text, r)
		}
	}
	return r
}

func (r reply) find(pattern string) string {
	r.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.body)
	if match == nil {
		r.t.Fatalf("want %s, but %s", pattern, r)
	}
	return html.UnescapeString(match[1])
}
