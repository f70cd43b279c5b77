package manage_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ajar/client"
	"ajar/fleet"
	"ajar/simnet"
)

// outline is all that a trial shows of a door, on one line.
func outline(d client.TrialDoor) string {
	parts := []string{d.State, d.Target, d.Detail}
	for _, e := range d.Exchanges {
		parts = append(parts, fmt.Sprintf("%d %s %d %s", e.Step, e.Method, e.Status, strings.TrimSpace(e.Body)))
		for _, rule := range e.Rules {
			parts = append(parts, fmt.Sprintf("%s: %s is %t %s", rule.Key, rule.Rule, rule.Passed, rule.Detail))
		}
	}
	return strings.Join(append(parts, d.Unreached...), " | ")
}

func TestATrialShowsEachKindOfTarget(t *testing.T) {
	t.Parallel()
	o := newService(t)
	o.world.AddServices()
	tokens := &simnet.TokenServer{ClientID: "ajar", ClientSecret: "s3cret"}
	o.serve("auth.test", tokens.ServeHTTP)
	o.serve("shop.test", func(w http.ResponseWriter, r *http.Request) {
		pass := strings.Replace(r.URL.Path, "/in", "s3cret-pass", 1)
		fmt.Fprintf(w, `{"host": %q, "sent": %q, "pass": %q}`, r.Host, r.Header.Get("Authorization"), pass)
	})
	private := simnet.NewAuthority()
	origin := o.serve("origin.test", nil)
	origin.SetCertificate(private.Issue(60*fleet.Day, "shop.test"))
	origin.ServeHTTP(443, &http.Server{TLSConfig: origin.MutualTLSConfig(private), Handler: tokens.Protect(
		func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host, " ", r.Header["Authorization"]) })})
	identity := private.IssueClient(60*fleet.Day, "probe")
	mutual := fmt.Sprintf("url: shop.test, connect_to: origin.test, client_cert: %q, client_key: %q, ",
		simnet.CertificatePEM(identity), simnet.KeyPEM(identity))
	const oauth2 = "oauth2: {token_url: 'https://auth.test/', client_id: ajar, client_secret: %s}, "
	const gateway = "://gateway.triple.test"

	for i, test := range []struct {
		target string
		want   []string
	}{
		{mutual + fmt.Sprintf(oauth2+"ca: %q", "s3cret", private.PEM()), []string{"open", "200 shop.test [(hidden)]"}},
		{mutual + "insecure: true", []string{"closed", "401"}},
		{mutual + fmt.Sprintf(oauth2, "wrong") + "insecure: true", []string{"auth.test"}},
		{
			`url: shop.test, require: ['json.host == "x"', 'status == 200']`,
			[]string{`json.host == "x" is false json.host is "shop.test"`, "status == 200 is true"},
		},
		{"url: shop.test, status: 204, contains: a, require: [json.b]", []string{"| contains: a | require: json.b"}},
		{
			`steps: [{url: shop.test/in, keep: {pass: json.pass}},
			{url: "/me?p={pass}", headers: {Authorization: "{pass}"}, require: ['json.sent == ""']}, {url: /out}]`,
			[]string{"step 2 (GET /me)", "keep: pass: json.pass is true", `"sent": "(hidden)"`, "| step 3"},
		},
		{"url: 'h3" + gateway + "'", []string{"open", "GET 200", "status: 200-399 is true"}},
		{"url: 'wss" + gateway + "', send: a s3cret-word, contains: word", []string{"101 (hidden)", "word is true"}},
		{"url: 'grpcs" + gateway + ":50051'", []string{"open", "SERVING"}},
		{"url: 'postgres://probe@gateway.triple.test/devices'", []string{"open", "SELECT 1"}},
		{"url: 'tcp" + gateway + ":22', contains: SSH-1", []string{"SSH-2.0-Simulated", "SSH-1 is false"}},
		{"url: 'udp" + gateway + ":7', send: hi, contains: hi", []string{"0 hi", "contains: hi is true"}},
		{"url: 'icmp" + gateway + "'", []string{"open"}},
		{"url: 'dns" + gateway + "/shop.test', expect: [192.0.2.1]", []string{"expect: 192.0.2.1 is false"}},
		{"url: 'smtp://a.triple.test'", []string{"open", "220 "}},
	} {
		trial, err := try(t, o.tenant(t, fmt.Sprint("org", i)), "web", "{ip: 4, targets: [{"+test.target+"}]}")
		check(t, err)
		got := outline(trial.Doors[0])
		for _, want := range test.want {
			if !strings.Contains(got, want) {
				t.Errorf("case %d lacks %q: %s", i, want, got)
			}
		}
		if strings.Contains(asJSON(trial), "s3cret") {
			t.Errorf("case %d shows a secret: %s", i, asJSON(trial))
		}
	}
}
