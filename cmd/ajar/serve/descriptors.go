package serve

import (
	"ajar/internal/connpool"
	"ajar/internal/fdlimit"
)

// pools divide the visitors' descriptors, so that a crowd at one listener shuts nobody out of another.
type pools struct{ web, mail, metrics *connpool.Pool }

func (s *server) newPools() pools {
	const maxMail = 1000
	const maxMetrics = 100
	share := fdlimit.ForServer().Visitors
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
func socketsForMembers() int { return fdlimit.ForServer().Probes / 6 }

func (s *server) socketsOfEachRegion() int {
	return (fdlimit.ForServer().Probes - socketsForMembers()) / len(s.Probers)
}
