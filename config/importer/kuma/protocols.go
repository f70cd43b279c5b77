package kuma

import (
	"cmp"
	"errors"
	"time"

	"ajar/config"
	"ajar/config/importer"
)

const usualPacketSize = 56

func (c *check) dial(scheme string, port number) {
	c.target.URL = config.TargetURL(scheme + "://" + importer.HostPort(c.Hostname, port.String()))
}

func (c *check) ping() error {
	// No link that carries IPv6 drops a smaller packet for its size.
	const fitsAnyLink = 1232
	if c.PacketSize > fitsAnyLink {
		return errors.New("it tests whether large packets get through, and Ajar's pings are small")
	}
	c.timeout = min(c.timeout, c.ownTimeout())
	c.target.URL = config.TargetURL("icmp://" + importer.HostPort(c.Hostname, ""))
	return nil
}

const (
	smtpGreeting = "expect ^220( |$)\nsend EHLO [127.0.0.1]\nexpect ^250( |$)\n"
	smtpUpgrade  = smtpGreeting + "send STARTTLS\nexpect ^220\nstarttls\n"
	imapUpgrade  = "expect ^\\* OK\nsend a STARTTLS\nexpect ^a OK\nstarttls\n"
)

// upgrades has the ports at which Kuma's guess at the protocol can be foreseen.
var upgrades = map[number]config.Secret{25: smtpUpgrade, 587: smtpUpgrade, 2525: smtpUpgrade, 143: imapUpgrade}

func (c *check) port() error {
	c.dial("tcp", c.Port)
	switch {
	case c.ExpectedTLSAlert != "" && c.ExpectedTLSAlert != "none":
		return errors.New("it expects the TLS handshake to be refused, which Ajar cannot")
	case bool(c.ExpiryNotification) && c.SMTPSecurity == "secure":
		c.dial("tls", c.Port)
	case bool(c.ExpiryNotification) && c.SMTPSecurity == "starttls":
		c.target.Script = upgrades[c.Port]
		if c.target.Script == "" {
			return errors.New("it starts TLS in a protocol that its port does not tell; write that as a `script`")
		}
	default:
		c.timeout = 5 * time.Second
	}
	return nil
}

func (c *check) smtp() error {
	c.timeout = min(30*time.Second, config.LongestTimeout(c.interval()))
	port := cmp.Or(c.Port, 25)
	switch c.SMTPSecurity {
	case "secure":
		c.dial("tls", port)
		c.target.Script = smtpGreeting + "send QUIT\n"
	case "nostarttls":
		c.dial("tcp", port)
		c.target.Script = smtpGreeting + "send QUIT\n"
	case "starttls":
		c.dial("smtp", port)
		importer.Require(&c.target, "tls.trusted")
	default:
		c.dial("smtp", port)
		importer.Require(&c.target, "!has(tls.version) || tls.trusted")
	}
	return nil
}
