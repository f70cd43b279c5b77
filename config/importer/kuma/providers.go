package kuma

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"strings"

	"ajar/config"
	"ajar/config/importer"
)

// provider is a notification's settings. Kuma keeps those of every type that was ever chosen for it.
type provider struct {
	Type string

	SlackWebhookURL, DiscordWebhookURL, GoogleChatWebhookURL, MattermostWebhookURL config.SecretURL
	RocketWebhookURL, HomeserverURL, GotifyServerURL, TelegramServerURL            config.SecretURL
	// Teams has webhookUrl, and a webhook has webhookURL.
	TeamsURL   config.SecretURL `json:"webhookUrl"`
	WebhookURL config.SecretURL `json:"webhookURL"`

	AccessToken, PagerDutyIntegrationKey, OpsgenieAPIKey, TwilioAuthToken, NtfyAccessToken config.Secret
	PushoverUserKey, PushoverAppToken, GotifyApplicationToken, TelegramBotToken            config.Secret

	InternalRoomID, PagerDutyIntegrationURL, OpsgenieRegion, TelegramChatID, TelegramMessageThreadID string
	TwilioAccountSID, TwilioAPIKey, TwilioFromNumber, TwilioToNumber, TwilioMessagingServiceSID      string
	NtfyServerURL, NtfyTopic, NtfyAuthenticationMethod, NtfyUsername, NtfyPassword                   string
	HTTPMethod, WebhookContentType, WebhookCustomBody, WebhookAdditionalHeaders                      string
	DiscordChannelType, ThreadID, SlackChannel, MattermostChannel, RocketChannel                     string

	SMTPTo, SMTPCC, SMTPBCC, SendGridToEmail, SendGridCCEmail, SendGridBCCEmail string
	BrevoToEmail, BrevoCCEmail, BrevoBCCEmail, ResendToEmail                    string
}

func (p provider) destinations(at importer.Setting) ([]config.DestinationSpec, error) {
	recipients, isMail := map[string][]string{
		"smtp":     {p.SMTPTo, p.SMTPCC, p.SMTPBCC},
		"SendGrid": {p.SendGridToEmail, p.SendGridCCEmail, p.SendGridBCCEmail},
		"Brevo":    {p.BrevoToEmail, p.BrevoCCEmail, p.BrevoBCCEmail},
		"Resend":   {p.ResendToEmail},
	}[p.Type]
	if isMail {
		return mailboxes(at, recipients)
	}
	d, err := p.destination()
	if err != nil {
		return nil, err
	}
	places := map[string]string{
		"slack": p.SlackChannel, "mattermost": p.MattermostChannel, "rocket.chat": p.RocketChannel,
		"telegram": p.TelegramMessageThreadID,
	}
	if places[p.Type] != "" {
		at.Remark("alerts go to the webhook's own channel, or the chat's main topic, not to the one that Kuma named")
	}
	return []config.DestinationSpec{d}, nil
}

func mailboxes(at importer.Setting, lists []string) (found []config.DestinationSpec, err error) {
	for _, list := range lists {
		list = strings.Trim(strings.ReplaceAll(list, ";", ","), ", ")
		addresses, err := mail.ParseAddressList(list)
		if err != nil && list != "" {
			return found, errors.New("its recipients are not mail addresses with commas between them")
		}
		for _, address := range addresses {
			found = append(found, config.DestinationSpec{Email: address.Address})
		}
	}
	if len(found) == 0 {
		return nil, errors.New("it has no recipient")
	}
	at.Remark(importer.MailAdvice)
	return found, nil
}

func (p provider) destination() (d config.DestinationSpec, err error) {
	switch p.Type {
	case "slack":
		d.Slack = p.SlackWebhookURL
	case "discord":
		return p.discord()
	case "teams":
		d.Teams = p.TeamsURL
	case "GoogleChat":
		d.GoogleChat = p.GoogleChatWebhookURL
	case "mattermost":
		d.Mattermost = p.MattermostWebhookURL
	case "rocket.chat":
		d = config.DestinationSpec{Webhook: p.RocketWebhookURL, Template: importer.TextTemplate}
	case "matrix":
		d = config.DestinationSpec{Matrix: p.InternalRoomID, Server: p.HomeserverURL, Token: p.AccessToken}
	case "telegram":
		d = config.DestinationSpec{Telegram: p.TelegramChatID, Token: p.TelegramBotToken, Server: p.TelegramServerURL}
	case "PagerDuty":
		d.PagerDuty = p.PagerDutyIntegrationKey
		d.Server = config.SecretURL(strings.TrimSuffix(p.PagerDutyIntegrationURL, "/v2/enqueue"))
	case "Opsgenie":
		d.Opsgenie = p.OpsgenieAPIKey
		if p.OpsgenieRegion == "eu" {
			d.Server = "https://api.eu.opsgenie.com"
		}
	case "twilio":
		return p.twilio()
	case "pushover":
		d = config.DestinationSpec{Pushover: p.PushoverUserKey, Token: p.PushoverAppToken}
	case "gotify":
		d = config.DestinationSpec{Gotify: p.GotifyApplicationToken, Server: p.GotifyServerURL}
	case "ntfy":
		return p.ntfy()
	case "webhook":
		return p.webhook()
	default:
		err = fmt.Errorf("there is no channel here for %.30q; a `webhook` with a `template` can post any body", p.Type)
	}
	return d, err
}

func (p provider) discord() (d config.DestinationSpec, err error) {
	d.Discord = p.DiscordWebhookURL
	switch p.DiscordChannelType {
	case "postToThread":
		d.Discord += config.SecretURL("?thread_id=" + url.QueryEscape(p.ThreadID))
	case "createNewForumPost":
		err = errors.New("no post can be started in a Discord forum; give Ajar a webhook with ?thread_id=")
	}
	return d, err
}

func (p provider) twilio() (config.DestinationSpec, error) {
	d := config.DestinationSpec{
		Twilio: p.TwilioToNumber, From: cmp.Or(p.TwilioFromNumber, p.TwilioMessagingServiceSID),
		Account: p.TwilioAccountSID, Token: p.TwilioAuthToken,
	}
	if p.TwilioAPIKey != "" {
		return d, errors.New("it has an API key, and Ajar calls Twilio with the account's own token")
	}
	return d, nil
}

func (p provider) ntfy() (d config.DestinationSpec, err error) {
	topic, err := url.Parse(strings.TrimRight(p.NtfyServerURL, "/") + "/" + p.NtfyTopic)
	if err != nil {
		return d, errors.New("its server and topic make no URL")
	}
	if p.NtfyAuthenticationMethod == "accessToken" {
		d.Token = p.NtfyAccessToken
	} else if p.NtfyUsername != "" && p.NtfyAuthenticationMethod != "none" {
		topic.User = url.UserPassword(p.NtfyUsername, p.NtfyPassword)
	}
	d.Ntfy = config.SecretURL(topic.String())
	return d, nil
}
