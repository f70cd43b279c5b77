package pgtest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
)

// These lie below the ports that the system hands out, so that no other socket is given
// one while its server is between a crash and a restart.
const firstPort, portCount = 12_000, 20_000

var (
	portOffset = rand.IntN(portCount)
	portsTried atomic.Int64
)

// FreePort returns a loopback port that nothing was listening on a moment ago, and
// that it has not returned before.
func FreePort() (port int, err error) {
	for range 100 {
		port = firstPort + (portOffset+int(portsTried.Add(1)))%portCount
		var listener net.Listener
		listener, err = net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("finding a free port: %w", err)
}
