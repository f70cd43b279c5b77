// Package client has the request and response types of /api/v1/, and a Go client for it.
// The types' names and tags are published in the OpenAPI document.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/internal/printable"
)

// Root is the API's path.
const Root = "/api/v1"

// ProblemType is the media type of the API's errors (RFC 9457).
const ProblemType = "application/problem+json"

// List is one page of a list.
type List[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page. The last page has none."`
}

// Client calls one server with one token.
type Client struct {
	// MaxWait is how long a call keeps trying while it is over a rate limit. With none, it fails at once.
	MaxWait time.Duration

	root, token string
	http        *http.Client
}

const (
	requestTimeout   = time.Minute
	maxResponseBytes = 64 << 20
	maxLineBytes     = 1000

	whereToMakeToken = "in the dashboard, or with `ajar token add ORG`"
)

// New refuses plain HTTP to another machine, unless that is allowed.
func New(server, token string, allowHTTP bool) (*Client, error) {
	u, err := url.Parse(strings.TrimSpace(server))
	token = strings.TrimSpace(token)
	switch {
	case err != nil || !isServerURL(u):
		return nil, errors.New("write --server like https://ajar.example.com")
	case u.Scheme == "http" && !allowHTTP && !fleet.IsLoopback(u.Hostname()):
		return nil, fmt.Errorf("%s is plain HTTP, which would expose the token; "+
			"use https://, or --allow-http on a private network", u)
	case strings.HasPrefix(token, "ajar_region_"):
		return nil, errors.New("that is a region's token; make an API token " + whereToMakeToken)
	case token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("give an API token in AJAR_TOKEN or --token; make one " + whereToMakeToken)
	}
	return &Client{
		root:  strings.TrimSuffix(strings.TrimRight(u.String(), "/"), Root) + Root,
		token: token,
		// A redirect could take the token and the file's secrets elsewhere, or to plain HTTP.
		http: &http.Client{
			Timeout:       requestTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

func isServerURL(u *url.URL) bool {
	isHTTP := u.Scheme == "https" || u.Scheme == "http"
	return isHTTP && u.Hostname() != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}

// Server returns the server's address, with no final slash.
func (c *Client) Server() string { return strings.TrimSuffix(c.root, Root) }

// Organisation reads whose the token is.
func (c *Client) Organisation(ctx context.Context) (Organisation, error) {
	return call[Organisation](ctx, c, http.MethodGet, "/organisation", nil, "")
}

// Status reads how a fleet is doing.
func (c *Client) Status(ctx context.Context, name string) (FleetStatus, error) {
	return call[FleetStatus](ctx, c, http.MethodGet, fleetPath(name)+"/status", nil, "")
}

// Error is an answer other than success. Its message is safe to print.
type Error struct {
	Status  int
	Message string

	// fromAPI is false of an answer from something else, such as a proxy.
	fromAPI    bool
	retryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// IsRefusal reports whether the API itself answered with that status. A proxy's 404 does not say that a fleet is gone.
func IsRefusal(err error, status int) bool {
	refused, ok := errors.AsType[*Error](err)
	return ok && refused.fromAPI && refused.Status == status
}

// listAll reads every page of a list.
func listAll[T any](ctx context.Context, c *Client, path string) (items []T, err error) {
	for query := ""; ; {
		page, err := call[List[T]](ctx, c, http.MethodGet, path+query, nil, "")
		items = append(items, page.Items...)
		if err != nil || page.Next == "" {
			return items, err
		}
		query = "?cursor=" + url.QueryEscape(page.Next)
	}
}

func postForItems[T, Body any](ctx context.Context, c *Client, path string, body Body) ([]T, error) {
	list, err := send[List[T]](ctx, c, http.MethodPost, path, body)
	return list.Items, err
}

func (c *Client) delete(ctx context.Context, path string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, path, nil, "")
	return err
}

// send makes a request with a body in JSON.
func send[T, Body any](ctx context.Context, c *Client, method, path string, body Body) (result T, err error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return result, err
	}
	return call[T](ctx, c, method, path, encoded, "")
}

// call makes a request, on the condition that what it changes has that version, if one is given.
func call[T any](ctx context.Context, c *Client, method, path string, body []byte, version string) (T, error) {
	answer, err := callVersioned[T](ctx, c, method, path, body, version)
	return answer.Value, err
}

// callVersioned is call for an answer with an ETag. It waits out a rate limit for up to MaxWait.
func callVersioned[T any](
	ctx context.Context, c *Client, method, path string, body []byte, version string,
) (Versioned[T], error) {
	var waited time.Duration
	for {
		answer, err := attempt[T](ctx, c, method, path, body, version)
		refused, ok := errors.AsType[*Error](err)
		if !ok || refused.Status != http.StatusTooManyRequests || waited+refused.retryAfter > c.MaxWait {
			return answer, err
		}
		select {
		case <-time.After(refused.retryAfter):
			waited += refused.retryAfter
		case <-ctx.Done():
			return answer, err
		}
	}
}

func attempt[T any](
	ctx context.Context, c *Client, method, path string, body []byte, version string,
) (result Versioned[T], err error) {
	request, err := http.NewRequestWithContext(ctx, method, c.root+path, bytes.NewReader(body))
	if err != nil {
		return result, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	setPrecondition(request.Header, version)
	response, err := c.http.Do(request)
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(response.Body, maxResponseBytes))
	if response.StatusCode == http.StatusNoContent && method == http.MethodDelete {
		return result, nil
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusCreated {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // with none, a second will do
		return result, &Error{
			Status:     response.StatusCode,
			Message:    c.errorMessage(response, decoder),
			fromAPI:    response.Header.Get("Content-Type") == ProblemType,
			retryAfter: time.Duration(max(seconds, 1)) * time.Second,
		}
	}
	if err := decoder.Decode(&result.Value); err != nil {
		return result, fmt.Errorf("%s did not answer as Ajar's API does; check --server: %w", c.root, err)
	}
	result.Version = versionIn(response.Header)
	return result, nil
}

// problem is the part of an error's body (RFC 9457) that the client reads.
type problem struct {
	Detail string `json:"detail"`
	Errors []*struct {
		Location string `json:"location"`
		Message  string `json:"message"`
	} `json:"errors"`
}

// errorMessage words a response other than success.
func (c *Client) errorMessage(response *http.Response, body *json.Decoder) string {
	if location := response.Header.Get("Location"); location != "" {
		location = printable.Line(location, maxLineBytes)
		return fmt.Sprintf("%s redirects to %s; give the final address as --server", c.root, location)
	}
	var p problem
	if err := body.Decode(&p); err != nil || p.Detail == "" {
		status := response.StatusCode
		return fmt.Sprintf("%s answered %d %s; check --server", c.root, status, http.StatusText(status))
	}
	if len(p.Errors) == 0 {
		return printable.Line(p.Detail, maxLineBytes)
	}
	// The detail has the same errors, but by lines of what was sent and not of the user's file.
	var lines []string
	for _, e := range p.Errors {
		if e != nil {
			field := strings.TrimPrefix(e.Location, "body.")
			lines = append(lines, printable.Line(field+": "+e.Message, maxLineBytes))
		}
	}
	return strings.Join(lines, "\n")
}
