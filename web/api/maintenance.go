package api

import (
	"context"
	"strconv"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/manage"
)

func (r routes) maintenance() {
	answer(r, operation("list-maintenance", "GET /maintenance", "List the windows under way and those of the next week"), caller.listMaintenance)
	answer(r, creating(operation("start-maintenance", "POST /maintenance", "Start a window now")), caller.startMaintenance)
	answer(r, operation("end-maintenance", "POST /maintenance/end", "End the hand-started windows of that scope"), caller.endMaintenance)
}

// Window is one stretch of maintenance.
type Window struct {
	Fleet string    `json:"fleet"`
	Title string    `json:"title,omitempty"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Hosts []string  `json:"hosts" doc:"It is empty when the window takes in the whole fleet."`

	key string
}

func (c caller) listMaintenance(ctx context.Context, in *Paging) (List[Window], error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return List[Window]{}, err
	}
	var all []Window
	for _, f := range o.Fleets {
		twins := map[fleet.Instant]int{}
		for _, w := range f.Maintenance {
			twins[w.Start]++
			key := oldestFirst(w.Start, f.Config.Name+" "+strconv.Itoa(twins[w.Start]))
			all = append(all, Window{f.Config.Name, w.Title, w.Start.Time(), w.End.Time(), listed(w.Hosts), key})
		}
	}
	return pageOf(in, all, func(w Window) string { return w.key }, func(w Window) Window { return w })
}

// Scope picks what maintenance is for.
type Scope struct {
	Fleet string   `json:"fleet,omitempty" doc:"With none, every fleet that has one of the hosts."`
	Hosts []string `json:"hosts,omitempty" maxItems:"100" doc:"With none, the whole fleet."`
}

// NewWindow starts maintenance.
type NewWindow struct {
	Scope
	Title    string `json:"title,omitempty"`
	Duration string `json:"duration" example:"30m"`
}

// Touched names the fleets whose maintenance changed.
type Touched struct {
	Fleets []string `json:"fleets"`
}

func (c caller) startMaintenance(ctx context.Context, in *struct{ Body NewWindow }) (Touched, error) {
	length, err := config.ParseDuration(in.Body.Duration)
	if err != nil {
		return Touched{}, refusal.Invalid("duration: %w", err)
	}
	names, err := c.StartMaintenance(ctx, manage.MaintenanceScope(in.Body.Scope), in.Body.Title, length)
	return Touched{listed(names)}, err
}

func (c caller) endMaintenance(ctx context.Context, in *struct{ Body Scope }) (Touched, error) {
	names, err := c.EndMaintenance(ctx, manage.MaintenanceScope(in.Body))
	return Touched{listed(names)}, err
}
