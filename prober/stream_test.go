package prober_test

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"strings"
	"testing"

	"ajar/fleet"
	"ajar/simnet"
)

const (
	bothOpen  = "2 open " + alpha
	bothReply = "2 closed:reply " + alpha
)

// talking is a fleet with one target that sends and looks for those texts.
func talking(url, send, contains string) *fleet.Fleet {
	f := fleetOf()
	f.Targets = []fleet.Target{{URL: url, Send: send, Contains: contains}}
	return f
}

// answersPing speaks as Redis does, and stays connected.
func answersPing(conn net.Conn) {
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		answer := "-ERR unknown command " + lines.Text() + "\r\n"
		if lines.Text() == "PING" {
			answer = "+PONG\r\n"
		}
		for _, c := range []byte(answer) {
			_, _ = conn.Write([]byte{c})
		}
	}
}

func TestAStreamIsOpenWhenItsAnswerHoldsTheText(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name, url, send, contains, want, says string
	}{
		{name: "a banner", url: "tcp://www.shop.test:22", contains: "SSH-2.0-", want: bothOpen},
		{name: "another banner", url: "tcp://www.shop.test:22", contains: "220", want: bothReply, says: `lacks "220"`},
		{name: "in pieces", url: "tcp://www.shop.test:6379", send: "PING\r\n", contains: "+PONG", want: bothOpen},
		{name: "over TLS", url: "tls://www.shop.test:6380", send: "PING\r\n", contains: "+PONG", want: bothOpen},
		{name: "any answer", url: "tcp://www.shop.test:6379", send: "HELLO\r\n", want: bothOpen},
		{
			name: "an error", url: "tls://www.shop.test:6380", send: "hunter2\r\n", contains: "+PONG",
			want: bothReply, says: `lacks "+PONG"`,
		},
		{name: "silence", url: "tcp://www.shop.test:6379", send: "PING", want: bothReply,
			says: "did not answer in time"},
		{name: "a proxy with no backend", url: "tcp://www.shop.test:1", contains: "SSH", want: bothReply,
			says: "hung up"},
		{name: "a flood", url: "tcp://www.shop.test:19", contains: "SSH", want: bothReply, says: "first MiB"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t)
			r.tenant = 7
			r.options.AllowNet = simnet.Ranges
			r.www.Serve(1, func(net.Conn) {})
			r.www.Serve(19, func(conn net.Conn) { _, _ = io.WriteString(conn, strings.Repeat("x", 2<<20)) })
			r.www.Serve(22, func(conn net.Conn) { _, _ = io.WriteString(conn, "SSH-2.0-OpenSSH_9.9\r\n") })
			r.www.Serve(6379, answersPing)
			r.www.Serve(6380, func(conn net.Conn) { answersPing(tls.Server(conn, r.www.TLSConfig())) })
			found := r.expect(hurried(talking(test.url, test.send, test.contains)), test.want)
			r.mentions(found, test.says)
			if strings.Contains(details(found), "hunter2") {
				t.Errorf("what was sent is quoted: %s", details(found))
			}
		})
	}
}
