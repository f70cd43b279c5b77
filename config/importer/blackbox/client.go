package blackbox

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"strings"

	"ajar/config"
	"ajar/config/importer"
)

// convertClient sets the address of a web target, and all that Prometheus's HTTP client can be given.
// The certificate must be for hostHeader, unless that is empty or the TLS settings name another.
func (c *check) convertClient(client setting, u *url.URL, hostHeader string) error {
	if err := c.convertProxy(client); err != nil {
		return err
	}
	if err := c.convertAuthorization(client); err != nil {
		return err
	}
	c.addHeaders(client.Get("http_headers"))
	tls := client.Get("tls_config")
	// Plain HTTP may be redirected to TLS.
	if u.Scheme == "ws" {
		tls.Cover()
	} else if err := c.convertTLS(tls); err != nil {
		return err
	}
	name := u.Hostname()
	if serverName := tls.Get("server_name").Value(); u.Scheme != "http" && u.Scheme != "ws" {
		name = cmp.Or(serverName, (&url.URL{Host: hostHeader}).Hostname(), name)
	}
	if name != u.Hostname() {
		c.target.Headers["Host"] = cmp.Or(hostHeader, u.Host)
	}
	rest := (&url.URL{Path: u.Path, RawPath: u.RawPath, RawQuery: u.RawQuery}).String()
	c.setAddressAs(name, u.Scheme, u.Hostname(), u.Port(), strings.ReplaceAll(rest, " ", "%20"))
	if user := userOf(client.Get("basic_auth"), u); user != "" {
		c.target.URL = config.TargetURL(strings.Replace(string(c.target.URL), "://", "://"+user+"@", 1))
	}
	return nil
}

// setAddressAs dials a host under another name, which the certificate must have.
func (c *check) setAddressAs(name, scheme, host, port, rest string) {
	c.setAddress(scheme, cmp.Or(name, host), port, rest)
	if name != "" && name != host {
		c.host = host
		c.target.ConnectTo = importer.Literal(importer.HostPort(host, ""))
	}
}

// secret returns a value that is written out or, for one in a file, a variable. No such file is read.
func secret(in setting, key string) string {
	file := in.Get(key + "_file")
	if !file.Given() {
		return in.Get(key).Value()
	}
	return variableFor(file)
}

func variableFor(file setting) string {
	name := strings.ToUpper(strings.ReplaceAll(importer.Key(path.Clean(file.Value())), "-", "_"))
	file.Remark("the secret in %.200s is now the variable FILE_%s", file.Text, name)
	return "${FILE_" + name + "}"
}

func userOf(auth setting, u *url.URL) string {
	if !auth.Given() {
		return u.User.String()
	}
	part := func(key string) string {
		if auth.Get(key + "_file").Given() {
			auth.Remark("in a variable for a user or a password, percent-encode any symbol")
			return secret(auth, key)
		}
		auth.Get(key).Cover()
		return strings.ReplaceAll(url.QueryEscape(auth.Get(key).Text), "+", "%20")
	}
	return part("username") + ":" + part("password")
}

func (c *check) convertAuthorization(client setting) error {
	if token := secret(client, "bearer_token"); token != "" {
		c.setHeader("Authorization", "Bearer "+token)
	}
	if authorization := client.Get("authorization"); authorization.Given() {
		kind := cmp.Or(authorization.Get("type").Value(), "Bearer")
		c.setHeader("Authorization", kind+" "+secret(authorization, "credentials"))
	}
	grant := client.Get("oauth2")
	if !grant.Given() {
		return nil
	}
	grant.RemarkOnGrant()
	parameters := grant.Get("endpoint_params")
	audience := parameters.Get("audience").Value()
	if kind := grant.Get("grant_type").Value(); kind != "" && kind != "client_credentials" {
		return errors.New("its `oauth2` has a `grant_type` other than client credentials")
	}
	if len(parameters.Keys) > 1 || parameters.Given() && audience == "" {
		return errors.New("its `oauth2` has `endpoint_params` other than `audience`")
	}
	c.target.OAuth2 = config.OAuth2Spec{
		TokenURL:     config.TargetURL(grant.Get("token_url").Value()),
		ClientID:     grant.Get("client_id").Value(),
		ClientSecret: config.Secret(secret(grant, "client_secret")),
		Audience:     audience,
	}
	for _, scope := range grant.Get("scopes").List() {
		c.target.OAuth2.Scopes = append(c.target.OAuth2.Scopes, scope.Value())
	}
	return nil
}

// addHeaders takes those that have `values`, `secrets` or `files`.
func (c *check) addHeaders(headers setting) {
	for _, entry := range headers.Keys {
		header := headers.Get(entry.Name)
		var values []string
		for _, value := range append(header.Get("values").List(), header.Get("secrets").List()...) {
			values = append(values, value.Value())
		}
		for _, file := range header.Get("files").List() {
			values = append(values, variableFor(file))
		}
		c.setHeader(entry.Name, strings.Join(values, ", "))
	}
}

func (c *check) convertProxy(client setting) error {
	c.target.Proxy = config.TargetURL(client.Get("proxy_url").Value())
	client.Get("skip_resolve_phase_with_proxy").Cover()
	switch {
	case client.Get("proxy_from_environment").Flag(false):
		return errors.New("its proxy comes from the environment; write that as `proxy_url`, and convert it again")
	case client.Get("no_proxy").Given(), client.Get("proxy_connect_header").Given():
		return errors.New("a `proxy` takes no `no_proxy` or `proxy_connect_header`; put any user in its URL")
	}
	return nil
}

func (c *check) convertTLS(tls setting) error {
	c.target.Insecure = tls.Get("insecure_skip_verify").Flag(false)
	c.target.CA = config.Certificates(pem(tls, "ca"))
	c.target.ClientCert = config.Certificates(pem(tls, "cert"))
	c.target.ClientKey = config.PrivateKey(pem(tls, "key"))
	if highest := tls.Get("max_version").Value(); highest != "" && highest != "TLS13" {
		return errors.New("it has a `max_version`, and Ajar offers TLS 1.3 as clients do")
	}
	switch lowest := tls.Get("min_version"); lowest.Value() {
	case "TLS13":
		c.require(`tls.?version.orValue("1.3") == "1.3"`)
	case "TLS10", "TLS11":
		lowest.Differs("a server must have TLS 1.2 or later, as browsers demand")
	}
	return nil
}

// pem returns what is written out, or the path of a file.
func pem(tls setting, key string) string {
	file := tls.Get(key + "_file")
	if !file.Given() {
		return tls.Get(key).Value()
	}
	file.Remark("certificates and keys are read where the fleet file is, and a relative path starts from its folder")
	return file.Value()
}
