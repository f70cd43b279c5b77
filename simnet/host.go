package simnet

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// Host is a machine with an address of each family. Ports with no server refuse connections.
type Host struct {
	Name       string
	IPv4, IPv6 netip.Addr

	net         *Net
	provider    *Provider
	services    map[socket]*service
	certificate atomic.Pointer[tls.Certificate]
}

type socket struct {
	network string
	port    uint16
}

// Ranges hold the addresses that AddHost gives out. They are for documentation and belong
// to nobody, so a prober needs them as its AllowNet to test a tenant's doors.
var Ranges = []netip.Prefix{
	netip.MustParsePrefix("203.0.113.0/24"),
	netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("192.0.2.0/24"),
	netip.MustParsePrefix("2001:db8::/32"),
}

// AddHost adds a machine with the next free addresses. There is room for 750.
func (n *Net) AddHost(name string) *Host {
	const perBlock = 250
	n.mu.Lock()
	defer n.mu.Unlock()
	index := len(n.named)
	block := Ranges[:3][index/perBlock].Addr().As4()
	last := byte(index%perBlock + 1)
	return n.place(name, netip.AddrFrom4([4]byte{block[0], block[1], block[2], last}),
		netip.AddrFrom16([16]byte{0x20, 0x01, 0x0d, 0xb8, 14: byte(index / perBlock), 15: last}))
}

// AddHostAt adds a machine with chosen addresses, such as private ones.
func (n *Net) AddHostAt(name string, ipv4, ipv6 netip.Addr) *Host {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.place(name, ipv4, ipv6)
}

func (n *Net) place(name string, ipv4, ipv6 netip.Addr) *Host {
	if n.named[name] != nil {
		panic("simnet: there is already a host called " + name)
	}
	h := &Host{Name: name, IPv4: ipv4, IPv6: ipv6, net: n, services: map[socket]*service{}}
	n.hosts[ipv4] = h
	n.hosts[ipv6] = h
	n.named[name] = h
	return h
}

// Host returns the machine with that name, or nil.
func (n *Net) Host(name string) *Host {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.named[name]
}

// Records returns the A and AAAA records that point a name at the host.
func (h *Host) Records(name string) []string {
	return []string{name + " A " + h.IPv4.String(), name + " AAAA " + h.IPv6.String()}
}

// SetCertificate changes what the host's servers present to new connections.
func (h *Host) SetCertificate(c *tls.Certificate) { h.certificate.Store(c) }

// TLSConfig returns a server configuration that presents the host's current certificate.
func (h *Host) TLSConfig() *tls.Config {
	current := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return h.certificate.Load(), nil }
	return &tls.Config{GetCertificate: current}
}

// ServeWeb answers HTTP on port 80 and HTTPS on port 443.
func (h *Host) ServeWeb(handler http.Handler) {
	h.ServeHTTP(80, &http.Server{Handler: handler})
	h.ServeHTTP(443, &http.Server{Handler: handler, TLSConfig: h.TLSConfig()})
}

// ServeHTTP runs a web server on a port, with TLS if the server has a TLSConfig.
func (h *Host) ServeHTTP(port uint16, server *http.Server) {
	// Probers hang up as soon as they know enough, which is not worth logging.
	server.ErrorLog = log.New(io.Discard, "", 0)
	h.serveTCP(port, func(l net.Listener) {
		defer server.Close()
		if server.TLSConfig != nil {
			_ = server.ServeTLS(l, "", "")
		} else {
			_ = server.Serve(l)
		}
	})
}

// Serve hands each connection to a port to handle, and closes it afterwards.
func (h *Host) Serve(port uint16, handle func(net.Conn)) {
	h.serveTCP(port, func(l net.Listener) {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				_ = conn.SetDeadline(time.Now().Add(sessionTimeout))
				handle(conn)
			}()
		}
	})
}

func (h *Host) serveTCP(port uint16, run func(net.Listener)) {
	h.install(socket{network: "tcp", port: port}, func() (string, error) {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		go run(l)
		return l.Addr().String(), h.net.closeLater(l)
	})
}

func (h *Host) install(at socket, start func() (string, error)) {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	h.services[at] = &service{start: start}
}

// sessionTimeout frees the handler of a client that never hangs up.
const sessionTimeout = time.Minute

// service is a server that starts listening when it is first needed.
type service struct {
	start func() (address string, err error)

	mu        sync.Mutex
	listening string
}

func (s *service) address() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listening == "" {
		address, err := s.start()
		if err != nil {
			return "", err
		}
		s.listening = address
	}
	return s.listening, nil
}

func (n *Net) listenUDP(run func(net.PacketConn)) func() (string, error) {
	return func() (string, error) {
		conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return "", err
		}
		// One socket stands in for a whole anycast network, and must take a round's burst.
		_ = conn.SetReadBuffer(4 << 20)
		go run(conn)
		return conn.LocalAddr().String(), n.closeLater(conn)
	}
}

func (n *Net) closeLater(c io.Closer) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		_ = c.Close()
		return net.ErrClosed
	}
	n.closers = append(n.closers, c.Close)
	return nil
}
