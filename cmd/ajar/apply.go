package main

import (
	"context"
	"fmt"
	"os"
	"reflect"

	"ajar/client"
	"ajar/config"
	"ajar/fleet"
	"ajar/internal/printable"
)

type applyCommand struct {
	File      string `short:"f" default:"ajar.yaml" placeholder:"FILE" help:"The fleet file, or a folder of them (${default})."`
	Server    string `required:"" placeholder:"URL" help:"Ajar's address."`
	Token     string `placeholder:"TOKEN" help:"An API token that can write, even for a dry run. Others on this machine can see a flag, so prefer the variable."`
	AllowHTTP bool   `name:"allow-http" help:"Allow plain HTTP to a server on another machine."`
	Scope     string `default:"default" placeholder:"NAME" help:"Change and remove only what was applied under this name (${default})."`
	Adopt     bool   `help:"Take over what the file names, even if it was made by hand or under another scope."`
	DryRun    bool   `help:"Show the difference, and change nothing."`
}

func (c *applyCommand) Run(ctx context.Context) error {
	api, err := client.New(c.Server, c.Token, c.AllowHTTP)
	if err != nil {
		return err
	}
	reading := config.Operator()
	reading.Partial = true // the server knows the other fleets
	file, err := config.Load(c.File, reading)
	if err != nil {
		return err
	}
	// A file that cannot be read is found before anything changes.
	imports := make([]config.Imported, len(file.Imported))
	for i, path := range file.Imported {
		imports[i], err = path.Read()
		if err != nil {
			return err
		}
	}
	if err := c.apply(ctx, api, file.Spec); err != nil {
		return err
	}
	for _, imported := range imports {
		if err := c.store(ctx, api, imported); err != nil {
			return fmt.Errorf("importing from %s: %w", imported.From, err)
		}
	}
	return nil
}

// apply passes over a file that has only `imported`, which must not empty its scope.
func (c *applyCommand) apply(ctx context.Context, api *client.Client, spec config.FileSpec) error {
	if reflect.ValueOf(spec).IsZero() {
		return nil
	}
	options := client.ApplyOptions{Scope: c.Scope, Adopt: c.Adopt, DryRun: c.DryRun}
	summary, err := api.ShowAndApply(ctx, os.Stdout, spec, options)
	if err != nil {
		return err
	}
	printInfo("%s", summary)
	return nil
}

func (c *applyCommand) store(ctx context.Context, api *client.Client, imported config.Imported) error {
	if c.DryRun {
		printInfo("It would also import what is new of %s.", fleet.List(client.CountImported(imported).Parts()))
		return nil
	}
	result, err := api.Import(ctx, imported)
	if err != nil {
		return err
	}
	if !result.IsEmpty() {
		printInfo("Imported %s from %s.", fleet.List(result.Parts()), imported.From)
	}
	const longest = 400
	for _, skipped := range result.Skipped {
		printInfo("%s", printable.Line(skipped, longest))
	}
	return nil
}
