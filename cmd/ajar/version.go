package main

import (
	"fmt"

	"ajar/cmd/internal/program"
)

// release is set by the linker in release packages and images.
var release string

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println("ajar", program.Version(release))
	return err
}
