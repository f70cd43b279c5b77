package region

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"ajar/fleet/wire"
	"ajar/internal/neterr"
)

const (
	connectTimeout = 3 * time.Second
	// answerTimeout gives up on a silent aggregator's assignment; downloadTimeout allows a large one.
	answerTimeout   = 4 * time.Second
	downloadTimeout = time.Minute
	// uploadTimeout is stretched by a second for each minUploadRate bytes.
	uploadTimeout = 10 * time.Second
	minUploadRate = 100 << 10

	maxAssignmentBytes = 256 << 20
	maxReceiptBytes    = 4 << 20
)

// httpLink speaks the wire protocol to any of several aggregators.
type httpLink struct {
	*aggregators
	token          string
	polls, uploads *http.Client
}

// NewHTTPLink returns a link to aggregators that share one database, given by their URLs.
// Plain HTTP is refused, except to this machine or when allowed.
func NewHTTPLink(urls []string, token string, allowPlainHTTP bool) (Link, error) {
	all, err := parseAggregators(urls, allowPlainHTTP)
	if err != nil {
		return nil, err
	}
	token, err = cleanToken(token)
	if err != nil {
		return nil, err
	}
	return &httpLink{aggregators: all, token: token, polls: newClient(answerTimeout), uploads: newClient(0)}, nil
}

// newClient speaks HTTP/1.1, in which giving up on a request also closes its connection.
// It follows no redirect, which could lead the token anywhere.
func newClient(answerTimeout time.Duration) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Protocols = new(http.Protocols)
	transport.TLSClientConfig = nil
	transport.Protocols.SetHTTP1(true)
	transport.DialContext = (&net.Dialer{Timeout: connectTimeout}).DialContext
	transport.TLSHandshakeTimeout = connectTimeout
	transport.ResponseHeaderTimeout = answerTimeout
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: noRedirects}
}

// pollAnswer has no assignment if the caller's is current.
type pollAnswer struct {
	assignment *wire.Assignment
	serverTime time.Time
}

func (l *httpLink) Assignment(
	ctx context.Context, version string, caller wire.Caller,
) (*wire.Assignment, time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	header := l.header(caller.Backlog)
	header.Set(wire.ProberHeader, caller.Prober)
	header.Set(wire.SourcesHeader, wire.FormatAddrs(caller.Sources))
	header.Set(wire.FeaturesHeader, string(caller.Features))
	if version != "" {
		header.Set("If-None-Match", version)
	}
	p, err := askAny(ctx, l.aggregators, pollHeadStart, func(ctx context.Context, base string) (pollAnswer, error) {
		response, err := send(ctx, l.polls, http.MethodGet, base+wire.AssignmentPath, header, nil)
		if err != nil {
			return pollAnswer{}, err
		}
		defer response.Body.Close()
		return readPoll(response)
	})
	return p.assignment, p.serverTime, err
}

func readPoll(response *http.Response) (pollAnswer, error) {
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotModified {
		return pollAnswer{}, statusError(response)
	}
	millis, err := strconv.ParseInt(response.Header.Get(wire.TimeHeader), 10, 64)
	if err != nil {
		return pollAnswer{}, errNotAggregator(response)
	}
	p := pollAnswer{serverTime: time.UnixMilli(millis)}
	if response.StatusCode == http.StatusOK {
		p.assignment = new(wire.Assignment)
		if err := readJSON(response, maxAssignmentBytes, p.assignment); err != nil {
			return pollAnswer{}, fmt.Errorf("reading the assignment: %w", err)
		}
	}
	return p, nil
}

func (l *httpLink) Upload(ctx context.Context, upload *wire.Upload, backlog int) (wire.Receipt, error) {
	body := wire.Marshal(upload)
	ctx, cancel := context.WithTimeout(ctx, uploadTimeout+time.Duration(len(body)/minUploadRate)*time.Second)
	defer cancel()
	header := l.header(backlog)
	header.Set("Content-Type", wire.UploadType)
	// With this key, even an empty one, net/http resends on a kept connection that has died.
	header["Idempotency-Key"] = nil
	return askAny(ctx, l.aggregators, uploadHeadStart, func(ctx context.Context, base string) (wire.Receipt, error) {
		response, err := send(ctx, l.uploads, http.MethodPost, base+wire.UploadPath, header, body)
		if err != nil {
			return wire.Receipt{}, err
		}
		defer response.Body.Close()
		return readReceipt(response)
	})
}

// readReceipt lets only an aggregator's answer empty the spool, never a proxy's or a portal's.
func readReceipt(response *http.Response) (wire.Receipt, error) {
	status := response.StatusCode
	if status != http.StatusOK && status != http.StatusGone && status != http.StatusUnprocessableEntity {
		return wire.Receipt{}, statusError(response)
	}
	if lacksTimeHeader(response) {
		return wire.Receipt{}, errNotAggregator(response)
	}
	var receipt wire.Receipt
	if err := readJSON(response, maxReceiptBytes, &receipt); err != nil {
		return wire.Receipt{}, fmt.Errorf("reading the receipt: %w", err)
	}
	return receipt, nil
}

// header returns the fields that every request has.
func (l *httpLink) header(backlog int) http.Header {
	return http.Header{"Authorization": {"Bearer " + l.token}, wire.BacklogHeader: {strconv.Itoa(backlog)}}
}

func send(
	ctx context.Context, client *http.Client, method, url string, header http.Header, body []byte,
) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := client.Do(request)
	return response, errors.Unwrap(err) // without the URL, which askAny adds
}

// readJSON reads the body to its end, so that the connection can be used again.
func readJSON[T any](response *http.Response, limit int64, into *T) error {
	body, err := io.ReadAll(io.LimitReader(response.Body, limit))
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

func statusError(response *http.Response) error {
	if response.StatusCode == http.StatusBadRequest && lacksTimeHeader(response) {
		return errNotAggregator(response)
	}
	var receipt wire.Receipt
	_ = readJSON(response, maxReceiptBytes, &receipt) // a proxy's error page has no message
	if response.StatusCode/100 == 3 {
		receipt.Message = "redirects are not followed, so give --aggregator the URL that it leads to"
	}
	wait, _ := neterr.RetryAfter(response.Header, time.Now())
	answer := &StatusError{Status: response.StatusCode, Message: receipt.Message, RetryAfter: wait}
	// A proxy's 401 says nothing of the token.
	if answer.Status == http.StatusUnauthorized && !lacksTimeHeader(response) {
		answer.cause = wire.UnauthorisedError{Installation: response.Header.Get(wire.InstallationHeader)}
	}
	return answer
}

func lacksTimeHeader(response *http.Response) bool { return response.Header.Get(wire.TimeHeader) == "" }

func errNotAggregator(response *http.Response) error {
	return fmt.Errorf("answered %d without an %s header, so it is not an Ajar aggregator",
		response.StatusCode, wire.TimeHeader)
}
