package outbox

import (
	"cmp"

	"ajar/alert"
	"ajar/fleet"
	"ajar/internal/locale"
	"ajar/internal/xslices"
)

// wordBulletin puts the news of a customers' page into a notice, in the page's language and zone.
func wordBulletin(n *alert.Notice, b *fleet.Bulletin) {
	l := locale.For(b.Language)
	titles := xslices.Map(b.Components, func(c fleet.ComponentRef) string { return c.Title })
	subject := &alert.NoticeSubject{ID: b.ID, Title: bulletinTitle(l, b, titles), Start: b.Start.Time()}
	if b.End != 0 {
		subject.End = b.End.Time()
	}
	if b.Update != nil {
		subject.Status = b.Update.Status
		subject.Update = b.Update.Body
	}
	if b.Kind.IsMaintenance() {
		n.Maintenance = subject
	} else {
		n.Incident = subject
	}
	n.Type = string(b.Kind)
	n.Components = b.Components
	n.Summary = labelled(l, bulletinLabel(l, b), subject.Title)
	notes := []string{subject.Update, bulletinRemark(l, b), bulletinFacts(l, b, titles)}
	n.Notes = fleet.Without(notes, func(note string) bool { return note == "" })
}

func labelled(l *locale.Language, label, value string) string {
	return l.Text("notice.labelled", "label", label, "value", value)
}

func bulletinTitle(l *locale.Language, b *fleet.Bulletin, titles []string) string {
	names := l.Names(titles)
	if b.Measured {
		return cmp.Or(b.Title, l.Text("incident.outage", "names", names))
	}
	return cmp.Or(b.Title, names, l.Text("incident.untitled"))
}

func bulletinLabel(l *locale.Language, b *fleet.Bulletin) string {
	if b.Kind == fleet.IncidentUpdated {
		return l.Status(b.Update.Status)
	}
	return l.Text(kindLabels[b.Kind])
}

var kindLabels = map[fleet.BulletinKind]string{
	fleet.IncidentBegan:        "status.ongoing",
	fleet.IncidentResolved:     "status.resolved",
	fleet.IncidentPast:         "status.resolved",
	fleet.IncidentWithdrawn:    "status.withdrawn",
	fleet.IncidentClosed:       "notice.closed",
	fleet.MaintenanceAnnounced: "maintenance.untitled",
	fleet.MaintenanceMoved:     "notice.moved",
	fleet.MaintenanceCancelled: "notice.cancelled",
}

func bulletinRemark(l *locale.Language, b *fleet.Bulletin) string {
	switch {
	case b.Kind == fleet.IncidentWithdrawn:
		return l.Text("incident.withdrawn")
	case b.Kind == fleet.IncidentClosed:
		return l.Text("notice.closed_text")
	case b.Discount != "":
		return l.Text("incident.discount_reason", "reason", b.Discount)
	case b.Kind == fleet.IncidentBegan && b.Measured:
		return l.Text("incident.detected")
	}
	return ""
}

func bulletinFacts(l *locale.Language, b *fleet.Bulletin, titles []string) string {
	zone := fleet.Site{Zone: b.Zone}.Location()
	facts := l.Text("incident.affects_all")
	if len(titles) > 0 {
		facts = l.Text("incident.affects", "names", l.List(titles))
	}
	facts += "\n" + labelled(l, l.Text("notice.start"), l.DateTime(b.Start.Time().In(zone)))
	if b.End != 0 {
		facts += "\n" + labelled(l, l.Text("notice.end"), l.DateTime(b.End.Time().In(zone)))
	}
	return facts
}
