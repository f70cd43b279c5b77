// Package client is how the command line talks to a running Ajar's /api/v1/.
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
	"strings"
	"time"

	"ajar/fleet"
	"ajar/internal/printable"
	"ajar/web/api"
)

// Client calls one server with one token.
type Client struct {
	root, token string
	http        *http.Client
}

const (
	patience       = time.Minute
	maxAnswerBytes = 64 << 20
	maxLineBytes   = 1000
)

// New refuses plain HTTP to another machine, unless that is allowed.
func New(server, token string, allowHTTP bool) (*Client, error) {
	u, err := url.Parse(strings.TrimSpace(server))
	token = strings.TrimSpace(token)
	switch {
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("write --server like https://ajar.example.com")
	case u.Scheme == "http" && !allowHTTP && !fleet.IsLoopback(u.Hostname()):
		return nil, fmt.Errorf("%s is plain HTTP, which would expose the token; use https://, or --allow-http on a private network", u)
	case strings.HasPrefix(token, "ajar_region_"):
		return nil, errors.New("that is a region's token; make an API token in the dashboard, or with `ajar token add ORG`")
	case token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("give an API token in AJAR_TOKEN or --token; make one in the dashboard, or with `ajar token add ORG`")
	}
	return &Client{
		root: strings.TrimSuffix(strings.TrimRight(u.String(), "/"), api.Root) + api.Root, token: token,
		// A redirect could take the token and the file's secrets elsewhere, or to plain HTTP.
		http: &http.Client{Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}, nil
}

// Organisation reads whose the token is.
func (c *Client) Organisation(ctx context.Context) (api.Organisation, error) {
	return call[api.Organisation](ctx, c, http.MethodGet, "/organisation", nil, "")
}

// Status reads how a fleet is doing.
func (c *Client) Status(ctx context.Context, name string) (api.FleetStatus, error) {
	return call[api.FleetStatus](ctx, c, http.MethodGet, "/fleets/"+url.PathEscape(name)+"/status", nil, "")
}

// Error is an answer other than success. Its message is safe to print.
type Error struct {
	Status  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// call makes a request, on the condition that what it changes has that version, if one is given.
func call[Answer any](ctx context.Context, c *Client, method, path string, body []byte, version string) (answer Answer, err error) {
	request, err := http.NewRequestWithContext(ctx, method, c.root+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	if version != "" {
		request.Header.Set("If-Match", `"`+version+`"`)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes))
	if response.StatusCode != http.StatusOK {
		return answer, &Error{Status: response.StatusCode, Message: c.explain(response, decoder)}
	}
	if err := decoder.Decode(&answer); err != nil {
		return answer, fmt.Errorf("%s did not answer as Ajar's API does; check --server: %w", c.root, err)
	}
	return answer, nil
}

func (c *Client) explain(response *http.Response, body *json.Decoder) string {
	var problem api.Problem
	if to := response.Header.Get("Location"); to != "" {
		return fmt.Sprintf("%s redirects to %s; give the final address as --server", c.root, printable.Line(to, maxLineBytes))
	}
	if body.Decode(&problem) != nil || problem.Detail == "" {
		return fmt.Sprintf("%s answered %d %s; check --server", c.root, response.StatusCode, http.StatusText(response.StatusCode))
	}
	if len(problem.Errors) == 0 {
		return printable.Line(problem.Detail, maxLineBytes)
	}
	// The detail has the same mistakes, but by lines of what was sent and not of the user's file.
	var lines []string
	for _, mistake := range problem.Errors {
		if mistake != nil {
			lines = append(lines, printable.Line(strings.TrimPrefix(mistake.Location, "body.")+": "+mistake.Message, maxLineBytes))
		}
	}
	return strings.Join(lines, "\n")
}
