package gatus

import (
	"cmp"
	"errors"
	"strings"

	"ajar/config"
	"ajar/config/importer"
)

// chatTemplates are for the services that take a webhook with one field of text.
var chatTemplates = map[string]config.Secret{
	"rocketchat": importer.TextTemplate,
	"teams":      importer.TextTemplate,
	"webex":      `{"markdown": "` + importer.WholeMessage + `"}`,
}

// destinationsOf reads one provider's settings.
func destinationsOf(kind string, cfg layers, l listener) ([]destination, error) {
	text := func(key string) string { return strings.TrimSpace(cfg.Get(key).Value()) }
	hook := func() config.SecretURL { return config.SecretURL(text("webhook-url")) }
	var spec config.DestinationSpec
	switch kind {
	case "slack":
		spec.Slack = hook()
	case "discord":
		spec.Discord = hook()
	case "teams-workflows":
		spec.Teams = hook()
	case "googlechat":
		spec.GoogleChat = hook()
	case "mattermost":
		spec.Mattermost = hook()
	case "rocketchat", "teams", "webex":
		spec.Webhook = hook()
		spec.Template = chatTemplates[kind]
	case "matrix":
		spec.Matrix = text("internal-room-id")
		spec.Token = config.Secret(text("access-token"))
		spec.Server = config.SecretURL(cmp.Or(text("server-url"), "https://matrix-client.matrix.org"))
	case "opsgenie":
		spec.Opsgenie = config.Secret(text("api-key"))
	case "pagerduty":
		spec.PagerDuty = config.Secret(text("integration-key"))
	case "twilio":
		spec.Twilio = text("to")
		spec.From = text("from")
		spec.Account = text("sid")
		spec.Token = config.Secret(text("token"))
	case "pushover":
		spec.Pushover = config.Secret(text("user-key"))
		spec.Token = config.Secret(text("application-token"))
	case "gotify":
		spec.Gotify = config.Secret(text("token"))
		spec.Server = config.SecretURL(text("server-url"))
	case "telegram":
		spec.Telegram = text("id")
		spec.Token = config.Secret(text("token"))
		spec.Server = config.SecretURL(text("api-url"))
	case "ntfy":
		server := strings.TrimRight(cmp.Or(text("url"), "https://ntfy.sh"), "/")
		spec.Ntfy = config.SecretURL(server + "/" + text("topic"))
		spec.Token = config.Secret(text("token"))
	case "email", "aws-ses", "sendgrid":
		return recipients(cfg), nil
	case "custom":
		return customDestination(cfg, l)
	default:
		return nil, errors.New("there is no such channel in Ajar, but a `webhook` with a `template` can post any body")
	}
	return []destination{{spec: spec}}, nil
}

func recipients(cfg layers) (found []destination) {
	for _, key := range []string{
		"from", "username", "password", "host", "port", "client",
		"access-key-id", "secret-access-key", "region", "api-key",
	} {
		cfg.Get(key).Cover()
	}
	cfg.Get("to").Remark(importer.MailAdvice)
	for to := range strings.SplitSeq(cfg.Get("to").Value(), ",") {
		found = append(found, destination{spec: config.DestinationSpec{Email: strings.TrimSpace(to)}})
	}
	return found
}
