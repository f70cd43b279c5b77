package main

import (
	"os"

	"ajar/config"
)

type schemaCommand struct{}

func (schemaCommand) Run() error {
	_, err := os.Stdout.Write(config.JSONSchema())
	return err
}
