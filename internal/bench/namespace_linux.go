package main

import (
	"os"
	"syscall"
)

// isolated gives a process a network and mounts of its own. Without root that takes a user namespace too.
func isolated() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS}
	if os.Geteuid() != 0 {
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return attributes
}

// cover lays one file over another, for this process and its children alone.
func (r *run) cover(path, with string) {
	r.check(syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""))
	r.check(syscall.Mount(with, path, "", syscall.MS_BIND, ""))
	r.Cleanup(func() { _ = syscall.Unmount(path, syscall.MNT_DETACH) })
}
