package main

import (
	"os"

	"ajar/fleet/fleetfile"
)

type schemaCommand struct{}

func (schemaCommand) Run() error {
	_, err := os.Stdout.Write(fleetfile.JSONSchema())
	return err
}
