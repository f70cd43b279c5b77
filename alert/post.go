package alert

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"ajar/fleet"
)

// requestTimeout is the shortest that Standard Webhooks advises.
const requestTimeout = 15 * time.Second

// maxReplyBytes is all that is read of an answer's headers, and again of its body.
const maxReplyBytes = 64 << 10

// DialFunc opens a connection, as net.Dialer.DialContext does.
type DialFunc func(ctx context.Context, network, addr string) (net.Conn, error)

// NewClient returns a client that follows no redirect and gives each request 15 seconds.
// A nil dial is the default one, with the environment's proxy. Any other gets no proxy,
// so that it sees the address that is really reached.
func NewClient(dial DialFunc) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxResponseHeaderBytes = maxReplyBytes
	if dial != nil {
		transport.DialContext = dial
		transport.Proxy = nil
	}
	return &http.Client{
		Transport:     transport,
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// request is one call to a service.
type request struct {
	// method is POST unless it is set.
	method string
	url    string
	header http.Header
	// amend, if set, corrects what the status says of a refusal by what the service's own answer does.
	amend func(*Failure, reply)
	// accepted, if set, is shown an answer of 2xx.
	accepted func(reply)
}

// reply is what a destination answered.
type reply struct {
	to     fleet.Destination
	status int
	header http.Header
	body   []byte
}

// endpoint returns the URL of a path at the destination's server, which may end in that path already, or at the
// service's usual one.
func endpoint(to fleet.Destination, usual, path string) string {
	return strings.TrimSuffix(strings.TrimRight(cmp.Or(to.Server, usual), "/"), path) + path
}

// withQuery sets one parameter of a URL.
func withQuery(address, name, value string) (string, error) {
	u, err := url.Parse(address)
	if err != nil {
		return "", errBadURL
	}
	query := u.Query()
	query.Set(name, value)
	u.RawQuery = query.Encode()
	return u.String(), nil
}

// headersOf returns those that the destination adds.
func headersOf(to fleet.Destination) http.Header {
	header := http.Header{}
	for name, content := range to.Headers {
		header.Set(name, content)
	}
	return header
}

// idempotencyKey lets a service drop the repeat of a message that it took without saying so.
func idempotencyKey(to fleet.Destination, e fleet.Event) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s %s %q", to.Key(), e.ID, messageOf(e).lines))
	return "ajar-" + hex.EncodeToString(hash[:16])
}

func (s *Sender) postJSON(ctx context.Context, to fleet.Destination, url string, header http.Header, v any) error {
	return s.sendJSON(ctx, to, request{url: url, header: header}, v)
}

func (s *Sender) sendJSON(ctx context.Context, to fleet.Destination, r request, v any) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // six bytes for each < would overrun the services' size limits
	if err := encoder.Encode(v); err != nil {
		return permanent("encoding the message: %v", err)
	}
	return s.do(ctx, to, r, "application/json", body.Bytes())
}

func (s *Sender) sendForm(ctx context.Context, to fleet.Destination, r request, form url.Values) error {
	return s.do(ctx, to, r, "application/x-www-form-urlencoded", []byte(form.Encode()))
}

func (s *Sender) do(ctx context.Context, to fleet.Destination, r request, contentType string, body []byte) error {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	ctx = httptrace.WithClientTrace(ctx, trace)
	call, err := http.NewRequestWithContext(ctx, cmp.Or(r.method, http.MethodPost), r.url, bytes.NewReader(body))
	if err != nil {
		return errBadURL
	}
	call.Header.Set("User-Agent", "Ajar")
	maps.Copy(call.Header, r.header)
	call.Header.Set("Content-Type", contentType)
	response, err := s.Client.Do(call)
	if err != nil {
		failure := networkFailure(err)
		failure.Unconfirmed = connected.Load()
		return failure
	}
	defer response.Body.Close()
	answer := reply{to: to, status: response.StatusCode, header: response.Header}
	// The status decides. The body only explains it, and is read so that the connection can be reused.
	answer.body, _ = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if answer.status/100 != 2 {
		failure := httpFailure(answer, s.now())
		if r.amend != nil {
			r.amend(failure, answer)
		}
		return failure
	}
	if r.accepted != nil {
		r.accepted(answer)
	}
	return nil
}

var errBadURL = permanent("the destination's address is not a URL")
