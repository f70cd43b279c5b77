package spool

import (
	"os"
	"syscall"
)

func freeBytes(dir string) (int64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), os.NewSyscallError("statfs", err)
}

// allocate gives a file real blocks, which read as zeros.
func allocate(file *os.File, offset, length int64) error {
	return os.NewSyscallError("fallocate", syscall.Fallocate(int(file.Fd()), 0, offset, length))
}
