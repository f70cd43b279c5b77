package config

// These types are the file's form, for writing it and for describing it in schemas. They
// decode the JSON that they encode. What a person wrote goes through Parse or ParseFleet instead.

// FileSpec is a whole file.
type FileSpec struct {
	SiteSpec
	Fleets Map[Spec]         `json:"fleets,omitempty" doc:"What to probe, by name. The page keeps this order."`
	Timers Map[Spec]         `json:"timers,omitempty" doc:"What checks in instead of being probed, by name."`
	Alerts []DestinationSpec `json:"alerts,omitempty" doc:"Where alerts go."`
}

// SiteSpec is how the status page presents itself.
type SiteSpec struct {
	Title        string `json:"title,omitempty" doc:"The page's title. The default is Status."`
	URL          string `json:"url,omitempty" doc:"The page's public address. Alerts link to it."`
	Zone         string `json:"zone,omitempty" doc:"The time zone of the page's days and months, such as Europe/Berlin. The default is UTC."`
	Accent       string `json:"accent,omitempty" doc:"A colour, such as \"#0b7285\"."`
	Logo         string `json:"logo,omitempty" doc:"A PNG, JPEG, WebP or SVG image, as a data: URL or, in the operator's file, a path."`
	HideAnalysis bool   `json:"hide_analysis,omitempty" doc:"Keeps \"what has to fail\" and host labels off the public page."`
}

// Spec is one fleet, which has targets, or one timer, which has a period or a cron schedule.
type Spec struct {
	Title       string            `json:"title,omitempty" doc:"What the page calls it. The default is its name."`
	Hosts       Map[HostSpec]     `json:"hosts,omitempty" doc:"The hosts that {host} stands for, each with labels that name its failure domains."`
	Targets     []TargetSpec      `json:"targets,omitempty" doc:"What to probe."`
	Interval    string            `json:"interval,omitempty" doc:"The length of a round, from 1s to 24h. The default is 30s."`
	Timeout     string            `json:"timeout,omitempty" doc:"The time for one attempt at one address. The default is 10s, or a third of the interval if that is less."`
	SlowAfter   string            `json:"slow_after,omitempty" doc:"An open door that takes longer than this degrades the fleet."`
	IP          []int             `json:"ip,omitempty" doc:"The IP families to probe, each of which must have an address. The default is whatever DNS publishes."`
	Providers   Map[ProviderSpec] `json:"providers,omitempty" doc:"Names or pins DNS providers. The default is to find them from the delegation."`
	Need        int               `json:"need,omitempty" minimum:"1" doc:"How many hosts must have an open door. The default is 1."`
	DownAfter   int               `json:"down_after,omitempty" minimum:"1" doc:"Bad rounds that raise an alert. The default is 3."`
	UpAfter     int               `json:"up_after,omitempty" minimum:"1" doc:"Good rounds in a row that clear an alert. The default is 2."`
	CertWarning string            `json:"cert_warning,omitempty" doc:"When to warn before a certificate expires: a time, or a share of its lifetime such as 25%. The default is 21d."`

	Period string `json:"period,omitempty" doc:"The time between a timer's check-ins. Give either this or cron."`
	Cron   string `json:"cron,omitempty" doc:"When a timer's job runs: five fields, or a name such as @daily."`
	Zone   string `json:"zone,omitempty" doc:"The time zone of cron. The default is the page's."`
	Grace  string `json:"grace,omitempty" doc:"How late a check-in may be. The default is a tenth of the time between check-ins, from 1m to 1h, and never more than that time."`
	Token  string `json:"token,omitempty" doc:"The secret in a timer's check-in address: 16 to 64 letters, digits, _ and -. With none, Ajar makes one."`

	SLO         float64      `json:"slo,omitempty" doc:"The promised uptime in percent, such as 99.9."`
	DependsOn   []string     `json:"depends_on,omitempty" doc:"Fleets and timers that this one cannot work without."`
	Maintenance []WindowSpec `json:"maintenance,omitempty" doc:"Planned windows, whose time is set apart from uptime."`
}

