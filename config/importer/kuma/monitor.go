package kuma

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
)

// check is a monitor on its way to being a fleet or a timer.
type check struct {
	*monitor
	from   *converter
	notes  importer.Setting
	spec   *config.Spec
	target config.TargetSpec
	// timeout is Kuma's, which only some types take from the monitor.
	timeout time.Duration
}

var types = map[string]func(*check) error{
	"http": (*check).web, "keyword": (*check).keyword, "json-query": (*check).jsonQuery,
	"port": (*check).port, "ping": (*check).ping, "dns": (*check).dns, "smtp": (*check).smtp,
	"redis": (*check).redis, "postgres": (*check).postgres, "rabbitmq": (*check).rabbitMQ,
	"grpc-keyword": (*check).grpc, "docker": (*check).docker,
}

// linkMonitors puts each in its group, unless that would make a circle or a tower.
func (c *converter) linkMonitors() {
	const deepest = 50
	c.byID = map[number]*monitor{}
	for _, m := range c.monitors {
		c.byID[m.ID] = m
		token := strings.ToLower(m.PushToken)
		if owner := c.tokens[token]; m.Type == "push" && (owner == nil || !owner.Active && m.Active) {
			c.tokens[token] = m
		}
	}
	for _, m := range c.monitors {
		parent := c.byID[m.Parent]
		if above := parent.lineage(); parent != nil && !slices.Contains(above, m) && len(above) < deepest {
			m.parent = parent
			parent.children = append(parent.children, m)
		}
	}
}

// lineage lists the monitor and then the groups that it is in.
func (m *monitor) lineage() (all []*monitor) {
	for ; m != nil; m = m.parent {
		all = append(all, m)
	}
	return all
}

// members lists the monitors whose states make up this one's.
func (m *monitor) members() (all []*monitor) {
	if m.Type != "group" || m.UpsideDown {
		return []*monitor{m}
	}
	for _, child := range m.children {
		if child.Active || !m.Active {
			all = append(all, child.members()...)
		}
	}
	return all
}

func (m *monitor) key() string {
	return cmp.Or(importer.Key(m.Name), importer.Key("monitor "+m.ID.String()))
}

func (c *converter) addMonitor(m *monitor) {
	if m.Type == "group" || m.Type == "manual" {
		return
	}
	at := c.at(m.Name)
	m.fleet, _ = c.Add(at, m.key(), func(spec *config.Spec) error {
		defer importer.MakeLiteral(spec)
		k := &check{monitor: m, from: c, notes: at, spec: spec, timeout: 10 * time.Second}
		k.describe()
		return k.convert()
	})
}

func (c *check) describe() {
	var path []string
	for _, m := range slices.Backward(c.lineage()) {
		path = append(path, m.Name)
		c.spec.Paused = c.spec.Paused || !bool(m.Active) || m.suspended
		c.spec.Maintenance = append(c.spec.Maintenance, m.windows...)
	}
	if len(c.spec.Maintenance) > config.MaxWindows {
		c.spec.Maintenance = c.spec.Maintenance[:config.MaxWindows]
		c.notes.Drop("Maintenance beyond a fleet's %d windows.", config.MaxWindows)
	}
	c.spec.Title = importer.OneLine(strings.Join(path, " / "), config.MaxTitle)
	c.spec.Description = importer.OneLine(c.Description, config.MaxDescription)
	// Kuma's pages show a name and a state, as a component does, and never an address.
	c.spec.Public = new(false)
}

func (c *check) convert() error {
	convert := types[c.Type]
	switch {
	case bool(c.UpsideDown):
		return errors.New("it is upside down, and Ajar has no check that passes when there is no answer")
	case c.Type == "push":
		c.push()
		return nil
	case c.Type == "real-browser":
		return errors.New("it waits in a browser for a page's scripts and images, which Ajar does not load; " +
			"if the page's own answer is enough, add its URL as a fleet")
	case c.Type == "websocket-upgrade":
		return errors.New("it judges the code with which the WebSocket closes, which Ajar does not; " +
			"if opening it is enough, add its URL as a fleet")
	case convert == nil:
		return fmt.Errorf("there is no check of the type %.30q; a script can make it, and tell a timer", c.Type)
	}
	if err := convert(c); err != nil {
		return err
	}
	if bool(c.CacheBust) && slices.Contains([]string{"http", "keyword", "json-query"}, c.Type) {
		c.bustCaches()
	}
	if c.spec.Targets == nil {
		c.spec.Targets = []config.TargetSpec{c.target}
	}
	c.setRounds()
	return nil
}

func (m *monitor) interval() time.Duration { return max(m.Interval.seconds(), time.Second) }

// retrying is how long Kuma goes on trying before it calls a monitor down.
func (m *monitor) retrying() time.Duration {
	return (m.MaxRetries * cmp.Or(m.RetryInterval, m.Interval)).seconds()
}

// ownTimeout is for the types that have the setting.
func (m *monitor) ownTimeout() time.Duration {
	return cmp.Or(m.Timeout.seconds(), config.LongestTimeout(m.interval()))
}

// setRounds makes the alert come no later than Kuma's, whose retries have an interval of their own.
func (c *check) setRounds() {
	c.notes.SetTiming(c.spec, c.interval(), c.timeout)
	c.spec.DownAfter = min(1+int(c.retrying()/c.interval()), config.MaxRounds)
	c.spec.UpAfter = 1
	var days []int
	_ = json.Unmarshal([]byte(c.from.settings.TLSExpiryNotifyDays), &days) // without it, both warn at 21 days
	if first := slices.Max(append(days, 0)); bool(c.ExpiryNotification) && first > 21 {
		_, longest := config.KeyOf[config.Spec]("cert_warning").Bounds()
		c.spec.CertWarning = config.TimeOrShare(fmt.Sprintf("%dd", min(first, int(longest/fleet.Day))))
	}
}

func (c *check) push() {
	// Kuma allows a second for clocks that differ.
	c.spec.Period = c.notes.Fit("period", c.interval())
	c.spec.Grace = c.notes.Fit("grace", c.retrying()+time.Second)
	token := config.Secret(c.PushToken)
	isFit := token != "" && importer.SpecMistake(config.Spec{Period: "1m", Token: token}) == nil
	if !isFit || c.from.tokens[strings.ToLower(c.PushToken)] != c.monitor {
		c.notes.Differs("its token is too short, missing or another's; `ajar timer list` shows its new one")
		return
	}
	c.spec.Token = token
	c.notes.Remark("Ajar answers at /api/push/TOKEN too; point Kuma's name at Ajar, or change it in each job")
}
