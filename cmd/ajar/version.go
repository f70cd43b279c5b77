package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in release packages and images.
var release string

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Printf("ajar %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

// version is the release, or else the tag or commit that Go found in the clone.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(release, info.Main.Version)
	}
	return cmp.Or(release, "development")
}
