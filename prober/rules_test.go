package prober_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/internal/guard"
	"ajar/prober"
	"ajar/simnet"
)

func requiring(url string, rules ...string) *fleet.Fleet {
	f := fleetOf(url)
	f.Targets[0].Require = rules
	return f
}

func (r *rig) neverMentions(found *fleet.Findings, words ...string) {
	r.t.Helper()
	for _, word := range words {
		if strings.Contains(string(wire.EncodeFindings(found)), word) {
			r.t.Errorf("the findings have %q:\n%s", word, details(found))
		}
	}
}

func TestARuleSeesWhatContainsCannot(t *testing.T) {
	r := newRig(t)
	r.site("api.shop.test", says(`{"status":"DOWN","disk":{"status":"UP"}}`))
	for _, scheme := range []string{"http", "https"} {
		f := requiring(scheme+"://api.shop.test/", `json.disk.status == "UP"`, `"content-type" in headers`)
		f.Targets[0].Contains = `"status":"UP"`
		r.expect(f, "2 open "+alpha)

		f.Targets[0].Require = append(f.Targets[0].Require, `json.status == "UP"`)
		found := r.expect(f, "2 closed:http "+alpha)
		r.mentions(found, " fails `json.status == \"UP\"`: json.status is \"DOWN\"\n")
		r.steady(f, found, 3)

		f.Targets[0].Require = []string{"has(json.disk)"}
		f.Targets[0].Contains = "absent"
		r.mentions(r.expect(f, "2 closed:http "+alpha), `lacks "absent"`)
	}
}

func TestRulesReadABodyAsABrowserWould(t *testing.T) {
	r := newRig(t)
	r.site("api.shop.test", func(w http.ResponseWriter, req *http.Request) {
		switch req.URL.Path {
		case "/gzip":
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			defer zipped.Close()
			_, _ = io.WriteString(zipped, `"café"`)
		case "/latin":
			w.Header().Set("Content-Type", "application/json; charset=iso-8859-1")
			_, _ = io.WriteString(w, "\"caf\xe9\"")
		case "/utf16":
			_, _ = io.WriteString(w, "\xff\xfe\"\x00c\x00a\x00f\x00\xe9\x00\"\x00")
		case "/mark":
			_, _ = io.WriteString(w, "\ufeff\"café\"\r\n")
		case "/longest":
			_, _ = io.WriteString(w, `"café"`+strings.Repeat(" ", 1<<20-len(`"café"`)))
		default:
			http.Redirect(w, req, "/gzip", http.StatusFound)
		}
	})
	for _, path := range []string{"gzip", "latin", "utf16", "mark", "longest", "moved"} {
		r.expect(requiring("http://api.shop.test/"+path, `json == "café"`), "2 open "+alpha)
	}
}

func TestABodyThatIsNotWholePassesNoRule(t *testing.T) {
	r := newRig(t)
	r.site("api.shop.test", func(w http.ResponseWriter, req *http.Request) {
		switch req.URL.Path {
		case "/long":
			_, _ = io.WriteString(w, strings.Repeat("fine ", 300_000)+"error")
		case "/short":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "fine")
		default:
			_, _ = io.WriteString(w, "fine")
			w.(http.Flusher).Flush()
			<-req.Context().Done()
		}
	})
	for path, words := range map[string]string{
		"long": "the body is over 1 MiB", "short": "did not finish the body",
		"stream": "did not finish the body in time",
	} {
		f := requiring("http://api.shop.test/"+path, `!body.contains("error")`)
		r.mentions(r.expect(hurried(f), "2 closed:http "+alpha), words)
	}
	// A rule that does not read the body does not wait for it, and contains reads on past the rules' limit.
	r.expect(requiring("http://api.shop.test/stream", "status == 200"), "2 open "+alpha)
	f := requiring("http://api.shop.test/long", `status == 200 || body == ""`)
	f.Targets[0].Contains = "error"
	r.expect(f, "2 open "+alpha)
}

func TestTheStatusIsCheckedBeforeTheRules(t *testing.T) {
	r := newRig(t)
	r.site("api.shop.test", http.NotFound)
	f := requiring("http://api.shop.test/", "status < 500")
	r.mentions(r.expect(f, "2 closed:http "+alpha), "not 200-399; `require` sees only the codes that `status` lists")
	f.Targets[0].Status = fleet.Statuses{{From: 100, To: 599}}
	r.expect(f, "2 open "+alpha)
}

func TestARuleIsNotPassedOverWhereARedirectLeavesTheFamily(t *testing.T) {
	r := newRig(t)
	r.site("api.shop.test", redirects(http.StatusFound, "http://old.shop.test/"))
	old := r.AddHost("old")
	old.ServeWeb(says(`{"status": "DOWN"}`))
	r.shop.Add("old.shop.test A " + old.IPv4.String())
	f := requiring("http://api.shop.test/", `json.status == "UP"`)
	r.verdict(f, r.expect(f, "2 closed:http "+alpha), fleet.Down)
	r.mentions(r.expect(requiring("http://api.shop.test/", "has(json.status)"), "2 open "+alpha), "family_ends")

	r.Block(simnet.Fault{Region: region, Family: fleet.IPv4, Effect: simnet.NoRoute})
	r.expect(f, "2 unknown:ipv4 "+alpha)
}

