package simnet

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"time"
)

// Mail is how a mail server behaves. The zero value greets at once and offers STARTTLS.
type Mail struct {
	// Greeting replaces the last line of the greeting, such as "554 go away".
	Greeting string
	// Pause is a silence in the middle of the greeting. As with postscreen, a client that
	// talks during it is turned away.
	Pause time.Duration
	// Plain leaves STARTTLS out.
	Plain bool
	// Heard is told each command.
	Heard func(command string)
}

// ServeMail answers SMTP on port 25. The server insists on CRLF and takes no message.
func (h *Host) ServeMail(m Mail) {
	h.Serve(25, func(conn net.Conn) {
		if m.greet(conn, h.Name) && m.converse(conn, h.Name, !m.Plain) {
			m.converse(tls.Server(conn, h.TLSConfig()), h.Name, false)
		}
	})
}

func (m Mail) greet(conn net.Conn, name string) bool {
	if m.Pause > 0 {
		say(conn, "220-"+name+" ESMTP")
		_ = conn.SetReadDeadline(time.Now().Add(m.Pause))
		if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			say(conn, "521 5.5.1 Protocol error")
			return false
		}
		_ = conn.SetReadDeadline(time.Now().Add(sessionTimeout))
	}
	say(conn, cmp.Or(m.Greeting, "220 "+name+" ESMTP"))
	return true
}

// converse answers commands, and reports whether the client went on to TLS.
func (m Mail) converse(conn net.Conn, name string, offerTLS bool) bool {
	for in := bufio.NewReader(conn); ; {
		line, err := in.ReadString('\n')
		if err != nil {
			return false
		}
		command, crlf := strings.CutSuffix(line, "\r\n")
		if m.Heard != nil {
			m.Heard(command)
		}
		switch verb, _, _ := strings.Cut(strings.ToUpper(command), " "); {
		case !crlf:
			say(conn, "521 5.5.2 Bare line feed")
			return false
		case verb == "EHLO" && offerTLS:
			say(conn, "250-"+name, "250-8BITMIME", "250 STARTTLS")
		case verb == "EHLO":
			say(conn, "250-"+name, "250 8BITMIME")
		case verb == "STARTTLS" && offerTLS:
			say(conn, "220 2.0.0 Ready to start TLS")
			return true
		case verb == "QUIT":
			say(conn, "221 2.0.0 Bye")
			return false
		default:
			say(conn, "502 5.5.1 Not implemented")
		}
	}
}

func say(conn net.Conn, lines ...string) {
	_, _ = io.WriteString(conn, strings.Join(lines, "\r\n")+"\r\n")
}
