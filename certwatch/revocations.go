package certwatch

import (
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"sync"
	"time"
	"unique"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"ajar/fleet"
	"ajar/internal/task"
)

const (
	// listTTL is how long a list is believed. Authorities have a day to publish a revocation.
	listTTL = 4 * time.Hour
	// minFetchInterval is the least time between two fetches of a list, as for a new certificate or after a failure.
	minFetchInterval = 2 * time.Minute
	listTimeout      = 30 * time.Second

	maxListBytes = 32 << 20
	maxLists     = 4096
	maxFetches   = 2
)

// Revocations watches issuers' lists for the certificates that it is asked about. It keeps only
// their entries, since a whole list may have a million. It is safe for concurrent use.
type Revocations struct {
	client    *http.Client
	userAgent string
	now       func() time.Time
	log       *slog.Logger
	// fetching holds a token for each fetch under way.
	fetching chan struct{}

	// mu guards lists, and everything in them.
	mu    sync.Mutex
	lists *simplelru.LRU[listKey, *list]
}

type listKey struct {
	url       string
	issuerKey unique.Handle[string]
}

type list struct {
	url    string
	issuer *x509.Certificate
	// entries are keyed by serial number.
	entries map[string]*entry
	tried   time.Time
	// failing keeps a list that stays unreadable from filling the log.
	failing bool
	// fetched is set during a fetch, and closed at its end.
	fetched chan struct{}
}

// entry is what a list said of one certificate.
type entry struct {
	revoked fleet.Instant
	// asked is when a round last wanted it. Tried and read are when a fetch last set out for it, and succeeded.
	asked, tried, read time.Time
}

// NewRevocations returns a watcher that fetches lists with the client.
func NewRevocations(client *http.Client, userAgent string, now func() time.Time, log *slog.Logger) *Revocations {
	lists, _ := simplelru.NewLRU[listKey, *list](maxLists, nil) // fails only for a size below 1
	fetching := make(chan struct{}, maxFetches)
	return &Revocations{client: client, userAgent: userAgent, now: now, log: log, fetching: fetching, lists: lists}
}

// Revoked says when a certificate of the chain was revoked, as far as is known, or returns zero.
// It never waits: a list that is due is fetched for a later call.
func (r *Revocations) Revoked(chain *Chain) fleet.Instant {
	now := r.now()
	r.mu.Lock()
	defer r.mu.Unlock()
	var revoked fleet.Instant
	for _, link := range chain.links {
		if link.list == "" {
			continue
		}
		l, e := r.find(link, now)
		if now.Sub(e.read) > listTTL && now.Sub(l.tried) > minFetchInterval {
			r.startFetch(l, now)
		}
		revoked = max(revoked, e.revoked)
	}
	return revoked
}

// Await returns once each of the chain's lists has been tried for it, or ctx ends.
func (r *Revocations) Await(ctx context.Context, chain *Chain) {
	for {
		fetched := r.pending(chain)
		if fetched == nil {
			return
		}
		select {
		case <-fetched:
		case <-ctx.Done():
			return
		}
	}
}

// pending starts the fetches that the chain has never had, and returns one to wait for.
func (r *Revocations) pending(chain *Chain) (fetched <-chan struct{}) {
	now := r.now()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, link := range chain.links {
		if link.list == "" {
			continue
		}
		l, e := r.find(link, now)
		if e.tried.IsZero() {
			r.startFetch(l, now)
			fetched = l.fetched
		}
	}
	return fetched
}

func (r *Revocations) find(link link, now time.Time) (*list, *entry) {
	key := listKey{url: link.list, issuerKey: link.issuerKey}
	l, known := r.lists.Get(key)
	if !known {
		l = &list{url: link.list, issuer: link.issuer, entries: map[string]*entry{}}
		r.lists.Add(key, l)
	}
	e := l.entries[link.serial]
	if e == nil {
		e = new(entry)
		l.entries[link.serial] = e
	}
	e.asked = now
	return l, e
}

func (r *Revocations) startFetch(l *list, now time.Time) {
	if l.fetched != nil {
		return
	}
	l.tried = now
	l.fetched = make(chan struct{})
	maps.DeleteFunc(l.entries, func(_ string, e *entry) bool { return now.Sub(e.asked) > 2*fleet.Day })
	go r.refresh(l)
}

func (r *Revocations) refresh(l *list) {
	r.fetching <- struct{}{}
	defer func() { <-r.fetching }()
	der, err := r.download(l.url)

	// Certificates that came during the download are looked for too.
	r.mu.Lock()
	wanted := maps.Clone(l.entries)
	r.mu.Unlock()
	var revoked map[string]fleet.Instant
	if err == nil {
		err = errUnreadable
		task.Run(context.Background(), func() {
			revoked, err = readList(der, l.issuer, func(serial string) bool { return wanted[serial] != nil })
		})
	}
	if err != nil && !l.failing {
		r.log.Warn("cannot read a list of revoked certificates", "url", l.url, "error", err)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	for serial, e := range wanted {
		e.tried = l.tried
		if err == nil {
			e.read = l.tried
			e.revoked = revoked[serial]
		}
	}
	l.failing = err != nil
	close(l.fetched)
	l.fetched = nil
}

func (r *Revocations) download(url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", r.userAgent)
	response, err := r.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxListBytes))
}
