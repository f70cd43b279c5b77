package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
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

func (s *Sender) postJSON(ctx context.Context, to fleet.Destination, url string, header http.Header, v any) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // six bytes for each < would overrun the services' size limits
	if err := encoder.Encode(v); err != nil {
		return permanent("encoding the message: %v", err)
	}
	return s.post(ctx, to, url, header, body.Bytes())
}

func (s *Sender) post(ctx context.Context, to fleet.Destination, url string, header http.Header, body []byte) error {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	ctx = httptrace.WithClientTrace(ctx, trace)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return errBadURL
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Ajar")
	maps.Copy(request.Header, header)
	response, err := s.Client.Do(request)
	if err != nil {
		failure := networkFailure(err)
		failure.Unconfirmed = connected.Load()
		return failure
	}
	defer response.Body.Close()
	// The status decides. The body only explains it, and is read so that the connection can be reused.
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if response.StatusCode/100 == 2 {
		return nil
	}
	return httpFailure(to, response, answer, s.now())
}

var errBadURL = permanent("the destination's address is not a URL")
