package pgtest

import (
	"errors"
	"os"
	"sync"
	"testing"
)

var shared *Cluster

var startShared = sync.OnceValue(func() (err error) {
	shared, err = NewCluster("", "fsync = off", "max_connections = 400")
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
