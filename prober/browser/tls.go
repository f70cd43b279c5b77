package browser

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/tls"
	"crypto/x509"
	"slices"
)

// Curves are the key exchanges that browsers offer. The first makes a hello too long for one packet.
var Curves = []tls.CurveID{tls.X25519MLKEM768, tls.X25519, tls.CurveP256, tls.CurveP384}

// The TLS 1.2 ciphers that browsers offer. HTTP/2 may use only the strong ones (RFC 9113 §9.2.2).
var (
	strongCiphers = []uint16{
		tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
		tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, tls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256,
	}
	cbcCiphers = []uint16{tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA, tls.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA}
	rsaCiphers = []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	// Ciphers are all of them.
	Ciphers = slices.Concat(strongCiphers, cbcCiphers, rsaCiphers)
)

// HTTP2 is the protocol's name in a TLS hello.
const HTTP2 = "h2"

// HandshakeProblem says why browsers would refuse a handshake that Go has finished, or is "".
func HandshakeProblem(state *tls.ConnectionState) string {
	leaf := state.PeerCertificates[0]
	usage := x509.KeyUsageDigitalSignature
	if slices.Contains(rsaCiphers, state.CipherSuite) {
		usage = x509.KeyUsageKeyEncipherment
	}
	_, isEd25519 := leaf.PublicKey.(ed25519.PublicKey)
	curved, isECDSA := leaf.PublicKey.(*ecdsa.PublicKey)
	weakCipher := state.Version < tls.VersionTLS13 && !slices.Contains(strongCiphers, state.CipherSuite)
	switch {
	case isEd25519:
		return "browsers do not accept the certificate's Ed25519 key"
	case isECDSA && curved.Curve == elliptic.P521():
		return "browsers do not accept the certificate's P-521 key"
	case leaf.KeyUsage != 0 && leaf.KeyUsage&usage == 0:
		return "the certificate's key usage does not allow this handshake, so browsers refuse it"
	case state.NegotiatedProtocol == HTTP2 && weakCipher:
		return "browsers refuse HTTP/2 with the cipher " + tls.CipherSuiteName(state.CipherSuite)
	}
	return ""
}
