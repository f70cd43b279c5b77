// Package pgtest gives tests, drills and benchmarks a real PostgreSQL: a throwaway cluster
// made from the machine's own binaries.
package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// ErrNoBinaries means that PostgreSQL is not installed.
var ErrNoBinaries = errors.New("PostgreSQL's initdb is not on PATH or in /usr/lib/postgresql")

// Cluster is a server on loopback whose user "ajar" needs no password.
type Cluster struct {
	// Dir is the data directory.
	Dir  string
	Port int
	bin  string
}

// NewCluster makes a cluster in a new folder under parent, or the temporary folder for "".
// It is not started. Settings are lines of postgresql.conf.
func NewCluster(parent string, settings ...string) (*Cluster, error) {
	c, err := newCluster(parent)
	if err != nil {
		return nil, err
	}
	if err := c.Run("initdb", "-D", c.Dir, "-U", "ajar", "-A", "trust", "-E", "UTF8", "--locale=C",
		"--no-sync"); err != nil {
		return nil, errors.Join(err, os.RemoveAll(c.Dir))
	}
	return c, c.configure(settings)
}

// NewStandby makes a streaming standby of a running cluster. It is not started.
func (c *Cluster) NewStandby(settings ...string) (*Cluster, error) {
	standby, err := newCluster(filepath.Dir(c.Dir))
	if err != nil {
		return nil, err
	}
	if err := c.Run("pg_basebackup", "-D", standby.Dir, "-d", c.URL("postgres"), "-R", "-c", "fast",
		"--no-sync"); err != nil {
		return nil, errors.Join(err, os.RemoveAll(standby.Dir))
	}
	return standby, standby.configure(settings)
}

func newCluster(parent string) (*Cluster, error) {
	// Debian keeps the server's programs off PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		return nil, ErrNoBinaries
	}
	initdb, err := filepath.EvalSymlinks(found[len(found)-1])
	if err != nil {
		return nil, err
	}
	c := &Cluster{bin: filepath.Dir(initdb)}
	c.Port, err = FreePort()
	if err != nil {
		return nil, err
	}
	c.Dir, err = os.MkdirTemp(parent, "ajar-postgres-")
	if err != nil {
		return nil, err
	}
	return c, HandOver(c.Dir)
}

func (c *Cluster) configure(settings []string) error {
	file, err := os.OpenFile(filepath.Join(c.Dir, "postgresql.conf"), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	fmt.Fprintf(file, "port = %d\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n", c.Port)
	for _, setting := range settings {
		fmt.Fprintln(file, setting)
	}
	return file.Close()
}

// Run runs one of PostgreSQL's programs, as the cluster's owner.
func (c *Cluster) Run(program string, args ...string) error {
	command := Command(filepath.Join(c.bin, program), args...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}

// URL is the address of one of the cluster's databases.
func (c *Cluster) URL(database string) string {
	return fmt.Sprintf("postgres://ajar@127.0.0.1:%d/%s?sslmode=disable", c.Port, database)
}

// Start starts the server, and waits until it takes connections.
func (c *Cluster) Start() error {
	return c.Run("pg_ctl", "start", "-w", "-D", c.Dir, "-l", filepath.Join(c.Dir, "server.log"))
}

// Crash stops the server with no checkpoint, so that it has to recover.
func (c *Cluster) Crash() error { return c.Run("pg_ctl", "stop", "-w", "-m", "immediate", "-D", c.Dir) }

// Promote makes a standby the primary.
func (c *Cluster) Promote() error { return c.Run("pg_ctl", "promote", "-w", "-D", c.Dir) }

// Remove stops the server if it runs, and deletes its data.
func (c *Cluster) Remove() error {
	_ = c.Crash() // it fails if the server is not running
	return os.RemoveAll(c.Dir)
}
