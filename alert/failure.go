package alert

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/internal/neterr"
)

// Failure is an attempt that did not deliver.
type Failure struct {
	// Reason holds no secret and no URL path.
	Reason string
	// Permanent means that the fault lies in this message, or that the receiver is gone for good.
	// A setting that somebody could mend, at either end, is not permanent.
	Permanent bool
	// Answered means that the receiver was reached, and refused.
	Answered bool
	// Unconfirmed means that the receiver may have taken the message, or a part of it, all the same.
	Unconfirmed bool
	// RetryAfter is the wait that the receiver asked for, or zero.
	RetryAfter time.Duration
}

func (f *Failure) Error() string { return f.Reason }

func permanent(format string, args ...any) *Failure {
	return &Failure{Reason: fmt.Sprintf(format, args...), Permanent: true}
}

// networkFailure explains an attempt that got no answer.
func networkFailure(err error) *Failure {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the wrapper quotes the URL
	}
	timeout, ok := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return &Failure{Reason: "the attempt was called off"}
	case ok && timeout.Timeout():
		return &Failure{Reason: "the receiver did not answer in time"}
	case errors.Is(err, io.EOF):
		return &Failure{Reason: "the receiver closed the connection without answering"}
	}
	// What net/http puts in quotes came from the receiver, which may echo the request.
	reason, _, _ := strings.Cut(err.Error(), `"`)
	return &Failure{Reason: truncate(oneLine(reason), maxReasonBytes, verbatim)}
}

const maxReasonBytes = 300

// errorReply is what the services say in JSON when they refuse.
type errorReply struct {
	Description string  `json:"description"` // Telegram
	Message     string  `json:"message"`     // Discord, PagerDuty
	Error       string  `json:"error"`       // ntfy
	RetryAfter  float64 `json:"retry_after"` // Discord
	Parameters  struct {
		RetryAfter float64 `json:"retry_after"` // Telegram
	} `json:"parameters"`
}

// httpFailure explains an answer other than 2xx.
func httpFailure(to fleet.Destination, response *http.Response, body []byte, now time.Time) *Failure {
	var r errorReply
	_ = json.Unmarshal(body, &r) // any other shape leaves only the status
	code := response.StatusCode
	f := &Failure{
		Reason:      strings.TrimSpace(fmt.Sprintf("the receiver answered %d %s", code, http.StatusText(code))),
		Answered:    true,
		Unconfirmed: code == http.StatusGatewayTimeout,
		Permanent:   isPermanent(code, body),
	}
	explanation := cmp.Or(r.Description, r.Message, r.Error, strings.TrimSpace(string(body)))
	if code/100 == 3 {
		f.Reason += ", a redirect, which Ajar does not follow; give the final URL"
	} else if safeToRepeat(explanation, to) {
		f.Reason += " (" + explanation + ")"
	}
	if !f.Permanent {
		inHeader, _ := neterr.RetryAfter(response.Header, now)
		f.RetryAfter = max(min(inHeader, maxRetryAfter), seconds(r.RetryAfter), seconds(r.Parameters.RetryAfter))
	}
	return f
}

// isPermanent reports whether an answer refuses the message itself, or says that the receiver has had it
// or wants no more.
func isPermanent(code int, body []byte) bool {
	switch code {
	case http.StatusBadRequest:
		return !settingErrors.Match(body)
	case http.StatusConflict, http.StatusGone, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

// settingErrors finds the 400s that are about a setting: Telegram's for a bot that is not in its chat
// or may not post there, PagerDuty's for a wrong key, Discord's for a thread, and any for a signature.
var settingErrors = regexp.MustCompile(
	`(?i)chat not found|chat was upgraded|rights|routing.?key|unknown channel|thread|signature`)

var plainWords = regexp.MustCompile(`^[A-Za-z _:,.']{1,120}$`)

// safeToRepeat lets through "chat not found", and nothing that might echo the request's secrets.
func safeToRepeat(words string, to fleet.Destination) bool {
	if !plainWords.MatchString(words) {
		return false
	}
	const minSecretBytes = 3
	isSeparator := func(c rune) bool { return strings.ContainsRune(" /?&=:@", c) }
	secrets := slices.AppendSeq([]string{to.Address, to.Secret, to.Server}, maps.Values(to.Headers))
	for piece := range strings.FieldsFuncSeq(strings.Join(secrets, " "), isSeparator) {
		if len(piece) >= minSecretBytes && strings.Contains(words, piece) {
			return false
		}
	}
	return true
}

// maxRetryAfter keeps a huge number from overflowing a Duration.
const maxRetryAfter = time.Hour

func seconds(count float64) time.Duration {
	if count > 0 {
		return time.Duration(min(count, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}
