package kuma

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"ajar/config"
	"ajar/config/importer"
	"ajar/internal/xslices"
)

// accept prefers what Kuma does, since a server may choose its answer by that.
const accept = "text/html,application/xml;q=0.9,*/*;q=0.8"

func (c *check) web() error {
	c.timeout = c.ownTimeout()
	if err := c.setURL(c.URL); err != nil {
		return err
	}
	c.target.Headers = config.Headers{"Accept": accept}
	if method := strings.ToUpper(c.Method); method != http.MethodGet {
		c.target.Method = method
	}
	c.spec.IP = map[string][]config.Family{"ipv4": {4}, "ipv6": {6}}[c.IPFamily]
	return cmp.Or(c.setBody(), c.setCredentials(), c.setHeaders(), c.setStatuses(), c.setProxy())
}

func (c *check) setURL(text string) error {
	text = importer.BrowserURL(text)
	if scheme, _, _ := strings.Cut(strings.ToLower(text), "://"); scheme != "http" && scheme != "https" {
		return errors.New("its URL starts with neither http:// nor https://")
	}
	c.target.URL = config.TargetURL(text)
	c.target.Insecure = bool(c.IgnoreTLS)
	return nil
}

func (c *check) setBody() error {
	if strings.TrimSpace(c.Body) == "" {
		return nil
	}
	c.target.Body = config.Secret(c.Body)
	switch c.HTTPBodyEncoding {
	case "form":
		c.target.Headers["Content-Type"] = "application/x-www-form-urlencoded"
	case "xml":
		c.target.Headers["Content-Type"] = "text/xml; charset=utf-8"
	default:
		c.target.Headers["Content-Type"] = "application/json"
		if !json.Valid([]byte(c.Body)) {
			return errors.New("its body is not JSON, so it never passed in Kuma")
		}
	}
	return nil
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func (c *check) setCredentials() error {
	t := &c.target
	switch c.AuthMethod {
	case "basic":
		if c.BasicAuthUser+c.BasicAuthPass != "" {
			t.Headers["Authorization"] = basic(c.BasicAuthUser, c.BasicAuthPass)
		}
	case "bearer":
		t.Headers["Authorization"] = strings.TrimSpace("Bearer " + c.BearerToken)
	case "oauth2-cc":
		t.OAuth2 = config.OAuth2Spec{
			TokenURL: config.TargetURL(c.OAuthTokenURL), ClientID: c.OAuthClientID,
			ClientSecret: config.Secret(c.OAuthClientSecret),
			Scopes:       strings.Fields(c.OAuthScopes), Audience: c.OAuthAudience,
		}
		c.notes.RemarkOnGrant()
	case "mtls":
		return c.setCertificates()
	case "ntlm":
		return errors.New("it signs in with NTLM, which Ajar does not speak")
	}
	return nil
}

func (c *check) setCertificates() error {
	// A fleet file would take anything else for a path.
	isNoPEM := func(text string) bool { return text != "" && !strings.Contains(text, "-----BEGIN ") }
	if slices.ContainsFunc([]string{c.TLSCert, c.TLSKey, c.TLSCA}, isNoPEM) {
		return errors.New("its certificate, key or authority is not in PEM")
	}
	c.target.ClientCert = config.Certificates(c.TLSCert)
	c.target.ClientKey = config.PrivateKey(c.TLSKey)
	if !c.target.Insecure {
		c.target.CA = config.Certificates(c.TLSCA)
	}
	return nil
}

func (c *check) setHeaders() error {
	if !addHeaders(c.target.Headers, c.Headers) {
		return errors.New("its headers are not a JSON object")
	}
	return nil
}

func addHeaders(headers config.Headers, object string) (ok bool) {
	var written row
	if strings.TrimSpace(object) != "" && json.Unmarshal([]byte(object), &written) != nil {
		return false
	}
	for name, value := range written {
		importer.SetHeader(headers, name, value)
	}
	return true
}

func (c *check) setStatuses() error {
	var ranges []string
	accepted := cmp.Or(c.AcceptedStatusCodesJSON, c.AcceptedStatusCodes, `["200-299"]`)
	_ = json.Unmarshal([]byte(accepted), &ranges) // Kuma also passes over what is not text
	var codes []int
	for _, written := range xslices.Set(ranges) {
		first, last, _ := strings.Cut(written, "-")
		from, _ := strconv.Atoi(strings.TrimSpace(first)) // what is no number accepts nothing
		to, _ := strconv.Atoi(strings.TrimSpace(cmp.Or(last, first)))
		if from > 0 {
			codes = append(codes, importer.StatusRange(max(from, 200), min(to, 599))...)
		}
	}
	if len(codes) == 0 {
		return errors.New("it accepts no status code from 200 to 599")
	}
	importer.AcceptStatuses(&c.target, codes, c.MaxRedirects > 0)
	c.notes.LimitRedirects(&c.target, int(c.MaxRedirects))
	return nil
}

var proxySchemes = map[string]string{"http": "http", "socks": "socks5", "socks5": "socks5", "socks5h": "socks5"}

func (c *check) setProxy() error {
	if c.ProxyID == 0 {
		return nil
	}
	i := slices.IndexFunc(c.from.proxies, func(p *proxy) bool { return p.ID == c.ProxyID })
	if i < 0 {
		return errors.New("it goes through a proxy that this file does not describe; give kuma.db")
	}
	p := c.from.proxies[i]
	if !p.Active {
		return nil
	}
	address := url.URL{Scheme: proxySchemes[p.Protocol], Host: importer.HostPort(p.Host, p.Port.String())}
	if address.Scheme == "" {
		return errors.New("its proxy speaks neither HTTP nor SOCKS 5")
	}
	if p.Auth {
		address.User = url.UserPassword(p.Username, p.Password)
	}
	c.target.Proxy = config.TargetURL(address.String())
	return nil
}

func (c *check) bustCaches() {
	separator := "?"
	if strings.Contains(string(c.target.URL), "?") {
		separator = "&"
	}
	c.target.URL += config.TargetURL(separator + "uptime_kuma_cachebuster=" + importer.Nonce)
	c.notes.SupplyNonce(&c.target, "string(now)")
}
