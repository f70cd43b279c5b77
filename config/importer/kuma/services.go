package kuma

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ajar/config"
	"ajar/config/importer"
	"ajar/internal/xslices"
)

func (c *check) connection(schemes ...string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(c.DatabaseConnectionString))
	if err != nil || !slices.Contains(schemes, address.Scheme) || address.Host == "" {
		return nil, fmt.Errorf("its connection string is not like %s://USER:PASSWORD@HOST:PORT", schemes[0])
	}
	return address, nil
}

func (c *check) redis() error {
	address, err := c.connection("redis", "rediss")
	if err != nil {
		return err
	}
	scheme := "tcp"
	if address.Scheme == "rediss" {
		scheme = "tls"
		c.target.Insecure = bool(c.IgnoreTLS)
	}
	server := importer.HostPort(address.Hostname(), cmp.Or(address.Port(), "6379"))
	c.target.URL = config.TargetURL(scheme + "://" + server)
	password, _ := address.User.Password()
	if user := address.User.Username(); user != "" {
		c.askRedis("OK", "AUTH", user, password)
	} else if password != "" {
		c.askRedis("OK", "AUTH", password)
	}
	if database := strings.Trim(address.Path, "/"); database != "" && database != "0" {
		c.askRedis("OK", "SELECT", database)
	}
	c.askRedis("PONG", "PING")
	return nil
}

// askRedis adds a command to the script, in the form that lets a word hold any character.
func (c *check) askRedis(answer string, words ...string) {
	counted := xslices.Map(words, func(word string) string { return fmt.Sprintf("$%d\r\n%s\r\n", len(word), word) })
	command := fmt.Sprintf("*%d\r\n%s", len(words), strings.Join(counted, ""))
	c.target.Script += config.Secret("send " + strconv.Quote(command) + "\nexpect ^\\+" + answer + "\n")
}

var trivialQuery = regexp.MustCompile(`(?i)^\s*(select\s+(1|now\(\)|version\(\))\s*;?\s*)?$`)

func (c *check) postgres() error {
	address, err := c.connection("postgres", "postgresql")
	if err != nil {
		return err
	}
	if !trivialQuery.MatchString(c.DatabaseQuery) {
		return errors.New("it runs a query of its own, and Ajar only runs SELECT 1")
	}
	if address.User.Username() == "" {
		return errors.New("its connection string names no user before the host")
	}
	// Kuma's driver uses TLS only when asked, and then checks the certificate in nearly every mode.
	mode := "verify-full"
	switch cmp.Or(address.Query().Get("sslmode"), address.Query().Get("ssl")) {
	case "", "disable", "false", "0":
		mode = "disable"
	case "no-verify":
		mode = "require"
	}
	address.RawQuery = "sslmode=" + mode
	c.target.URL = config.TargetURL(address.String())
	return nil
}

// rabbitMQ makes each node a host, since one that answers is enough for Kuma too.
func (c *check) rabbitMQ() error {
	c.timeout = c.ownTimeout()
	var nodes []string
	if json.Unmarshal([]byte(c.RabbitMQNodes), &nodes) != nil || len(nodes) == 0 {
		return errors.New("it names no node")
	}
	for _, node := range nodes {
		c.spec.Targets = append(c.spec.Targets, config.TargetSpec{
			URL:     config.TargetURL(strings.TrimRight(node, "/ ") + "/api/health/checks/alarms/"),
			Headers: config.Headers{"Authorization": basic(c.RabbitMQUsername, c.RabbitMQPassword)},
			Status:  []config.Status{"200"},
		})
	}
	return nil
}

func (c *check) grpc() error {
	healthy := `{"status":"SERVING"}`
	var request struct{ Service string }
	isHealth := strings.TrimPrefix(c.GRPCServiceName, "grpc.health.v1.") == "Health" &&
		strings.EqualFold(c.GRPCMethod, "check") && json.Unmarshal([]byte(c.GRPCBody), &request) == nil
	if !isHealth || bool(c.InvertKeyword) || !strings.Contains(healthy, c.Keyword) {
		return errors.New("it asks gRPC for something other than SERVING from the standard health check")
	}
	scheme := "grpc://"
	if c.GRPCEnableTLS {
		scheme = "grpcs://"
	}
	c.target.URL = config.TargetURL(strings.TrimSuffix(scheme+strings.TrimSpace(c.GRPCURL)+"/"+request.Service, "/"))
	return nil
}

func (c *check) docker() error {
	i := slices.IndexFunc(c.from.dockerHosts, func(h *dockerHost) bool { return h.ID == c.DockerHost })
	if i < 0 || c.from.dockerHosts[i].DockerType != "tcp" {
		return errors.New("there is no way to ask Docker but at a TCP address that is in kuma.db; " +
			"check the container's own port, or have it report to a timer")
	}
	daemon := strings.Replace(strings.TrimRight(c.from.dockerHosts[i].DockerDaemon, "/"), "tcp://", "http://", 1)
	if strings.HasPrefix(daemon, "https:") {
		c.notes.Differs("add any certificates of Kuma's docker-tls folder as `ca`, `client_cert` and `client_key`")
	}
	c.timeout = config.LongestTimeout(c.interval())
	c.target.Status = []config.Status{"200-299"}
	importer.Require(&c.target, "json.State.Running && !json.State.Paused && !json.State.Restarting")
	importer.Require(&c.target, `json.State.?Health.?Status.orValue("none") in ["none", "healthy"]`)
	return c.setURL(daemon + "/containers/" + c.DockerContainer + "/json")
}
