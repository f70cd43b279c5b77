//go:build unix

package pgtest

import (
	"os"
	"os/exec"
	"syscall"
)

// nobody owns the cluster when tests run as root, which PostgreSQL and PgBouncer refuse.
const nobody = 65534

// Command prepares a program to run as the owner of clusters.
func Command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir = "/"
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}

// HandOver gives a file or folder to the owner of clusters.
func HandOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}
