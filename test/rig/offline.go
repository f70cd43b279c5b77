package rig

import (
	"net"

	"github.com/miekg/dns"
)

// offline is the environment that keeps the binary from asking the Internet. A machine's own Env wins.
var offline []string

// goOffline switches off registry lookups, and starts a resolver that knows no name.
func goOffline() (stop func()) {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	server := &dns.Server{PacketConn: socket, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, question *dns.Msg) {
		answer := new(dns.Msg).SetRcode(question, dns.RcodeNameError)
		answer.RecursionAvailable = true
		_ = w.WriteMsg(answer)
	})}
	go server.ActivateAndServe() //nolint:errcheck // it ends only when closed
	offline = []string{"AJAR_RDAP_BOOTSTRAP=", "AJAR_RESOLVER=" + socket.LocalAddr().String()}
	return func() { socket.Close() }
}
