//go:build !linux

package main

import (
	"errors"
	"syscall"
)

func isolated() *syscall.SysProcAttr { return nil }

func (r *run) cover(string, string) { r.check(errors.ErrUnsupported) }

func uncache(string) {}
