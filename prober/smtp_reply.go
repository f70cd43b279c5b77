package prober

import (
	"bufio"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxReplyLines is far above any real greeting or list of extensions. A line may have 4 KiB.
const maxReplyLines = 200

// reply is a mail server's answer, which may have several lines (RFC 5321 §4.2).
type reply struct {
	code  int
	lines []string
}

func (r reply) String() string {
	return strings.TrimSpace(strconv.Itoa(r.code) + " " + strings.Join(r.lines, " "))
}

// aboutClient matches the enhanced codes for a client's standing (RFC 3463 §3.8, RFC 7372 §3.3),
// and the words that servers use for it, with or without such a code.
var aboutClient = regexp.MustCompile(`(?i)^[45]\.7\.(1|25)\b|` +
	`(block|black|deny)-?list|\b(blocked|banned|listed|dnsbl|rbl|spamhaus|reputation)\b|` +
	`\b(reverse|rdns|ptr)\b|\b(your|sending|connecting) (ip|host|server|address)\b|` +
	`too many (\w+ )*connections from|rate limit|gr[ae]y-?list`)

// Postfix names the step at which it refuses, also when the code says that its own system has failed (RFC 3463 §3.4).
var (
	aboutStep   = regexp.MustCompile(`(?i)\b(helo|ehlo)\b|client host`)
	aboutServer = regexp.MustCompile(`^[45]\.3\.\d+\b`)
)

// blamesClient reports whether a refusal is of whoever asked, and not of everybody.
func (r reply) blamesClient() bool {
	return r.code >= 400 && slices.ContainsFunc(r.lines, func(line string) bool {
		return aboutClient.MatchString(line) || aboutStep.MatchString(line) && !aboutServer.MatchString(line)
	})
}

var (
	errNotSMTP      = errors.New("what it sent is not SMTP")
	errReplyTooLong = errors.New("its reply is too long")
)

func readReply(in *bufio.Reader) (reply, error) {
	var r reply
	for range maxReplyLines {
		raw, err := in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return reply{}, errReplyTooLong
		} else if err != nil {
			return reply{}, err
		}
		line := strings.TrimRight(string(raw), "\r\n") + "    "
		r.code, _ = strconv.Atoi(line[:3])
		if r.code < 200 || r.code > 599 || line[3] != ' ' && line[3] != '-' {
			return reply{}, errNotSMTP
		}
		r.lines = append(r.lines, strings.TrimSpace(line[4:]))
		if line[3] == ' ' {
			return r, nil
		}
	}
	return reply{}, errReplyTooLong
}
