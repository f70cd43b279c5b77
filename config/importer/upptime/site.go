package upptime

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
)

// check is a site on its way to being a target.
type check struct {
	setting
	spec    *config.Spec
	target  config.TargetSpec
	timeout time.Duration
	// mistake is the first setting that could not be read.
	mistake error
	// needsNonce means that the request is to differ in each round.
	needsNonce bool
}

func (c *check) convert(interval time.Duration) error {
	for _, key := range []string{"slug", "icon", "assignees", "tags", "verbose", "maxRetries", "connectTimeout"} {
		c.Get(key).Cover()
	}
	if !c.Get("url").Given() {
		return errors.New("it has no `url`")
	}
	c.timeout = time.Duration(cmp.Or(c.number("requestTimeout", 0), 60)) * time.Second
	if err := c.convertKind(); err != nil {
		return err
	}
	if c.needsNonce {
		// It is within the range of Upptime's random numbers, and will do for its strings too.
		c.SupplyNonce(&c.target, "(int(now) * 1000 + now.getMilliseconds()) % 1000000")
	}
	c.spec.Targets = []config.TargetSpec{c.target}
	c.SetTiming(c.spec, interval, c.timeout)
	slow := time.Duration(c.number("maxResponseTime", 0)) * time.Millisecond
	if slow > 0 && slow < min(c.timeout, config.LongestTimeout(interval)) {
		c.spec.SlowAfter = config.Duration(config.FormatDuration(slow))
	}
	return c.mistake
}

func (c *check) convertKind() error {
	if c.isGlobalping() {
		c.Get("location").Cover()
		c.Differs("it is checked from your own regions, and not through Globalping; `regions` chooses among them")
		c.setFamily()
	}
	switch kind := c.Get("check").Value(); {
	case kind == "tcp-ping" && c.isGlobalping():
		c.target.URL = config.TargetURL("icmp://" + importer.HostPort(c.host(), ""))
	case kind == "tcp-ping":
		c.timeout = 5 * time.Second
		c.target.URL = config.TargetURL("tcp://" + importer.HostPort(c.host(), cmp.Or(c.text("port"), "80")))
		c.setFamily()
	case kind == "ssl":
		c.certificate()
	case kind == "ws":
		// Upptime sends it, and then waits for no answer.
		c.Get("body").Cover()
		c.target.URL = config.TargetURL(webSocketSchemes.ReplaceAllString(c.url(), "ws$1://"))
	default:
		return c.web()
	}
	return nil
}

var webSocketSchemes = regexp.MustCompile(`^(?i:http)(s?)://`)

func (c *check) isGlobalping() bool { return c.Get("type").Value() == "globalping" }

func (c *check) url() string { return importer.BrowserURL(c.text("url")) }

// host also takes a URL, as Globalping does.
func (c *check) host() string {
	host := c.url()
	if _, rest, hasScheme := strings.Cut(host, "://"); hasScheme {
		host = rest
		if !c.isGlobalping() {
			c.Remark("its `url` had to be a bare name, so it never passed in Upptime; here that name is checked")
		}
	}
	host, _, _ = strings.Cut(host, "/")
	return host
}

// setFamily is for the checks in which Upptime looks up only one.
func (c *check) setFamily() {
	c.spec.IP = []config.Family{4}
	if c.Get("ipv6").Flag(false) {
		c.spec.IP = []config.Family{6}
	}
	if _, err := netip.ParseAddr(c.host()); err == nil {
		c.spec.IP = nil
	}
}

// certificate passes with any answer and any issuer, if there is a week left.
func (c *check) certificate() {
	c.target.URL = config.TargetURL("https://" + importer.HostPort(c.host(), c.text("port")) + "/")
	c.target.Insecure = true
	importer.AcceptStatuses(&c.target, importer.StatusRange(200, 599), false)
	importer.Require(&c.target, `tls.expires - now >= duration("168h")`)
}

// secret has capitals only, since GitHub makes them of any secret's name.
var secret = regexp.MustCompile(`\$[A-Z_][A-Z0-9_]*\b`)

func (c *check) text(key string) string { return c.expand(c.Get(key)) }

// expand writes each of the repository's secrets as a variable.
func (c *check) expand(s setting) string {
	return secret.ReplaceAllStringFunc(s.Value(), func(name string) string {
		if name == "$DYNAMIC_RANDOM_NUMBER" || name == "$DYNAMIC_ALPHANUMERIC_STRING" {
			c.needsNonce = true
			return importer.Nonce
		}
		return "${" + name[1:] + "}"
	})
}

func (c *check) number(key string, standard int) int { return c.numberIn(c.Get(key), standard) }

func (c *check) numberIn(s setting, standard int) int {
	if !s.Given() {
		return standard
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(s.Value()), 64)
	if err != nil || !(number >= 0 && number < 1e9) {
		c.mistake = cmp.Or(c.mistake, fmt.Errorf("`%s` is not a plain number", s.Field()))
		return standard
	}
	return int(number)
}
