//go:build unix

package fdlimit

import "syscall"

func limit() int {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return maxDescriptors
	}
	return int(min(files.Cur, maxDescriptors))
}
