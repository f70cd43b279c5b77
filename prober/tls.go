package prober

import (
	"crypto/tls"
	"net/netip"

	"ajar/fleet"
)

func testTLS(a *attempt) *problem {
	if p := a.connect(); p != nil {
		return p
	}
	_, p := a.secure(a.addrPort(), a.tlsConfig(a.name))
	return p
}

// classicalCurves leave out the post-quantum key share, which would cost a fifth of the handshake.
var classicalCurves = []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384, tls.CurveP521}

// browserCiphers adds the RSA key exchange, which browsers still accept, to Go's own choice.
var browserCiphers = func() []uint16 {
	ids := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		ids = append(ids, suite.ID)
	}
	return ids
}()

func (a *attempt) tlsConfig(name string) *tls.Config {
	config := &tls.Config{
		ServerName: name,
		// The handshake still proves the server's key. The chain is checked by handshake's
		// caller before anything is sent, so that a bad certificate is seen too.
		InsecureSkipVerify:     true,
		SessionTicketsDisabled: true,
		CurvePreferences:       classicalCurves,
	}
	if a.thorough {
		config.CurvePreferences, config.CipherSuites, config.Renegotiation = nil, browserCiphers, tls.RenegotiateOnceAsClient
	}
	return config
}

// secure makes a full handshake, and insists on a good certificate.
func (a *attempt) secure(peer netip.AddrPort, config *tls.Config) (*tls.Conn, *problem) {
	conn, distrust, p := a.handshake(peer, config)
	if p == nil && distrust != "" {
		return nil, closed(fleet.StageTLS, "%s: %s", peer, distrust)
	}
	return conn, p
}

// handshake starts TLS on the attempt's connection, and says why clients would distrust the certificate.
func (a *attempt) handshake(peer netip.AddrPort, config *tls.Config) (conn *tls.Conn, distrust string, p *problem) {
	defer a.lap(&a.timing.TLS)
	conn = tls.Client(a.conn, config)
	if err := conn.Handshake(); err != nil {
		return nil, "", broken(fleet.StageTLS, peer, "finish the TLS handshake", err)
	}
	certificate, err := a.round.verifier.Verify(conn.ConnectionState().PeerCertificates, config.ServerName, a.round.options.Now())
	// What a redirect leads to is somebody else's to renew.
	if config.ServerName == a.name && a.certificate == nil {
		a.certificate = &certificate
	}
	if err != nil {
		distrust = err.Error()
	}
	return conn, distrust, nil
}
