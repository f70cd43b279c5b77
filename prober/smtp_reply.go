package prober

import (
	"bufio"
	"errors"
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
		if r.code, _ = strconv.Atoi(line[:3]); r.code < 200 || r.code > 599 || line[3] != ' ' && line[3] != '-' {
			return reply{}, errNotSMTP
		}
		r.lines = append(r.lines, strings.TrimSpace(line[4:]))
		if line[3] == ' ' {
			return r, nil
		}
	}
	return reply{}, errReplyTooLong
}
