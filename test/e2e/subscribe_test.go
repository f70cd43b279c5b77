package e2e_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"ajar/test/rig"
)

// publicURL is https, without which mail offers no one-click link.
const publicURL = "https://status.example.test"

func serveWithMail(t *testing.T, args ...string) (site, *rig.Server, *rig.Mailbox) {
	s := newSite(t)
	mailbox := rig.NewMailbox(t)
	s.Env = mailbox.Env
	s.Write("ajar.yaml", "url: "+publicURL+"\n"+s.file)
	server := s.Serve(args...)
	server.AwaitState("web", "up")
	return s, server, mailbox
}

func subscribe(server *rig.Server, email string) rig.Response {
	return server.PostForm("/subscribe", url.Values{"email": {email}})
}

var confirmPath = regexp.MustCompile(`/subscription/\w+/confirm`)

func TestAVisitorConfirmsGetsNoticesAndLeavesInOneClick(t *testing.T) {
	t.Parallel()
	s, server, mailbox := serveWithMail(t)
	const leaves, stays, unsure = "leaves@example.com", "stays@example.com", "unsure@example.com"
	for _, email := range []string{leaves, unsure, stays} {
		wantStatus(t, subscribe(server, email), http.StatusOK, "Check your mail")
		link := confirmPath.FindString(mailbox.Await(email, "Confirm").Text)
		wantStatus(t, server.Get(link), http.StatusOK, "<form") // as a mail scanner does
		if email != unsure {
			wantStatus(t, server.PostForm(link, nil), http.StatusOK, "You are subscribed")
		}
	}
	wantStatus(t, subscribe(server, "Stays@Example.com"), http.StatusOK, "Check your mail")
	wantStatus(t, server.PostForm("/subscription/MADEUP/confirm", nil), http.StatusNotFound)

	s.target.Die()
	notice := mailbox.Await(leaves, "web is down")
	wantNoText(t, notice.Text, s.target.URL)
	wantText(t, notice.Header.Get("List-Unsubscribe-Post"), "List-Unsubscribe=One-Click")
	link := strings.TrimPrefix(strings.Trim(notice.Header.Get("List-Unsubscribe"), "<>"), publicURL)
	wantStatus(t, server.PostForm(link, url.Values{"List-Unsubscribe": {"One-Click"}}), http.StatusOK, "unsubscribed")

	s.target.Revive()
	mailbox.Await(stays, "available again")
	awaitNextRound(t, server)
	for email, want := range map[string]int{leaves: 2, stays: 3, unsure: 1} {
		if got := len(mailbox.Letters(email, "")); got != want {
			t.Errorf("%s got %d mails, want %d", email, got, want)
		}
	}
}

func TestSubscribingIsLimitedForEachClient(t *testing.T) {
	t.Parallel()
	_, server, _ := serveWithMail(t, "--trusted-proxy", "127.0.0.1/32")
	from := func(client string, n int) rig.Response {
		return rig.Fetch(http.MethodPost, server.URL+"/subscribe",
			http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "X-Forwarded-For": {client}},
			fmt.Sprintf("email=v%d@example.com", n))
	}
	wantStatus(t, subscribe(server, "not an address"), http.StatusBadRequest)
	for n := range 5 {
		wantStatus(t, from("192.0.2.1", n), http.StatusOK)
	}
	refused := from("192.0.2.9, 192.0.2.1", 5)
	wantStatus(t, refused, http.StatusTooManyRequests)
	if refused.Header.Get("Retry-After") == "" {
		t.Error("the refusal has no Retry-After")
	}
	wantStatus(t, from("192.0.2.2", 6), http.StatusOK)
}
