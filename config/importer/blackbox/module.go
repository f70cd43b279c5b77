package blackbox

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"ajar/config"
	"ajar/config/importer"
)

// check is a probe on its way to being a fleet with one target.
type check struct {
	// Setting has the options of the module's prober.
	importer.Setting
	probe     probe
	converter *converter
	spec      *config.Spec
	target    config.TargetSpec
	// host is the name or the address that is dialled.
	host string
}

var probers = map[string]func(*check) error{
	"http":      (*check).convertHTTP,
	"tcp":       (*check).convertTCP,
	"icmp":      (*check).convertICMP,
	"dns":       (*check).convertDNS,
	"grpc":      (*check).convertGRPC,
	"websocket": (*check).convertWebSocket,
}

// timeoutOffset is what the exporter takes off Prometheus's timeout, unless a flag says otherwise.
const timeoutOffset = 500 * time.Millisecond

func (c *converter) convertProbe(p probe, spec *config.Spec) error {
	module, err := c.module(p.module)
	if err != nil {
		return err
	}
	prober := module.Get("prober").Value()
	convert := probers[prober]
	if convert == nil {
		return fmt.Errorf("there is no probe in Ajar for `prober: %.20s`", prober)
	}
	k := &check{Setting: module.Get(prober), probe: p, converter: c, spec: spec}
	if err := checkDemands(k.Setting, prober); err != nil {
		return err
	}
	if err := convert(k); err != nil {
		return err
	}
	if err := k.convertNetwork(); err != nil {
		return err
	}
	spec.Targets = []config.TargetSpec{k.target}
	return p.convertTiming(module.Get("timeout"), spec)
}

// convertTiming takes the module's timeout, unless Prometheus gives up sooner.
func (p probe) convertTiming(moduleTimeout setting, spec *config.Spec) error {
	own, err := time.ParseDuration(cmp.Or(moduleTimeout.Value(), "0"))
	if err != nil {
		return errors.New("its module's `timeout` is no length of time, such as 5s")
	}
	timeout := p.timeout - timeoutOffset
	if own > 0 && (own < timeout || timeout <= 0) {
		timeout = own
	}
	p.at.SetTiming(spec, p.interval, timeout)
	return nil
}

func (c *converter) module(name string) (setting, error) {
	found := c.modules[name]
	if len(found) == 0 {
		return setting{}, fmt.Errorf("no file has the module `%.100s`; it may be another exporter's", name)
	}
	if slices.ContainsFunc(found, func(other setting) bool { return !isSame(other.Tree, found[0].Tree) }) {
		return setting{}, fmt.Errorf("the files differ on the module `%.100s`; give only the one that is in use", name)
	}
	return found[0], nil
}

func isSame(a, b config.Tree) bool {
	sameKey := func(a, b config.Named[config.Tree]) bool { return a.Name == b.Name && isSame(a.Value, b.Value) }
	return a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, isSame) && slices.EqualFunc(a.Keys, b.Keys, sameKey)
}

func (c *check) require(rule string) { importer.Require(&c.target, rule) }

// setAddress takes plain text.
func (c *check) setAddress(scheme, host, port, rest string) {
	c.host = host
	c.target.URL = config.TargetURL(importer.Literal(scheme + "://" + importer.HostPort(host, port) + rest))
}

func (c *check) convertNetwork() error {
	if source := c.Get("source_ip_address").Value(); source != "" && source != "0.0.0.0" && source != "::" {
		return errors.New("it leaves from one `source_ip_address`; start a region with --source-address, " +
			"take that key out, and convert it again")
	}
	prefersFour := c.Get("preferred_ip_protocol").Value() == "ip4"
	fallsBack := c.Get("ip_protocol_fallback").Flag(true)
	_, notAddress := netip.ParseAddr(c.host)
	switch {
	case c.target.Proxy != "", fallsBack && (notAddress == nil || !prefersFour):
	case !prefersFour:
		c.spec.IP = []config.Family{6}
	default:
		c.spec.IP = []config.Family{4}
		if fallsBack {
			c.Get("preferred_ip_protocol").Remark("`preferred_ip_protocol: ip4` became `ip: 4`; " +
				"remove that to probe IPv6 too, or if a name has no IPv4 address")
		}
	}
	return nil
}
