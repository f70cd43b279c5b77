package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/xslices"
	"ajar/store"
	"ajar/web/view"
)

// keyField returns the field that a key's declaration describes, with what a spec has for it.
func keyField(k config.Key, spec any) field {
	hint, _, _ := strings.Cut(k.Doc, ". ")
	fallback, _, _ := strings.Cut(strings.ReplaceAll(k.Otherwise, "`", ""), ",")
	in := field{
		name:        k.Name,
		label:       k.Label,
		hint:        sentence(hint),
		value:       k.Text(spec),
		placeholder: cmp.Or(k.Default, view.Capital(fallback)),
	}
	if k.IsLong() {
		in.rows = 3
	}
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

// fields returns one part of a fleet's or a timer's form.
func (d draft) fields(r *request, part string) (fields []field) {
	for _, k := range keysIn[config.Spec](part) {
		in := keyField(k, d.spec)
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
		case "ip":
			in.options = familyOptions
			in.value = k.Text(config.Spec{IP: slices.Compact(slices.Sorted(slices.Values(d.spec.IP)))})
		}
		fields = append(fields, in)
	}
	return fields
}

// source lays the posted form over a draft. Whatever the form has no field for stays as it is.
func (r *request) source(d draft) (config.Source[config.Spec], error) {
	posted := url.Values{}
	for _, k := range config.Keys[config.Spec]() {
		if k.Label != "" {
			posted[k.Name] = r.posted[k.Name]
		}
	}
	if d.timer {
		if r.text("period") == "" && r.text("cron") == "" {
			return nil, fieldError("period", "give either a period or a cron schedule")
		}
		if r.text("cron") == "" {
			posted.Set("zone", "")
		}
		return config.Form(d.spec, posted), nil
	}
	stored := d.spec.Targets
	d.spec.Targets = nil
	for i, row := range r.postedRows() {
		d.spec.Targets = append(d.spec.Targets, row.origin(stored))
		for key, text := range row.values {
			posted.Set(targetField(i, key), text)
		}
	}
	if len(d.spec.Targets) == 0 {
		return nil, fieldError(targetField(0, "url"), "a fleet needs at least one target")
	}
	return config.Form(d.spec, posted), nil
}

// spareTargets is how many empty rows a form has for new targets.
const spareTargets = 2

var rowKeys = keysIn[config.TargetSpec]("target")

func targetField(row int, key string) string { return fmt.Sprintf("targets[%d].%s", row, key) }

// targetRow is a target as the form shows it.
type targetRow struct {
	// was is the place and the URL of the stored target that the row began as, or empty.
	was string
	// values are by the names of rowKeys.
	values map[string]string
}

func newTargetRow(was string, value func(config.Key) string) targetRow {
	row := targetRow{was: was, values: map[string]string{}}
	for _, k := range rowKeys {
		row.values[k.Name] = value(k)
	}
	return row
}

// postedRows leaves out the rows with no URL, so that each has the place that problems name it by.
func (r *request) postedRows() (rows []targetRow) {
	for i := 0; r.posted.Has(targetField(i, "url")); i++ {
		if r.text(targetField(i, "url")) != "" {
			value := func(k config.Key) string { return r.posted.Get(targetField(i, k.Name)) }
			rows = append(rows, newTargetRow(r.text(targetField(i, "was")), value))
		}
	}
	return rows
}

// targetRows returns the rows that were posted, if the form was refused, and otherwise the stored ones.
func (f *form) targetRows(stored []config.TargetSpec) (rows []targetRow) {
	for i, t := range stored {
		rows = append(rows, newTargetRow(fmt.Sprint(i, " ", t.URL), func(k config.Key) string { return k.Text(t) }))
	}
	if f.refusal != nil {
		rows = f.req.postedRows()
	}
	return append(rows, make([]targetRow, spareTargets)...)
}

// field returns a key's field in the row at place i. Rows are one line each, with no hints.
func (row targetRow) field(i int, k config.Key) field {
	return field{
		name:        targetField(i, k.Name),
		label:       k.Label,
		value:       row.values[k.Name],
		keepValue:   true,
		placeholder: k.Default,
		code:        k.Of == "address",
	}
}

// origin finds the stored target that the row began as, which somebody else may have moved or removed.
func (row targetRow) origin(stored []config.TargetSpec) config.TargetSpec {
	place, shown, _ := strings.Cut(row.was, " ")
	isSame := func(t config.TargetSpec) bool { return t.URL.String() == shown }
	i, _ := strconv.Atoi(place) // a new row has no URL to match either
	if i < 0 || i >= len(stored) || !isSame(stored[i]) {
		i = slices.IndexFunc(stored, isSame)
	}
	if i < 0 {
		return config.TargetSpec{}
	}
	return stored[i]
}

// unshown names the settings that only the YAML has.
func unshown(s config.Spec) (kept []string) {
	hasLabels := func(h config.Named[config.HostSpec]) bool { return h.Value.Standby || len(h.Value.Labels) > 0 }
	if slices.ContainsFunc(s.Hosts, hasLabels) {
		kept = append(kept, "host labels")
	}
	for _, k := range keysIn[config.TargetSpec]("") {
		if slices.ContainsFunc(s.Targets, func(t config.TargetSpec) bool { return k.IsSet(t) }) {
			kept = append(kept, "`"+k.Name+"`")
		}
	}
	for _, k := range keysIn[config.Spec]("") {
		if k.IsSet(s) {
			kept = append(kept, "`"+k.Name+"`")
		}
	}
	return kept
}
