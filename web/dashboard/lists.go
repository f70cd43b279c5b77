package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
)

const (
	// pageSize is how many rows a list shows at once.
	pageSize = 50
	// maxChoices is how many fleets a form offers to pick from. Past it, their names are typed.
	maxChoices = 60
)

// paging holds the addresses of a list's neighbouring pages, where it has them, and a label such as "1 to 50 of 80".
type paging struct{ prev, next, label string }

// pageOf cuts out the part of a list that ?page= asks for.
func pageOf[Item any](r *request, items []Item) ([]Item, paging) {
	pages := max(1, (len(items)+pageSize-1)/pageSize)
	number, _ := strconv.Atoi(r.QueryParam("page")) // anything else is the first
	number = min(max(number, 1), pages)
	from := (number - 1) * pageSize
	to := min(number*pageSize, len(items))
	p := paging{label: fmt.Sprintf("%d to %d of %d", from+1, to, len(items))}
	if number > 1 {
		p.prev = r.withQuery("page", strconv.Itoa(number-1))
	}
	if number < pages {
		p.next = r.withQuery("page", strconv.Itoa(number+1))
	}
	return items[from:to], p
}

// pageBefore reads the part of a log that ?before= asks for, newest first.
func pageBefore[Item any](
	r *request, path string, read func(ctx context.Context, before int64, limit int) ([]Item, error),
	id func(Item) int64,
) ([]Item, paging, error) {
	before, _ := strconv.ParseInt(r.QueryParam("before"), 10, 64) // anything else is the newest
	items, err := read(r.ctx, max(before, 0), pageSize+1)
	var p paging
	if before > 0 {
		p.prev = r.link(path)
	}
	if len(items) > pageSize {
		items = items[:pageSize]
		p.next = r.link(path + "?before=" + strconv.FormatInt(id(items[pageSize-1]), 10))
	}
	return items, p, err
}

func (r *request) withQuery(name, value string) string {
	query := r.Request().URL.Query()
	query.Set(name, value)
	return "?" + query.Encode()
}

// fleetNames lists the organisation's fleets, after any that were chosen and have since been removed.
func (r *request) fleetNames(chosen []string) []string {
	names := make([]string, len(r.org.Fleets))
	present := map[string]bool{}
	for i, f := range r.org.Fleets {
		names[i] = f.Config.Name
		present[f.Config.Name] = true
	}
	removed := xslices.Filter(chosen, func(name string) bool { return !present[name] })
	return append(removed, names...)
}

// fleetField picks one fleet, or none if that has a label.
func (r *request) fleetField(none string) field {
	in := field{name: "fleet", label: "Fleet", value: r.QueryParam("fleet"), required: none == ""}
	if len(r.org.Fleets) > maxChoices {
		in.code = true
		in.hint = "Its name."
		in.placeholder = none
		return in
	}
	if none != "" || len(r.org.Fleets) > 1 {
		in.options = []option{{label: cmp.Or(none, "Choose one")}}
	}
	for _, f := range r.org.Fleets {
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
func (r *request) chosenFleets() ([]string, error) {
	if r.text("scope") == "all" {
		return nil, nil
	}
	if names := r.words("fleets"); len(names) > 0 {
		return names, nil
	}
	return nil, refusal.Invalid("Pick at least one fleet, or choose all of them.")
}

func titleOf(f *fleet.Fleet) string { return cmp.Or(f.Title, f.Name) }

func (r *request) now() fleet.Instant { return fleet.At(r.Service.Now()) }

// relative says how far an instant is from now.
func (r *request) relative(at fleet.Instant) string {
	age := r.now().Sub(at)
	if age < 0 {
		return "in " + fleet.FormatDuration(-age)
	}
	return fleet.FormatDuration(max(age, time.Second)) + " ago"
}
