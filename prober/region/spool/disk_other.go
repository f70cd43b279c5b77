//go:build !linux

package spool

import "os"

// freeBytes takes the disk to be large: small ones are those of Linux containers.
func freeBytes(string) (int64, error) { return maxReserve * reserveShare, nil }

func allocate(file *os.File, offset, length int64) error {
	_, err := file.WriteAt(make([]byte, length), offset)
	return err
}
