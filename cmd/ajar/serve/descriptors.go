package serve

import (
	"ajar/internal/connpool"
	"ajar/internal/guard"
)

// These are how many sockets each part may hold. What they leave over is for the database and the spool,
// and for alerts, which may overshoot for a while and do not count their idle connections.
func socketsForProbes() int   { return guard.Descriptors() * 3 / 8 }
func socketsForVisitors() int { return guard.Descriptors() * 3 / 8 }
func socketsForAlerts() int   { return guard.Descriptors() / 16 }

// pools divide the visitors' descriptors, so that a crowd at one listener shuts nobody out of another.
type pools struct{ web, mail, metrics *connpool.Pool }

func (s *server) newPools() pools {
	const maxMail = 1000
	const maxMetrics = 100
	share := socketsForVisitors()
	var mail, metrics int
	if s.CheckInMail != nil {
		mail = min(share/4, maxMail)
	}
	if s.Metrics != nil {
		metrics = min(share/16, maxMetrics)
	}
	return pools{
		web:     connpool.New(share-mail-metrics, s.Log),
		mail:    connpool.New(mail, s.Log),
		metrics: connpool.New(metrics, s.Log),
	}
}

// socketsForMembers is the part of the probes' share that members' look-ups may take.
func socketsForMembers() int { return socketsForProbes() / 6 }

func (s *server) socketsOfEachRegion() int {
	return (socketsForProbes() - socketsForMembers()) / len(s.Probers)
}
