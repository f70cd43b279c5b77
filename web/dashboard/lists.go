package dashboard

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"ajar/fleet"
	"ajar/internal/refusal"
)

const (
	// pageLength is how many rows a list shows at once.
	pageLength = 50
	// maxChoices is how many fleets a form offers to pick from. Past it, their names are typed.
	maxChoices = 60
)

// paging is the addresses of a list's neighbouring pages, where it has them.
type paging struct{ back, on, words string }

// pageOf cuts out the part of a list that ?page= asks for.
func pageOf[Item any](v *visit, items []Item) ([]Item, paging) {
	pages := max(1, (len(items)+pageLength-1)/pageLength)
	number, _ := strconv.Atoi(v.c.QueryParam("page")) // anything else is the first
	number = min(max(number, 1), pages)
	from := (number - 1) * pageLength
	to := min(number*pageLength, len(items))
	p := paging{words: strconv.Itoa(from+1) + " to " + strconv.Itoa(to) + " of " + strconv.Itoa(len(items))}
	if number > 1 {
		p.back = v.withQuery("page", strconv.Itoa(number-1))
	}
	if number < pages {
		p.on = v.withQuery("page", strconv.Itoa(number+1))
	}
	return items[from:to], p
}

// pageBefore reads the part of a log that ?before= asks for, newest first.
func pageBefore[Item any](v *visit, path string, read func(ctx context.Context, before int64, most int) ([]Item, error), id func(Item) int64) ([]Item, paging, error) {
	before, _ := strconv.ParseInt(v.c.QueryParam("before"), 10, 64) // anything else is the newest
	items, err := read(v.ctx, max(before, 0), pageLength+1)
	var p paging
	if before > 0 {
		p.back = v.link(path)
	}
	if len(items) > pageLength {
		items = items[:pageLength]
		p.on = v.link(path + "?before=" + strconv.FormatInt(id(items[pageLength-1]), 10))
	}
	return items, p, err
}

func (v *visit) withQuery(name, value string) string {
	query := v.c.Request().URL.Query()
	query.Set(name, value)
	return "?" + query.Encode()
}

// fleetNames lists the organisation's fleets, after any that were chosen and have since been removed.
func (v *visit) fleetNames(chosen []string) []string {
	names := make([]string, len(v.org.Fleets))
	present := map[string]bool{}
	for i, f := range v.org.Fleets {
		names[i] = f.Config.Name
		present[f.Config.Name] = true
	}
	return append(slices.DeleteFunc(slices.Clone(chosen), func(name string) bool { return present[name] }), names...)
}

// fleetField picks one fleet, or none if that has a label.
func (v *visit) fleetField(none string) field {
	in := field{name: "fleet", label: "Fleet", value: v.c.QueryParam("fleet"), required: none == ""}
	if len(v.org.Fleets) > maxChoices {
		in.code = true
		in.hint = "Its name."
		in.placeholder = none
		return in
	}
	if none != "" || len(v.org.Fleets) > 1 {
		in.options = []option{{label: cmp.Or(none, "Choose one")}}
	}
	for _, f := range v.org.Fleets {
		in.options = append(in.options, option{value: f.Config.Name, label: titleOf(f.Config)})
	}
	return in
}

func scopeOf(chosen []string) string {
	if len(chosen) == 0 {
		return "all"
	}
	return "some"
}

// chosenFleets reads a fleetChoice. An empty list means all, so it must never stand for none.
func (v *visit) chosenFleets() ([]string, error) {
	if v.text("scope") == "all" {
		return nil, nil
	}
	if names := v.words("fleets"); len(names) > 0 {
		return names, nil
	}
	return nil, refusal.Invalid("Pick at least one fleet, or choose all of them.")
}

func titleOf(f *fleet.Fleet) string { return cmp.Or(f.Title, f.Name) }

func (v *visit) now() fleet.Instant { return fleet.At(v.Service.Now()) }

// relative says how far an instant is from now.
func (v *visit) relative(at fleet.Instant) string {
	if gap := v.now().Sub(at); gap < 0 {
		return "in " + fleet.Lasting(-gap)
	}
	return fleet.Lasting(max(v.now().Sub(at), time.Second)) + " ago"
}