func TestAnEchoedSecretIsNotReported(t *testing.T) {
	r := newRig(t)
	r.site("api.shop.test", func(w http.ResponseWriter, req *http.Request) {
		_, password, _ := req.BasicAuth()
		http.SetCookie(w, &http.Cookie{Name: "id", Value: "hunter6-hunter6"})
		fmt.Fprintf(w, `{"a": "no %s", "b": %q, "c": %q, "d": "%s %s", "e": "hunter6-hunter6", "f": %q}`,
			req.Header.Get("X-Key"), req.URL.Query().Get("k"), req.PostFormValue("pw"), password,
			req.Header.Get("Authorization"), req.Header.Get("Accept"))
	})
	for field, want := range map[string]string{
		"a": `"no (hidden)"`, "b": "(hidden)", "c": "(hidden)", "d": `"(hidden) Basic (hidden)"`, "e": "(hidden)",
		"f": `"text/plain"`,
	} {
		f := requiring("http://me:hunter5@api.shop.test/?k=hunter%2B3", "json."+field+" == 1")
		f.Targets[0].Method = http.MethodPost
		f.Targets[0].Body = "user=probe&pw=hunter%264"
		f.Targets[0].Headers = map[string]string{
			"X-Key": "hunter2", "Accept": "text/plain", "Content-Type": "application/x-www-form-urlencoded",
		}
		r.mentions(r.expect(f, "2 closed:http "+alpha), "json."+field+" is "+want+"\n")
	}
}

func TestAValueThatKeepsChangingDoesNotMakeNewFindingsEachRound(t *testing.T) {
	r := newRig(t)
	var clock, requests atomic.Int64
	clock.Store(time.Now().Truncate(10 * time.Minute).Unix())
	r.options.Now = func() time.Time { return time.Unix(clock.Load(), 0) }
	var answer atomic.Pointer[string]
	r.site("api.shop.test", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.ReplaceAll(*answer.Load(), "N", fmt.Sprint(requests.Add(1))))
	})
	f := requiring("http://api.shop.test/", `json.lag == 0`)
	round := func(body string) *fleet.Findings {
		answer.Store(&body)
		clock.Add(60)
		return r.expect(f, "2 closed:http "+alpha)
	}
	r.mentions(round(`{"lag": "starting"}`), `json.lag is "starting"`+"\n")
	r.mentions(round(`{"lag": "down"}`), `json.lag is "down"`+"\n")

	different := map[string]bool{}
	for range 27 {
		found := round(`{"lag": N}`)
		r.mentions(found, "`: in a recent sample, json.lag is ")
		different[string(wire.EncodeFindings(found))] = true
	}
	if len(different) != 3 {
		t.Errorf("three periods gave %d different findings", len(different))
	}
	r.mentions(round("<html>"), "the body is not JSON\n")
	var last *fleet.Findings
	for range 11 {
		last = round(`{"lag": 5}`)
	}
	r.mentions(last, "`: json.lag is 5\n")
}

const costlyRule = `json.all(a, json.all(b, a == b))`

func manyZeros(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "["+strings.Repeat("0,", 2000)+"0]")
}

func TestACostlyRuleIsNeitherAPassNorAnOutage(t *testing.T) {
	r := newLoneRig(t)
	r.site("api.shop.test", manyZeros)
	r.mentions(r.expect(requiring("http://api.shop.test/", costlyRule), "2 unknown:rule_cost "+alpha), "simplify")
	r.expect(requiring("http://api.shop.test/", "size(json) == 1", costlyRule), "2 closed:http "+alpha)
	r.expect(requiring("http://api.shop.test/", "json.laterFunction()"), "2 unknown:targets "+alpha)
}

func TestRulesDrawOnTheirOrganisationsBudget(t *testing.T) {
	r := newLoneRig(t)
	r.options.AllowNet = simnet.Ranges
	r.useSmallShare()
	r.site("api.shop.test", manyZeros)
	isHeldBack := func(f *fleet.Fleet, rounds int) (int, bool) {
		for i := range rounds {
			if strings.Contains(strings.Join(tally(r.probe(f)), " "), "unknown:limit") {
				return i + 1, true
			}
		}
		return rounds, false
	}
	r.tenant = 1
	rounds, heldBack := isHeldBack(requiring("http://api.shop.test/", costlyRule), 300)
	if !heldBack {
		t.Fatal("costly rules never use the budget up")
	}
	r.tenant = 2
	if _, heldBack := isHeldBack(requiring("http://api.shop.test/", "json[0] == 1"), rounds); heldBack {
		t.Errorf("another organisation, with a cheap rule, is held back within %d rounds too", rounds)
	}
}

func TestAnOrganisationHoldsOnlySoManyBodiesAtOnce(t *testing.T) {
	r := newLoneRig(t)
	r.options.AllowNet = simnet.Ranges
	r.tenant = 1
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	_, _ = zipped.Write(bytes.Repeat([]byte(" "), 1<<20-1))
	_ = zipped.Flush()
	r.site("api.shop.test", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(packed.Bytes())
		w.(http.Flusher).Flush()
		if req.URL.Path != "/whole" {
			<-req.Context().Done()
		}
	})
	// The room is 256 KiB for each door of the quota, and each target has two doors.
	f := fleetOf()
	for i := range prober.DefaultDoorQuota/8 + 4 {
		f.Targets = append(f.Targets, requiring(fmt.Sprint("http://api.shop.test/", i), `body != ""`).Targets...)
	}
	r.mentions(r.probe(hurried(f)), fleet.OverLimit.Reason())

	// The room comes back. A slow machine has spent the budget too, which takes a while to.
	whole := requiring("http://api.shop.test/whole", `body != ""`)
	due := time.Now().Add(2 * guard.Refill)
	for found := r.probe(whole); tally(found)[0] != "2 open "+alpha; found = r.probe(whole) {
		if time.Now().After(due) {
			t.Fatal(details(found))
		}
		time.Sleep(time.Second)
	}
}
