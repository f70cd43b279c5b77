package dashboard

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/xslices"
	"ajar/store"
	"ajar/web/view"
)

// describeKey returns the field that a key's declaration describes.
func describeKey(k config.Key) field {
	fallback, _, _ := strings.Cut(strings.ReplaceAll(k.Otherwise, "`", ""), ",")
	in := field{name: k.Name, label: k.Label, hint: hintOf(k), placeholder: cmp.Or(k.Default, view.Capital(fallback))}
	if k.Control() == config.Lines {
		in.rows = 3
	}
	return in
}

func hintOf(k config.Key) string {
	first, _, _ := strings.Cut(k.Doc, ". ")
	return cmp.Or(k.Hint, sentence(first))
}

// keyField is describeKey with what a spec has for the key.
func keyField(k config.Key, spec any) field {
	in := describeKey(k)
	in.value = k.Text(spec)
	return in
}

// keysIn returns the keys that are declared for one part of a form.
func keysIn[T any](part string) []config.Key {
	return slices.DeleteFunc(slices.Clone(config.Keys[T]()), func(k config.Key) bool { return k.Form != part })
}

var familyOptions = []option{
	{label: "Whichever DNS publishes"},
	{value: "4, 6", label: "Both are required"},
	{value: "4", label: "IPv4 only"},
	{value: "6", label: "IPv6 only"},
}

// publicOptions keeps a `public: true` that was written out.
func publicOptions(stored string) []option {
	yes := option{label: "Yes, on the pages that show it"}
	if stored == "true" {
		yes.value = stored
	}
	return []option{yes, {value: "false", label: "No, except through a component"}}
}

// fields returns one part of a fleet's or a timer's form.
func (d draft) fields(r *request, part string) (fields []field) {
	for _, k := range keysIn[config.Spec](part) {
		in := keyField(k, d.start())
		switch k.Name {
		case "title":
			in.placeholder = d.name
		case "zone":
			in.placeholder = r.org.Live.Site.Location().String()
		case "interval":
			in.hint += " Your quota’s shortest is " + fleet.FormatDuration(r.org.Quota.Interval) + "."
		case "hosts":
			in.hint += " Put spaces between them."
			in.code = true
		case "regions":
			names := xslices.Map(r.org.Regions, func(region store.Region) string { return region.Name })
			in.hint += " There are: " + cmp.Or(fleet.List(names), "none yet") + "."
			in.code = true
		case "cron":
			in.code = true
		case "public":
			in.options = publicOptions(in.value)
		case "ip":
			in.options = familyOptions
			in.value = k.Text(config.Spec{IP: xslices.Set(d.start().IP)})
		}
		fields = append(fields, in)
	}
	return fields
}

// source lays the posted form over a draft. Whatever the form has no field for stays as it is.
func (r *request) source(d draft) config.Source[config.Spec] {
	posted := url.Values{}
	for _, k := range config.Keys[config.Spec]() {
		if k.Label != "" {
			posted[k.Name] = r.posted[k.Name]
		}
	}
	if d.timer && r.text("cron") == "" {
		posted.Set("zone", "")
	}
	for name, values := range r.posted {
		if !d.timer && strings.HasPrefix(name, "targets[") {
			posted[name] = values
		}
	}
	return config.DraftForm(d.start(), posted)
}

// checkEssentials asks for what makes it a fleet or a timer, in the form's own words.
func (r *request) checkEssentials(d draft) error {
	switch {
	case d.timer && r.text("period") == "" && r.text("cron") == "":
		return fieldError("period", "give either a period or a cron schedule")
	case !d.timer && !config.ReadForm(d.start(), r.posted).Field("targets").IsSet():
		return fieldError("targets[0].url", "a fleet needs at least one target")
	}
	return nil
}

// targets returns those that were posted, if the form has come back, and otherwise the stored ones.
func (f *form) targets(d draft) entryList {
	var posted url.Values
	if f.resent {
		posted = f.req.posted
	}
	return listOf(config.ReadForm(d.start(), posted).Field("targets"))
}

// unshown names the settings that only the YAML has.
func unshown(s config.Spec) (kept []string) {
	hasLabels := func(h config.Named[config.HostSpec]) bool { return h.Value.Standby || len(h.Value.Labels) > 0 }
	if slices.ContainsFunc(s.Hosts, hasLabels) {
		kept = append(kept, "host labels")
	}
	for _, k := range keysIn[config.Spec]("") {
		if k.IsSet(s) {
			kept = append(kept, "`"+k.Name+"`")
		}
	}
	return kept
}
