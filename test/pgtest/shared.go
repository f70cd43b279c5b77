package pgtest

import (
	"errors"
	"os"
	"sync"
	"testing"
)

// Throwaway are the settings of a cluster that no test crashes. With few buffers, dropping a database is quick.
var Throwaway = []string{
	"fsync = off", "full_page_writes = off", "wal_level = minimal", "max_wal_senders = 0",
	"shared_buffers = 32MB", "max_connections = 400",
}

var shared *Cluster

var startShared = sync.OnceValue(func() (err error) {
	shared, err = NewCluster("", Throwaway...)
	if err != nil {
		return err
	}
	return shared.Start()
})

// SharedServer is like NewServer, but all of a package's tests get the same one.
// Its TestMain must call RemoveShared.
func SharedServer(t testing.TB) Server {
	t.Helper()
	if os.Getenv(givenServer) != "" {
		return NewServer(t)
	}
	if err := startShared(); errors.Is(err, ErrNoBinaries) {
		Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	return Server(shared.URL("postgres"))
}

// RemoveShared removes the cluster that SharedServer started, if it did.
func RemoveShared() {
	if shared != nil {
		_ = shared.Remove()
	}
}
