package region

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"ajar/fleet"
)

// aggregators are the base URLs that a link may use.
type aggregators struct {
	urls []string
	// preferred indexes the one that last answered.
	preferred atomic.Int64
}

func parseAggregators(urls []string, allowPlainHTTP bool) (*aggregators, error) {
	if len(urls) == 0 {
		return nil, errors.New("no aggregator is given; add, say, --aggregator https://status.example.com")
	}
	a := &aggregators{}
	for i, text := range urls {
		// Until it is known to hold no password, the URL is not repeated.
		u, err := url.Parse(strings.TrimSpace(text))
		switch {
		case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "":
			return nil, fmt.Errorf("aggregator %d is not an HTTP URL; write it like https://status.example.com", i+1)
		case u.User != nil || u.RawQuery != "" || u.ForceQuery || u.Fragment != "":
			return nil, fmt.Errorf("the URL of aggregator %s has a user, query or fragment; "+
				"leave that out, and give the token with --token", u.Host)
		case u.Scheme == "http" && !allowPlainHTTP && !fleet.IsLoopback(u.Hostname()):
			return nil, fmt.Errorf("%s is plain HTTP, which would expose the token and the fleets; "+
				"use https://, or --allow-http on a private network", u)
		}
		a.urls = append(a.urls, strings.TrimRight(u.String(), "/"))
	}
	return a, nil
}

// cleanToken drops the newline that comes with a token read from a file.
func cleanToken(token string) (string, error) {
	token = strings.TrimSpace(token)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return "", errors.New("the token is empty or has stray characters; " +
			"give --token just what `ajar region add` printed")
	}
	return token, nil
}

// How long one aggregator may be silent before the next is asked as well.
const (
	pollHeadStart   = 750 * time.Millisecond
	uploadHeadStart = 1500 * time.Millisecond
)

// askAny asks the preferred aggregator, and each next one as soon as the last has failed or
// kept it waiting. The first answer wins; asking twice is harmless, as repeats are ignored.
func askAny[T any](
	ctx context.Context, a *aggregators, headStart time.Duration, ask func(context.Context, string) (T, error),
) (T, error) {
	type result struct {
		index int
		value T
		err   error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan result, len(a.urls))
	first := int(a.preferred.Load())
	asked := 0
	var failures []error
	for len(failures) < len(a.urls) {
		var headStartOver <-chan time.Time
		if asked < len(a.urls) {
			index := (first + asked) % len(a.urls)
			asked++
			headStartOver = time.After(headStart)
			go func() {
				value, err := ask(ctx, a.urls[index])
				if err != nil {
					err = fmt.Errorf("%s: %w", a.urls[index], err)
				}
				results <- result{index: index, value: value, err: err}
			}()
		}
		select {
		case <-headStartOver:
		case r := <-results:
			if r.err == nil {
				a.preferred.Store(int64(r.index))
			}
			if r.err == nil || isBadRequest(r.err) {
				return r.value, r.err
			}
			failures = append(failures, r.err)
		}
	}
	var none T
	return none, errors.Join(failures...)
}
