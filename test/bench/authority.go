package main

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"time"
)

type keyKind string

// The chains are those of Let's Encrypt: P-256 under P-384 twice, or RSA-2048 twice under RSA-4096.
const ecdsaKeys, rsaKeys keyKind = "ECDSA", "RSA"

// authority issues certificates of a public one's size. Its leaves share a key, since no client can tell.
type authority struct {
	*run
	root, issuer       *x509.Certificate
	issuerKey, leafKey crypto.Signer
}

func (r *run) newAuthority(kind keyKind) *authority {
	key := func(curve elliptic.Curve, bits int) (key crypto.Signer) {
		var err error
		if kind == rsaKeys {
			key, err = rsa.GenerateKey(rand.Reader, bits)
		} else {
			key, err = ecdsa.GenerateKey(curve, rand.Reader)
		}
		r.check(err)
		return key
	}
	rootKey := key(elliptic.P384(), 4096)
	a := &authority{run: r, issuerKey: key(elliptic.P384(), 2048), leafKey: key(elliptic.P256(), 2048)}
	root := template("Bench Root")
	issuer := template("Bench Issuer")
	root.IsCA = true
	root.KeyUsage = x509.KeyUsageCertSign
	issuer.IsCA = true
	issuer.KeyUsage = x509.KeyUsageCertSign
	a.root = a.sign(root, rootKey, root, rootKey)
	a.issuer = a.sign(issuer, a.issuerKey, a.root, rootKey)
	return a
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().AddDate(0, 0, -30),
		NotAfter:              time.Now().AddDate(0, 0, 60),
		BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IssuingCertificateURL: []string{"http://issuer.authority.test/"},
		CRLDistributionPoints: []string{"http://revoked.authority.test/1.crl"},
	}
}

func (a *authority) sign(template *x509.Certificate, key crypto.Signer, parent *x509.Certificate,
	parentKey crypto.Signer) *x509.Certificate {
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), parentKey)
	a.check(err)
	signed, err := x509.ParseCertificate(der)
	a.check(err)
	return signed
}

func (a *authority) issue(name string) *tls.Certificate {
	transparency := pkix.Extension{
		Id:    asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 11129, 2, 4, 2},
		Value: make([]byte, 245),
	}
	leaf := template(name)
	leaf.DNSNames = []string{name}
	leaf.ExtraExtensions = []pkix.Extension{transparency}
	return &tls.Certificate{
		Certificate: [][]byte{a.sign(leaf, a.leafKey, a.issuer, a.issuerKey).Raw, a.issuer.Raw},
		PrivateKey:  a.leafKey,
	}
}
