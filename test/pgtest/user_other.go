//go:build !unix

package pgtest

import "os/exec"

// Command prepares a program to run as the owner of clusters.
func Command(program string, args ...string) *exec.Cmd { return exec.Command(program, args...) }

// HandOver gives a file or folder to the owner of clusters.
func HandOver(string) error { return nil }
