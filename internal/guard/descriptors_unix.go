//go:build unix

package guard

import "syscall"

// Descriptors is how many files and sockets the process may have open.
func Descriptors() int {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return maxDescriptors
	}
	return int(min(files.Cur, maxDescriptors))
}
