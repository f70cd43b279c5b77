package main

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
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

// uncache has a program read from disk at its next start, as after a reboot. One that was
// only just written is mapped in larger pieces, which count as several more MiB of its memory.
func uncache(path string) {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_ = file.Sync() // at worst the figures are those of a new file
		_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
	}
}
