package prober

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"

	"ajar/fleet"
	"ajar/internal/neterr"
)

// maxHeaders is in bytes, and is the limit that browsers have. It covers interim responses too.
const maxHeaders = 256 << 10

var (
	errNotHTTP        = errors.New("what it sent is not HTTP")
	errHeadersTooLong = errors.New("its headers are over 256 KiB")
)

func testHTTP(a *attempt) *problem {
	for h := firstHop(a); ; {
		next, p := a.fetch(h)
		if p != nil && h.name != a.name {
			p.detail = "after a redirect to " + h.name + ": " + p.detail
		}
		if next == nil {
			return p
		}
		h = next
	}
}

// fetch makes one request on a new connection. It returns the next hop, or the door's result.
func (a *attempt) fetch(h *hop) (*hop, *problem) {
	if p := a.reach(h); p != nil || a.conn == nil {
		return nil, p
	}
	request, err := h.request(a)
	if err != nil {
		return nil, closed(fleet.StageHTTP, "the request cannot be sent; check its method")
	}
	stream, send := a.conn, sendHTTP1
	if h.url.Scheme == string(fleet.HTTPS) {
		conn, p := a.secure(h.peer, a.webConfig(h.name))
		if p != nil {
			return nil, p
		}
		if stream = conn; conn.ConnectionState().NegotiatedProtocol == "h2" {
			send = sendHTTP2
		}
	}
	defer a.lap(&a.timing.Reply)
	response, err := send(stream, request)
	if err != nil {
		return nil, broken(fleet.StageHTTP, h.peer, "answer the request", withoutPeersWords(err))
	}
	defer func() {
		a.hangUp() // first, or closing the body would wait for its end
		_ = response.Body.Close()
	}()
	if next, p := h.follow(a, response); next != nil || p != nil {
		return next, p
	}
	return nil, judgeResponse(a.endpoint.Target, h.peer, response)
}

func (a *attempt) webConfig(name string) *tls.Config {
	config := a.tlsConfig(name)
	config.NextProtos = []string{"http/1.1"}
	if a.thorough {
		config.NextProtos = []string{"h2", "http/1.1"}
	}
	return config
}

func sendHTTP1(conn net.Conn, request *http.Request) (*http.Response, error) {
	var message bytes.Buffer
	request.Close = true
	if err := request.Write(&message); err != nil {
		return nil, err
	}
	// A server may answer and hang up before it has read everything, so the read decides.
	_, _ = conn.Write(message.Bytes())
	limited := &io.LimitedReader{R: conn, N: maxHeaders}
	for in := bufio.NewReaderSize(limited, 1024); ; {
		response, err := http.ReadResponse(in, request)
		switch {
		case err != nil && limited.N == 0:
			return nil, errHeadersTooLong
		case err != nil:
			// A line that was cut off looks malformed, and the connection knows the real cause.
			if deadline := request.Context().Err(); deadline != nil {
				return nil, deadline
			}
			return nil, err
		case response.StatusCode >= http.StatusOK || response.StatusCode == http.StatusSwitchingProtocols:
			limited.N = 4 * maxBody // room for chunk headers
			return response, nil
		}
		_ = response.Body.Close()
	}
}

// sendHTTP2 runs until the connection is closed.
func sendHTTP2(conn net.Conn, request *http.Request) (*http.Response, error) {
	transport := &http.Transport{
		DialTLSContext:    func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		ForceAttemptHTTP2: true, DisableCompression: true, MaxResponseHeaderBytes: maxHeaders,
	}
	client, err := transport.NewClientConn(request.Context(), "https", net.JoinHostPort(request.URL.Hostname(), "443"))
	if err != nil {
		return nil, err
	}
	return client.RoundTrip(request)
}

// withoutPeersWords replaces the errors of net/http, which quote what the server sent.
// That may be an echo of the request's secrets.
func withoutPeersWords(err error) error {
	_, network := errors.AsType[*net.OpError](err)
	if network || neterr.Of(err) != neterr.Other || errors.Is(err, errHeadersTooLong) {
		return err
	}
	return errNotHTTP
}

func judgeResponse(target *fleet.Target, peer netip.AddrPort, response *http.Response) *problem {
	if !target.Status.Allow(response.StatusCode) {
		return closed(fleet.StageHTTP, "%s answered with status %d, not %s", peer, response.StatusCode, target.Status)
	}
	if target.Contains == "" {
		return nil
	}
	return searchBody(peer, response, target.Contains)
}
