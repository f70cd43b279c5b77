package gatus

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
)

// check is an endpoint on its way to being a target.
type check struct {
	importer.Setting
	spec   *config.Spec
	target config.TargetSpec
	group  string
	// context is nil outside a suite.
	context *suiteContext
	// protocol is HTTP for HTTPS too.
	protocol fleet.Protocol
	record   string
	isSSH    bool
	// statuses are those that every condition so far allows.
	statuses []int
	// slowest is the longest [RESPONSE_TIME] that passes, or 0 if any does.
	slowest time.Duration
}

// These are Gatus's defaults. A DNS query has its own timeout, which no setting changes.
const (
	usualInterval = time.Minute
	usualTimeout  = 10 * time.Second
	dnsTimeout    = 2 * time.Second
)

func convertEndpoint(endpoint setting, spec *config.Spec) error {
	c := &check{Setting: endpoint, spec: spec, group: endpoint.Get("group").Value()}
	if err := c.convert(); err != nil {
		return err
	}
	spec.Targets = []config.TargetSpec{c.target}
	timeout, err := c.timeout()
	if err != nil {
		return err
	}
	err = convertTiming(c.Get("interval"), usualInterval, c.fitted(timeout), spec)
	if written := c.Get("client").Get("timeout").Value(); importer.HasVariable(written) && c.protocol != fleet.DNS {
		spec.Timeout = config.Duration(written)
	}
	return err
}

func (c *check) convert() error {
	c.Get("ui").Cover()
	c.statuses = importer.StatusRange(200, 599)
	for _, step := range []func() error{c.convertAddress, c.convertClient, c.convertRequest, c.convertConditions} {
		if err := step(); err != nil {
			return err
		}
	}
	if c.protocol == fleet.HTTP {
		importer.AcceptStatuses(&c.target, c.statuses, !c.Get("client").Get("ignore-redirect").Flag(false))
	}
	return nil
}

func (c *check) require(rule string) { importer.Require(&c.target, rule) }

func (c *check) timeout() (time.Duration, error) {
	if c.protocol == fleet.DNS {
		return dnsTimeout, nil
	}
	return length(c.Get("client").Get("timeout"), usualTimeout)
}

// fitted cuts a timeout to what a round has room for, if so slow an answer would fail a condition anyway.
func (c *check) fitted(timeout time.Duration) time.Duration {
	interval, _ := length(c.Get("interval"), usualInterval) // convertTiming reports a mistake
	room := config.LongestTimeout(interval)
	if 0 < c.slowest && c.slowest <= room && !c.reads("[BODY]") {
		return min(timeout, room)
	}
	return timeout
}

func convertTiming(interval setting, standard, timeout time.Duration, spec *config.Spec) error {
	every, err := length(interval, standard)
	if err != nil {
		return err
	}
	interval.SetTiming(spec, every, timeout)
	if importer.HasVariable(interval.Value()) {
		spec.Interval = config.Duration(interval.Value())
	}
	return nil
}

// length reads a duration. It is the standard one if that is all that can be known.
func length(s setting, standard time.Duration) (time.Duration, error) {
	text := s.Value()
	if text == "" || importer.HasVariable(text) {
		return standard, nil
	}
	length, err := time.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("`%s` is no length of time that Gatus would take, such as 30s", s.Field())
	}
	return cmp.Or(length, standard), nil
}

func (c *check) convertRequest() error {
	if c.protocol == fleet.HTTP || c.isWebSocket() {
		c.convertHeaders()
	}
	switch {
	case c.protocol == fleet.HTTP:
		c.convertBody()
	case c.isWebSocket():
		c.convertMessage()
	case c.takes("send") && !c.isSSH:
		c.target.Send = config.Secret(c.bodyText())
	}
	return c.context.fault()
}

func (c *check) convertHeaders() {
	c.target.Headers = map[string]string{}
	for _, header := range c.Get("headers").Keys {
		value := c.context.fill(c.Get("headers").Get(header.Name).Value())
		importer.SetHeader(c.target.Headers, importer.Unmark(header.Name), value)
	}
}

func (c *check) convertBody() {
	t := &c.target
	if method := c.Get("method").Value(); method != http.MethodGet {
		t.Method = method
	}
	text := c.bodyText()
	if c.Get("graphql").Flag(false) {
		query, _ := json.Marshal(map[string]string{"query": text}) // it has only text
		text = string(query)
		t.Headers["Content-Type"] = cmp.Or(t.Headers["Content-Type"], "application/json")
	}
	t.Body = config.Secret(text)
}

func (c *check) convertMessage() {
	t := &c.target
	t.Headers["Origin"] = cmp.Or(t.Headers["Origin"], "http://localhost/")
	t.Send = config.Secret(c.bodyText())
	if t.Send == "" {
		t.Send = " "
		c.Get("url").Differs("where Gatus sent an empty message and awaited an answer, Ajar sends a space")
	}
}

var randomString = regexp.MustCompile(`\[RANDOM_STRING_(\d+)\]`)

func (c *check) bodyText() string {
	body := c.Get("body")
	placeholders := strings.NewReplacer(
		"[ENDPOINT_NAME]", c.Get("name").Value(),
		"[ENDPOINT_GROUP]", c.group,
		"[ENDPOINT_URL]", string(c.target.URL))
	text := placeholders.Replace(c.context.fill(body.Value()))
	if c.protocol != fleet.HTTP && strings.Contains(text, "[LOCAL_ADDRESS]") {
		body.Differs("[LOCAL_ADDRESS] is sent as 0.0.0.0:0")
		text = strings.ReplaceAll(text, "[LOCAL_ADDRESS]", "0.0.0.0:0")
	}
	// Gatus's own limit is for each string, but a file of many must not make a body of any size.
	left := 8192
	return randomString.ReplaceAllStringFunc(text, func(placeholder string) string {
		body.Differs("[RANDOM_STRING_N] is the same text in every round")
		size, _ := strconv.Atoi(randomString.FindStringSubmatch(placeholder)[1]) // too large gives the largest
		size = min(size, left)
		left -= size
		digest := sha256.Sum256([]byte(c.group + c.Get("name").Value()))
		return strings.Repeat(hex.EncodeToString(digest[:]), size/(2*len(digest))+1)[:size]
	})
}
