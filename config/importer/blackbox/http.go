package blackbox

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
)

var errNotURL = errors.New("its target is not a URL")

func (c *check) convertHTTP() error {
	target := c.probe.target
	if lower := strings.ToLower(target); !strings.HasPrefix(lower, "http://") && !strings.HasPrefix(lower, "https://") {
		target = "http://" + target
	}
	u, err := url.Parse(target)
	if err != nil {
		return errNotURL
	}
	if c.Get("enable_http3").Flag(false) {
		u.Scheme = "h3"
	}
	c.target.Headers = map[string]string{}
	headers := c.Get("headers")
	for _, header := range headers.Keys {
		c.setHeader(header.Name, headers.Get(header.Name).Value())
	}
	if c.probe.hostname != "" {
		c.setHeader("Host", importer.Literal(c.probe.hostname))
	}
	if err := c.convertClient(c.Setting, u, c.target.Headers["Host"]); err != nil {
		return err
	}
	for _, step := range []func() error{c.convertRequest, c.convertStatuses, c.convertBodyRules} {
		if err := step(); err != nil {
			return err
		}
	}
	c.convertHeaderRules()
	if c.Get("fail_if_ssl").Flag(false) {
		c.require("!has(tls.version)")
	}
	if c.Get("fail_if_not_ssl").Flag(false) {
		c.require("has(tls.version)")
	}
	return c.convertVersions(u.Scheme)
}

func (c *check) setHeader(name, value string) { importer.SetHeader(c.target.Headers, name, value) }

func (c *check) convertRequest() error {
	if method := c.Get("method").Value(); method != http.MethodGet {
		c.target.Method = method
	}
	c.target.Body = config.Secret(c.Get("body").Value())
	path := c.Get("body_file").Value()
	if path == "" {
		return nil
	}
	found := c.converter.in.Find(c.converter.modulesFile, path)
	if len(found) != 1 {
		return errors.New("its `body_file` was not found; give that file too")
	}
	body, err := found[0].Read()
	if err == nil && !utf8.Valid(body) {
		err = errors.New("its `body_file` is not text")
	}
	c.target.Body = config.Secret(importer.Literal(string(body)))
	return err
}

func (c *check) convertStatuses() error {
	var codes []int
	for _, item := range c.Get("valid_status_codes").List() {
		code, err := strconv.Atoi(item.Value())
		if err != nil {
			return errors.New("one of its `valid_status_codes` is not a number")
		}
		codes = append(codes, code)
	}
	if codes == nil {
		codes = importer.StatusRange(200, 299)
	}
	follows := c.Get("follow_redirects").Flag(true)
	importer.AcceptStatuses(&c.target, codes, !c.Get("no_follow_redirects").Flag(!follows))
	return nil
}

// protocolNames are Ajar's for the versions that the exporter can see.
var protocolNames = map[string]string{
	"HTTP/1.0": "HTTP/1.0", "HTTP/1.1": "HTTP/1.1", "HTTP/2.0": "HTTP/2", "HTTP/3.0": "HTTP/3",
}

func (c *check) convertVersions(scheme string) error {
	offersTwo := c.Get("enable_http2").Flag(true) || scheme == "h3"
	if !offersTwo {
		c.Get("enable_http2").Differs("Ajar speaks HTTP/2 to a server that offers it")
	}
	versions := c.Get("valid_http_versions")
	var allowed []string
	for _, version := range versions.List() {
		name, known := protocolNames[version.Value()]
		if known {
			allowed = fleet.AppendNew(allowed, importer.Quote(name))
		} else {
			version.Remark("`%.20s` fits no answer, here or in the exporter, where HTTP/2 is `HTTP/2.0`", version.Text)
		}
		if name == "HTTP/1.1" && !offersTwo {
			allowed = fleet.AppendNew(allowed, `"HTTP/2"`)
		}
	}
	if allowed != nil {
		c.require(importer.OneOf("protocol", allowed))
	} else if versions.Given() {
		return errors.New("no answer can have one of its `valid_http_versions`")
	}
	return nil
}
