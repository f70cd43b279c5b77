package serve

import (
	"context"
	"time"

	"ajar/aggregator"
	"ajar/aggregator/domains"
	"ajar/aggregator/jobs"
	"ajar/aggregator/monitor"
	"ajar/alert/outbox"
	"ajar/cmd/internal/probe"
	"ajar/config"
	"ajar/fleet"
	"ajar/store"
)

// startBackground starts all that runs beside the aggregator and answers no request.
// Loaded is the fleet file as it was first read.
func (s *server) startBackground(loaded config.Listing) *group {
	g := s.newGroup()
	s.startAlerting(g)
	s.startJobs(g)
	if s.Storage.DatabaseURL != "" {
		g.start(s.keepSnapshot)
	}
	if s.File != "" {
		g.start(func(ctx context.Context) { s.followFile(ctx, loaded) })
		g.start(s.storeImports)
	}
	for name, options := range s.Probers {
		options.AllowNet = s.AllowNet
		options.Sockets = s.socketsOfEachRegion()
		link := aggregator.LocalLink{Assigner: s.aggregator.Assigner, Ingester: s.aggregator.Ingester, Region: name}
		g.startVital(func(ctx context.Context) error {
			return probe.Run(ctx, link, s.Storage.path("region-"+name), options, s.Log)
		})
	}
	return g
}

func (s *server) startAlerting(g *group) {
	a := s.aggregator
	deliveries := &outbox.Outbox{
		Store:        s.db,
		Holding:      a.Judge.Holding,
		Destinations: a.Destinations,
		Page:         a.Publisher.FindPage,
		URL:          a.Publisher.BaseURL,
		Senders:      s.senders,
		Sockets:      socketsForAlerts(),
		Wake:         a.Alerts,
		Now:          time.Now,
		Log:          s.Log,
	}
	g.start(deliveries.Run)
	selfMonitor := &monitor.Monitor{
		Name:         s.name,
		Troubled:     a.Troubled,
		Destinations: func() []fleet.Destination { return a.Destinations(store.Operator) },
		Sender:       s.senders,
		Marker:       s.Storage.path("degraded"),
		Now:          time.Now,
		Log:          s.Log,
	}
	g.start(selfMonitor.Run)
	if s.HeartbeatURL != "" {
		heartbeat := monitor.Heartbeat{
			URL:    s.HeartbeatURL,
			Every:  s.HeartbeatEvery,
			Client: s.senders.Operator.Client,
			Judged: a.Judged,
			Log:    s.Log,
		}
		g.start(heartbeat.Run)
	}
}

func (s *server) startJobs(g *group) {
	fence := s.aggregator.Judge.Fence
	scheduled := &jobs.Jobs{
		Store:     s.db,
		Fence:     fence,
		Retention: s.Retention,
		Backups:   s.Backups,
		Now:       time.Now,
		Log:       s.Log,
	}
	g.start(scheduled.Run)
	latencies := &jobs.Latencies{
		Store:     s.db,
		Holding:   s.aggregator.Judge.Holding,
		Retention: s.Retention,
		Now:       time.Now,
		Log:       s.Log,
	}
	g.start(latencies.Run)
	lookups := domains.New(domains.Options{
		Store:     s.db,
		Fence:     fence,
		Bootstrap: s.RDAPBootstrap,
		AllowNet:  s.AllowNet,
		Now:       time.Now,
		Log:       s.Log,
	})
	g.start(lookups.Run)
}
