package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
)

type regionCommands struct {
	Add    regionAdd    `cmd:"" help:"Add a region and print its token."`
	List   regionList   `cmd:"" help:"List the regions."`
	Revoke regionRevoke `cmd:"" help:"End a region's token. Its past reports stay."`
}

type regionAdd struct {
	Name string `arg:"" help:"Its name, such as aws-us-east-1. The status page shows it."`
	creatingStorageFlags
}

func (c *regionAdd) Run(ctx context.Context, db *store.Store) error {
	token, err := db.AddRegion(ctx, c.Name, fleet.At(time.Now()))
	if err != nil {
		return err
	}
	printInfo("Added region %s. Its token is shown only now; give it to `ajar probe` as AJAR_TOKEN.", c.Name)
	_, err = fmt.Println(token)
	return err
}

type regionList struct {
	storageFlags
}

func (c *regionList) Run(ctx context.Context, db *store.Store) error {
	regions, err := db.Regions(ctx)
	if err != nil {
		return err
	}
	rows := [][]string{{"REGION", "STATE", "LAST CALL", "SPOOLED", "SOURCE ADDRESSES"}}
	for _, r := range regions {
		sources := cmp.Or(wire.FormatAddrs(r.Sources), "not known")
		rows = append(rows, []string{r.Name, r.State(), formatTime(r.Seen, "never"), strconv.Itoa(r.Backlog), sources})
	}
	return printTable(rows)
}

type regionRevoke struct {
	Name string `arg:"" help:"The region."`
	storageFlags
}

func (c *regionRevoke) Run(ctx context.Context, db *store.Store) error {
	return db.RevokeRegion(ctx, c.Name, fleet.At(time.Now()))
}
