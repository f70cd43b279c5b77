package gatus

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
)

// sameSchemes mean to Ajar what they mean to Gatus.
var sameSchemes = []fleet.Protocol{fleet.TCP, fleet.TLS, fleet.UDP, fleet.WS, fleet.WSS, fleet.GRPC, fleet.GRPCS}

func (c *check) convertAddress() error {
	url := c.context.fill(strings.TrimSpace(c.Get("url").Value()))
	c.target.URL = config.TargetURL(strings.ReplaceAll(url, " ", "%20"))
	switch scheme, rest, found := strings.Cut(url, "://"); {
	case c.Get("dns").Given():
		c.convertQuestion(url)
	case strings.HasPrefix(scheme, "${"):
		c.protocol = fleet.HTTP
		c.Get("url").Remark("the `url` starts with a variable, which is taken to hold an http or https URL")
	case !found:
		return errors.New("it has no `url` that starts with a protocol")
	default:
		return c.convertScheme(scheme, rest)
	}
	return nil
}

func (c *check) convertScheme(scheme, rest string) error {
	c.protocol = fleet.Protocol(scheme)
	switch {
	case c.protocol == fleet.HTTP || c.protocol == fleet.HTTPS:
		c.protocol = fleet.HTTP
	case c.protocol == fleet.UDP && c.Get("body").Value() == "":
		return errors.New("with no `body` it passes whether or not anything is there; a udp:// target needs `send`")
	case c.protocol == fleet.ICMP:
		c.target.URL = config.TargetURL("icmp://" + bracketed(rest))
	case scheme == "starttls":
		c.convertStartTLS(rest)
	case scheme == "ssh":
		return c.convertSSH(rest)
	case !slices.Contains(sameSchemes, c.protocol):
		return fmt.Errorf("there is no probe for %.12s://; a tcp:// or tls:// target can watch a port", scheme)
	}
	return nil
}

// convertStartTLS demands what a sender of mail, and so an smtp:// target, would do without.
func (c *check) convertStartTLS(address string) {
	c.protocol = fleet.SMTP
	c.target.URL = config.TargetURL("smtp://" + address)
	c.require(`tls.version >= "1.2"`)
	if !c.Get("client").Get("insecure").Flag(false) {
		c.require("tls.trusted")
	}
}

func (c *check) convertSSH(address string) error {
	for _, key := range []string{"username", "password", "private-key"} {
		if c.Get("ssh").Get(key).Given() {
			return errors.New("it runs a command over SSH; have that command check in with a timer instead")
		}
	}
	c.Get("ssh").Cover()
	if _, _, err := net.SplitHostPort(address); err != nil {
		address += ":22"
	}
	c.protocol = fleet.TCP
	c.isSSH = true
	c.target.URL = config.TargetURL("tcp://" + address)
	c.target.Contains = "SSH-"
	c.require(`elapsed <= duration("1s")`) // Gatus waits no longer for a banner
	return nil
}

func (c *check) convertQuestion(server string) {
	c.protocol = fleet.DNS
	c.record = c.Get("dns").Get("query-type").Value()
	c.target.URL = importer.DNSTarget(bracketed(server), c.Get("dns").Get("query-name").Value(), c.record)
}

// bracketed writes an IPv6 address as a URL must.
func bracketed(host string) string {
	if addr, err := netip.ParseAddr(host); err == nil && addr.Is6() {
		return "[" + host + "]"
	}
	return host
}

func (c *check) takes(option string) bool { return slices.Contains(c.protocol.Info().Options, option) }

func (c *check) isWebSocket() bool { return c.protocol == fleet.WS || c.protocol == fleet.WSS }

func (c *check) isGRPC() bool { return c.protocol == fleet.GRPC || c.protocol == fleet.GRPCS }
