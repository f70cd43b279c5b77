package account_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"path"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"ajar/account"
	"ajar/alert"
	"ajar/alert/outbox"
	"ajar/internal/refusal"
	"ajar/store"
	"ajar/test/storetest"
)

const (
	home, elsewhere = "192.0.2.1", "198.51.100.1"
	password        = "correct horse"
)

// rig is the service on a real database and a real SMTP server, with a clock that the test works.
type rig struct {
	*account.Service
	t      *testing.T
	now    time.Time
	inbox  chan letter
	outbox *outbox.Outbox
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	return newRigOn(t, storetest.Open(t))
}

func newRigOn(t *testing.T, db *store.Store) *rig {
	must(db.Migrate(t.Context()))
	r := &rig{t: t, now: time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC), inbox: make(chan letter, 100)}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) {
		return &postman{inbox: r.inbox}, nil
	}))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		_ = listener.Close()
	})
	r.Service = &account.Service{
		Store: db, CanMail: true, URL: "https://ajar.test/",
		OpenSignUp: true, Now: func() time.Time { return r.now }, Log: slog.New(slog.DiscardHandler),
	}
	mailer := must(alert.NewMailer("smtp://"+listener.Addr().String(), "ajar@example.com"))
	r.outbox = &outbox.Outbox{
		Store:   db,
		Holding: storetest.Lead(t, db).Holding,
		Senders: outbox.NewSenders(mailer, nil),
		Now:     r.Now,
		Log:     r.Log,
	}
	return r
}

func (r *rig) wait(length time.Duration) { r.now = r.now.Add(length) }

// gives checks that an error is a refusal of that kind.
func (r *rig) gives(kind refusal.Kind, err error) {
	r.t.Helper()
	if refused, ok := refusal.Of(err); !ok || refused.Kind != kind {
		r.t.Fatalf("got %v, want a refusal of the kind %q", err, kind)
	}
}

func (r *rig) succeeds(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// signUp returns the new session, and the token of the verification link that was mailed.
func (r *rig) signUp(email, team string) (account.Session, string) {
	session := must(r.SignUp(r.t.Context(), home, email, password, account.Team{Name: team}))
	return session, r.mailed(session.User.Email, "verify")
}

// owner signs up a verified user.
func (r *rig) owner(email, team string) (store.User, account.Access) {
	session, link := r.signUp(email, team)
	r.succeeds(r.Verify(r.t.Context(), session.User, link))
	return must(r.User(r.t.Context(), session.Token)), must(r.AsMember(r.t.Context(), session.User, team))
}

func (r *rig) signIn(user store.User) account.Session {
	return must(r.SignIn(r.t.Context(), home, user.Email, password))
}

// member brings in a new user.
func (r *rig) member(by account.Access, email string, role store.Role) (account.Session, account.Access) {
	must(r.Invite(r.t.Context(), home, by, email, role))
	session := must(r.Join(r.t.Context(), home, r.mailed(email, "invite"), password))
	return session, must(r.AsMember(r.t.Context(), session.User, by.Slug))
}

func (r *rig) token(by account.Access, role store.Role) string {
	_, secret, err := r.AddToken(r.t.Context(), by, account.NewToken{Name: "CI", Role: role})
	return must(secret, err)
}

type letter struct{ to, text string }

// nextLetter runs the outbox until a letter comes.
func (r *rig) nextLetter() letter {
	r.t.Helper()
	ctx, stop := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.outbox.Run(ctx) })
	defer running.Wait()
	defer stop()
	select {
	case got := <-r.inbox:
		return got
	case <-time.After(time.Minute):
		r.t.Fatal("no mail came")
		return letter{}
	}
}

// mailed returns the token of the link in the next letter that has one.
func (r *rig) mailed(to, page string) string {
	r.t.Helper()
	got := r.nextLetter()
	for !strings.Contains(got.text, "/app/") {
		got = r.nextLetter()
	}
	link := regexp.MustCompile(`https://ajar\.test/app/` + page + `/\w+`).FindString(got.text)
	if got.to != to || link == "" {
		r.t.Fatalf("want a %s link for %s, got %+v", page, to, got)
	}
	return path.Base(link)
}

func (r *rig) audit(org store.OrgID) string {
	var log strings.Builder
	for _, e := range must(r.Store.Audit(r.t.Context(), org, 0, 1000)) {
		log.WriteString(e.Actor + " " + e.Action + " " + e.Subject + "\n")
	}
	return log.String()
}

type postman struct {
	inbox chan letter
	to    string
}

func (*postman) Reset()                               {}
func (*postman) Logout() error                        { return nil }
func (*postman) Mail(string, *smtp.MailOptions) error { return nil }

func (p *postman) Rcpt(to string, _ *smtp.RcptOptions) error {
	p.to = to
	return nil
}

func (p *postman) Data(data io.Reader) error {
	message := must(mail.ReadMessage(bytes.NewReader(must(io.ReadAll(data)))))
	p.inbox <- letter{p.to, string(must(io.ReadAll(quotedprintable.NewReader(message.Body))))}
	return nil
}