// TargetSpec is one entry of targets.
type TargetSpec struct {
	URL       string            `json:"url,omitempty" doc:"A name, a URL (https, http, tls, tcp or smtp), mx:DOMAIN or dns:NAME. {host} stands for each of the fleet's hosts."`
	MX        string            `json:"mx,omitempty" doc:"A domain whose mail exchangers are probed, in place of url."`
	DNS       string            `json:"dns,omitempty" doc:"A name to look up, such as example.com?type=TXT, in place of url."`
	Method    string            `json:"method,omitempty" doc:"The request's method. The default is GET."`
	Headers   map[string]string `json:"headers,omitempty" doc:"The request's headers."`
	Body      string            `json:"body,omitempty" doc:"The request's body."`
	Status    []string          `json:"status,omitempty" doc:"The HTTP statuses that count as open, each like 200, 200-299 or 2xx. The default is 200-399."`
	Contains  string            `json:"contains,omitempty" doc:"Text that the answer's body must hold."`
	Redirects *int              `json:"redirects,omitempty" minimum:"0" maximum:"10" doc:"How many redirects to follow. The default is 10, or 0 when status names one."`
	Expect    []string          `json:"expect,omitempty" doc:"The values that a dns: target must have, in any order and with no others."`
}

// WindowSpec is one entry of maintenance.
type WindowSpec struct {
	Title    string   `json:"title,omitempty" doc:"What the page calls the window."`
	Cron     string   `json:"cron,omitempty" doc:"A recurring start: five fields, or a name such as @weekly."`
	Start    string   `json:"start,omitempty" doc:"A single start, such as 2027-03-20 22:00. Give either this or cron."`
	Duration string   `json:"duration" doc:"How long the window lasts, such as 30m."`
	Zone     string   `json:"zone,omitempty" doc:"The time zone of cron or start. The default is the page's."`
	Hosts    []string `json:"hosts,omitempty" doc:"The hosts that the window covers. The default is the whole fleet."`
}

// DestinationSpec is one entry of alerts. It has exactly one channel.
type DestinationSpec struct {
	Name string `json:"name,omitempty" doc:"What people call it, such as on-call. It stays the same destination when its address changes."`

	Webhook   string `json:"webhook,omitempty" doc:"A URL that takes Standard Webhooks."`
	Slack     string `json:"slack,omitempty" doc:"A Slack incoming webhook's URL."`
	Discord   string `json:"discord,omitempty" doc:"A Discord webhook's URL."`
	Teams     string `json:"teams,omitempty" doc:"A Microsoft Teams workflow's URL."`
	PagerDuty string `json:"pagerduty,omitempty" doc:"The routing key of a PagerDuty Events API v2 integration."`
	Telegram  string `json:"telegram,omitempty" doc:"A Telegram chat's number, or @channel."`
	Ntfy      string `json:"ntfy,omitempty" doc:"An ntfy topic's URL."`
	Email     string `json:"email,omitempty" doc:"One mail address."`

	Secret   string            `json:"secret,omitempty" doc:"A webhook's signing secret: whsec_ and then base64."`
	Token    string            `json:"token,omitempty" doc:"A Telegram bot's token, or an ntfy access token."`
	Server   string            `json:"server,omitempty" doc:"Replaces PagerDuty's or Telegram's own API URL."`
	Template string            `json:"template,omitempty" doc:"A Go template that replaces a webhook's body."`
	Headers  map[string]string `json:"headers,omitempty" doc:"Headers added to a webhook's request."`
	Fleets   []string          `json:"fleets,omitempty" doc:"Only alerts about these fleets and timers. The default is all."`
	Events   []string          `json:"events,omitempty" doc:"Only these event types, or families such as cert.*. The default is all."`
}
