package main

import (
	"context"

	"ajar/store"
)

type timerCommands struct {
	List timerList `cmd:"" help:"List the timers, with the paths at which they check in."`
}

type timerList struct {
	storageFlags
}

func (c *timerList) Run(ctx context.Context) error {
	return c.withStore(ctx, func(db *store.Store) error {
		fleets, err := db.Fleets(ctx, store.Operator)
		if err != nil {
			return err
		}
		checkIns, err := db.CheckIns(ctx)
		if err != nil {
			return err
		}
		rows := [][]string{{"TIMER", "PATH", "LAST CHECK-IN"}}
		for _, f := range fleets {
			if f.Ping != "" {
				rows = append(rows, []string{f.Fleet.Name, "/ping/" + f.Ping, clockOr(checkIns[f.ID], "never")})
			}
		}
		return printTable(rows)
	})
}
