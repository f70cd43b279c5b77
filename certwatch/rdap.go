package certwatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/publicsuffix"

	"ajar/fleet"
	"ajar/internal/neterr"
)

// DefaultBootstrap is IANA's list of registries (RFC 9224).
const DefaultBootstrap = "https://data.iana.org/rdap/dns.json"

const (
	// maxReply is in bytes, and many times the size of IANA's list.
	maxReply      = 1 << 20
	lookupTimeout = 10 * time.Second
	// A server is left alone for failureBackoff after it fails,
	// and for rateLimitBackoff after a 429 with no Retry-After.
	failureBackoff   = time.Minute
	rateLimitBackoff = time.Hour
)

// ErrUnlisted means that no registry has the domain, so asking again soon is of no use.
var ErrUnlisted = errors.New("no registry lists the domain over RDAP")

var errEmptyList = errors.New("it names none")

// Registries looks up domains over RDAP. It is safe for concurrent use.
type Registries struct {
	Client *http.Client
	// Referrals asks registrars. A domain's owner chooses which, so it must be guarded.
	Referrals *http.Client
	// Bootstrap is the URL of the list of registries.
	Bootstrap string
	Now       func() time.Time

	// listMu guards services and listFetched, and lets one lookup fetch the list for all.
	listMu sync.Mutex
	// services holds each suffix's base URL.
	services    map[string]string
	listFetched time.Time
	// backoffUntil holds the time until which each base URL is not asked.
	backoffUntil sync.Map
}

// Record is what RDAP says of a domain. What the replies leave out is zero.
type Record struct {
	Registrar string
	// Created and Expires are the registry's dates.
	Created, Expires fleet.Instant
	// RegistrarExpires is the end of what the owner has paid the registrar for.
	RegistrarExpires fleet.Instant
	// Referred means that the registry links to the registrar's own record.
	Referred bool
	// Status is the registry's most telling one. HasStatus means that it gave any, even "active".
	Status    fleet.DomainStatus
	HasStatus bool
}

// Lookup asks the registry of a registrable domain, and then its registrar. Only the registry can fail it.
func (r *Registries) Lookup(ctx context.Context, domain string) (Record, error) {
	if r.Bootstrap == DefaultBootstrap && reserved(domain) {
		return Record{}, ErrUnlisted
	}
	base, err := r.service(ctx, domain)
	if err != nil {
		return Record{}, err
	}
	var reply domainReply
	if err := r.get(ctx, r.Client, base, "/domain/"+url.PathEscape(domain), &reply); err != nil {
		return Record{}, err
	}
	record := Record{
		Registrar:        reply.registrar(),
		Status:           reply.status(),
		HasStatus:        len(reply.Status) > 0,
		Created:          reply.date("registration"),
		Expires:          reply.date("expiration"),
		RegistrarExpires: reply.date(registrarExpiration),
	}
	if link := reply.referral(base, domain); link != nil {
		record.Referred = true
		record.RegistrarExpires = cmp.Or(r.askRegistrar(ctx, link), record.RegistrarExpires)
	}
	return record, nil
}

// askRegistrar returns the registrar's own date, or zero. Many still give it as plain "expiration".
func (r *Registries) askRegistrar(ctx context.Context, link *url.URL) fleet.Instant {
	var reply domainReply
	if err := r.get(ctx, r.Referrals, link.Scheme+"://"+link.Host, link.RequestURI(), &reply); err != nil {
		return 0
	}
	return cmp.Or(reply.date(registrarExpiration), reply.date("expiration"))
}

// reserved reports whether a domain cannot be anybody's on the Internet (RFC 6761).
func reserved(domain string) bool {
	suffix, icann := publicsuffix.PublicSuffix(domain)
	return !icann || slices.Contains([]string{"example.com", "example.net", "example.org"}, domain) ||
		suffix == "onion" || strings.HasSuffix(domain, ".arpa")
}

// service returns the base URL for the longest listed suffix. An old list serves while no new one can be had.
func (r *Registries) service(ctx context.Context, domain string) (string, error) {
	r.listMu.Lock()
	defer r.listMu.Unlock()
	if r.Now().Sub(r.listFetched) > fleet.Day {
		var list bootstrap
		err := r.get(ctx, r.Client, r.Bootstrap, "", &list)
		if services := list.bySuffix(); err == nil && len(services) > 0 {
			r.services = services
			r.listFetched = r.Now()
		} else if r.services == nil {
			//nolint:errorlint // wrapped, the list's 404 would pass for the domain's
			return "", fmt.Errorf("there is no list of registries at %s: %v", r.Bootstrap, cmp.Or(err, errEmptyList))
		}
	}
	for suffix := domain; suffix != ""; {
		if base := r.services[suffix]; base != "" {
			return base, nil
		}
		_, suffix, _ = strings.Cut(suffix, ".")
	}
	return "", ErrUnlisted
}

func (r *Registries) get(ctx context.Context, client *http.Client, base, path string, into any) error {
	if until, ok := r.backoffUntil.Load(base); ok && r.Now().Before(until.(time.Time)) {
		return fmt.Errorf("%s is left alone until %s", base, fleet.FormatTime(until.(time.Time)))
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base+path, nil)
	if err != nil {
		return err
	}
	request.Header = http.Header{"Accept": {"application/rdap+json, application/json"}, "User-Agent": {"Ajar"}}
	response, err := client.Do(request)
	if err != nil {
		r.backoffUntil.Store(base, r.Now().Add(failureBackoff))
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		err := json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(into)
		if _, oddMember := errors.AsType[*json.UnmarshalTypeError](err); oddMember {
			return nil // the other members have been read
		}
		return err
	case http.StatusNotFound:
		return ErrUnlisted
	case http.StatusTooManyRequests:
		wait, given := neterr.RetryAfter(response.Header, r.Now())
		if !given {
			wait = rateLimitBackoff
		}
		r.backoffUntil.Store(base, r.Now().Add(max(wait, failureBackoff)))
	}
	return fmt.Errorf("%s answered with status %d", base, response.StatusCode)
}
