//go:build drill && linux

package drill_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/test/rig"
)

// ledger records the reports that aggregators acknowledge, as a proxy between them and the probers.
type ledger struct {
	mu           sync.Mutex
	regions      map[string]string
	acknowledged map[reportKey]bool
}

type reportKey struct {
	region string
	fleet  fleet.ID
	start  fleet.Instant
}

func newLedger() *ledger {
	return &ledger{regions: map[string]string{}, acknowledged: map[reportKey]bool{}}
}

func (l *ledger) know(token, region string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.regions[token] = region
}

func (l *ledger) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.acknowledged)
}

// inFrontOf returns the URL of a recording proxy. It hangs up when the aggregator does.
func (l *ledger) inFrontOf(t *testing.T, url string) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := orHangUp(io.ReadAll(r.Body))
		request := orHangUp(http.NewRequestWithContext(r.Context(), r.Method, url+r.URL.Path, bytes.NewReader(body)))
		request.Header = r.Header
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		defer response.Body.Close()
		answer := orHangUp(io.ReadAll(response.Body))
		if r.Method == http.MethodPost && slices.Contains([]int{http.StatusOK, http.StatusGone,
			http.StatusUnprocessableEntity}, response.StatusCode) {
			l.record(t, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), body, answer)
		}
		maps.Copy(w.Header(), response.Header)
		w.WriteHeader(response.StatusCode)
		_, _ = w.Write(answer)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func orHangUp[T any](value T, err error) T {
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	return value
}

func (l *ledger) record(t *testing.T, token string, body, answer []byte) {
	var receipt wire.Receipt
	upload, err := wire.Unmarshal[wire.Upload](body)
	if err != nil || json.Unmarshal(answer, &receipt) != nil || len(receipt.Refused) > 0 {
		t.Errorf("a prober's upload was not taken whole: %v %s", err, answer)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, report := range upload.Reports {
		l.acknowledged[reportKey{l.regions[token], report.Fleet, report.Round.Start}] = true
	}
}

// audit looks in the database for each report acknowledged so far.
func (l *ledger) audit(t *testing.T, driver, source string) (acknowledged, lost int) {
	l.mu.Lock()
	missing := maps.Clone(l.acknowledged)
	l.mu.Unlock()
	acknowledged = len(missing)
	db, err := sql.Open(driver, source)
	rig.Check(t, err)
	defer db.Close()
	rows, err := db.Query(`SELECT g.name, r.fleet_id, r.round_start FROM reports r JOIN regions g ON g.id = r.region_id
		WHERE EXISTS (SELECT 1 FROM findings f WHERE f.day = r.round_start / 86400000 AND f.digest = r.digest)`)
	rig.Check(t, err)
	defer rows.Close()
	for rows.Next() {
		var key reportKey
		rig.Check(t, rows.Scan(&key.region, &key.fleet, &key.start))
		delete(missing, key)
	}
	rig.Check(t, rows.Err())
	return acknowledged, len(missing)
}
