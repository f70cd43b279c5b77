package config

import (
	"encoding/base64"
	"net/mail"
	"path"
	"regexp"
	"strings"

	"ajar/fleet"
)

// match refuses text that does not fit a pattern. The advice must not repeat the text, which may be a secret.
func (p *place) match(text string, pattern *regexp.Regexp, advice string) {
	if text != "" && !pattern.MatchString(text) {
		p.fail("%s", advice)
	}
}

func checkWebhook(address *place, d *fleet.Destination) {
	d.Address = address.webAddress(d.Address, "https://hooks.example.org/ajar")
	// Standard Webhooks verifiers take base64, after an optional whsec_.
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(d.Secret, "whsec_"))
	if d.Secret != "" && (err != nil || len(key) == 0) {
		address.parent.child("secret").fail("a signing secret is whsec_ and then base64; " +
			"make one with: echo whsec_$(openssl rand -base64 32)")
	}
	if d.Template != "" {
		checkTemplate(address.parent.child("template"), d)
	}
}

// templateSource is where text/template's errors quote the template, which may hold a secret.
var templateSource = regexp.MustCompile(`executing "body" at <.*?>: (error calling _\w+: )?`)

func checkTemplate(p *place, d *fleet.Destination) {
	// Trying one out can be slow, so a small file may have only a few.
	p.templates++
	if limit := p.scaled(maxTemplates); p.templates > limit {
		p.fail("the file is over the limit of %d templates", limit)
		p.abandoned = true
	} else if err := d.CheckTemplate(); err != nil {
		p.fail("%.400s", templateSource.ReplaceAllString(err.Error(), ""))
	}
}

func checkChat(address *place, d *fleet.Destination) {
	d.Address = address.webAddress(d.Address, "the whole webhook URL that the service gave you, starting https://")
}

var (
	tokenPattern    = regexp.MustCompile(`^[!-~]+$`)
	routingPattern  = regexp.MustCompile(`^[\w-]+$`)
	chatPattern     = regexp.MustCompile(`^(-?\d+|@\w+)$`)
	botTokenPattern = regexp.MustCompile(`^\d+:[\w-]+$`)
	topicPattern    = regexp.MustCompile(`^[\w-]{1,64}$`)
	roomPattern     = regexp.MustCompile(`^![!-~]{1,254}$`)
	pushoverPattern = regexp.MustCompile(`^[A-Za-z0-9]{30}$`)
	gotifyPattern   = regexp.MustCompile(`^[\w.-]+$`)
	phonePattern    = regexp.MustCompile(`^\+[1-9]\d{5,14}$`)
	// senderPattern is for a short code or a name.
	senderPattern      = regexp.MustCompile(`^(\d{3,8}|[\w &+-]{0,10}[A-Za-z][\w &+-]{0,10})$`)
	accountPattern     = regexp.MustCompile(`^AC[0-9a-fA-F]{32}$`)
	twilioTokenPattern = regexp.MustCompile(`^(SK[0-9a-fA-F]{32}:)?\w+$`)
)

func checkPagerDuty(address *place, d *fleet.Destination) {
	address.match(d.Address, routingPattern,
		"it is not a routing key; copy the Integration Key of an Events API v2 integration")
}

func checkTelegram(address *place, d *fleet.Destination) {
	address.match(d.Address, chatPattern,
		`it is not a chat; write its number, like -1001234567890, or `+address.example("@channel"))
	address.parent.child("token").match(d.Secret, botTokenPattern,
		"it is not a bot's token; BotFather gives one as digits, a colon and then letters")
}

func checkNtfy(address *place, d *fleet.Destination) {
	const example = "https://ntfy.sh/my-topic"
	address.parent.child("token").match(d.Secret, tokenPattern, "it is not an access token; ntfy's start with tk_")
	u := address.webURL(d.Address, example)
	if u == nil {
		return
	}
	u.Path = strings.TrimRight(u.Path, "/")
	u.RawPath = ""
	if !topicPattern.MatchString(path.Base(u.Path)) {
		address.fail("the URL must end in a topic of up to 64 letters, digits, `_` and `-`, like %s", example)
	}
	d.Address = u.String()
}

func checkOpsgenie(address *place, d *fleet.Destination) {
	address.match(d.Address, routingPattern, "it is not an API key; copy the one of an API integration")
}

func checkAlertmanager(address *place, d *fleet.Destination) {
	u := address.webURL(d.Address, "http://alertmanager.example.com:9093")
	if u == nil {
		return
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/api/v2/alerts")
	u.RawPath = ""
	u.Fragment = "" // as in the address of its own pages
	d.Address = u.String()
}

func checkMatrix(address *place, d *fleet.Destination) {
	address.match(d.Address, roomPattern,
		`it is not a room's ID; copy that from the room's advanced settings, like `+address.example("!abc:example.org"))
	address.parent.child("token").match(d.Secret, tokenPattern, "it is not an access token, which has no spaces")
}

func checkPushover(address *place, d *fleet.Destination) {
	address.match(d.Address, pushoverPattern, "it is not a user's or a group's key, which has 30 letters and digits")
	address.parent.child("token").match(d.Secret, pushoverPattern,
		"it is not an application's token, which has 30 letters and digits")
}

func checkGotify(address *place, d *fleet.Destination) {
	address.match(d.Address, gotifyPattern, "it is not an application's token; the URL goes in `server`")
}

// phoneSeparators are what people write between a number's digits.
var phoneSeparators = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", ".", "")

func checkTwilio(address *place, d *fleet.Destination) {
	// The 0 of +44 (0)20 is not dialled.
	d.Address = phoneSeparators.Replace(strings.Replace(d.Address, "(0)", "", 1))
	if !phonePattern.MatchString(d.Address) {
		address.fail("it is not one phone number; start with + and the country code, like +14155550123")
	}
	address.parent.child("account").match(d.Account, accountPattern,
		"it is not an account's SID, which is AC and then 32 letters and digits")
	address.parent.child("token").match(d.Secret, twilioTokenPattern,
		"it is neither an auth token, nor an API key's SID, a colon and its secret")
	if number := phoneSeparators.Replace(d.From); phonePattern.MatchString(number) {
		d.From = number
	} else if !fleet.IsMessagingService(d.From) {
		address.parent.child("from").match(d.From, senderPattern,
			"it is not a sender; write a number like +14155550100, a sender ID, or a messaging service's SID")
	}
}

func checkEmail(address *place, d *fleet.Destination) {
	parsed, err := mail.ParseAddress(d.Address)
	if err != nil {
		address.fail("it is not one mail address; write it like ops@example.com, with an entry for each recipient")
		return
	}
	parsed.Name = ""
	d.Address = strings.Trim(parsed.String(), "<>")
}
