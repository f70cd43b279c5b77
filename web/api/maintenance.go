package api

import (
	"context"
	"strconv"

	"ajar/client"
	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/manage"
)

func (r routes) maintenance() {
	registerBody(r, "list-maintenance", "GET /maintenance", fromOverview(listMaintenance),
		"List the windows under way and those of the next week")
	registerBody(r, "start-maintenance", "POST /maintenance", caller.startMaintenance,
		"Start a window now", created)
	registerBody(r, "end-maintenance", "POST /maintenance/end", caller.endMaintenance,
		"End the hand-started windows of that scope")
}

func listMaintenance(o manage.Overview, in *Paging) (client.List[client.Window], error) {
	type keyedWindow struct {
		key    string
		window client.Window
	}
	var all []keyedWindow
	for _, f := range o.Fleets {
		sameStart := map[fleet.Instant]int{}
		for _, w := range f.Maintenance {
			sameStart[w.Start]++
			key := oldestFirst(w.Start, f.Config.Name+" "+strconv.Itoa(sameStart[w.Start]))
			all = append(all, keyedWindow{key: key, window: client.Window{
				Fleet: f.Config.Name,
				Title: w.Title,
				Start: w.Start.Time(),
				End:   w.End.Time(),
				Hosts: xslices.NonNil(w.Hosts),
			}})
		}
	}
	key := func(w keyedWindow) string { return w.key }
	return pageOf(in, all, key, func(w keyedWindow) client.Window { return w.window })
}

func (c caller) startMaintenance(ctx context.Context, in *struct{ Body client.NewWindow }) (client.Touched, error) {
	length, err := config.ParseDuration(in.Body.Duration)
	if err != nil {
		return client.Touched{}, refusal.Invalid("duration: %w", err)
	}
	names, err := c.StartMaintenance(ctx, manage.MaintenanceScope(in.Body.Scope), in.Body.Title, length)
	return client.Touched{Fleets: xslices.NonNil(names)}, err
}

func (c caller) endMaintenance(ctx context.Context, in *struct{ Body client.Scope }) (client.Touched, error) {
	names, err := c.EndMaintenance(ctx, manage.MaintenanceScope(in.Body))
	return client.Touched{Fleets: xslices.NonNil(names)}, err
}
