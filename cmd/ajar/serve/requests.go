package serve

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"

	"ajar/account"
	"ajar/aggregator/metrics"
	"ajar/manage"
	"ajar/prober"
	"ajar/web"
	"ajar/web/autotls"
	"ajar/web/ping"
	"ajar/web/respcache"
)

// serveRequests answers on every listener until ctx ends, or one of them fails.
func (s *server) serveRequests(ctx context.Context) error {
	members, err := s.newMembersProber()
	if err != nil {
		return err
	}
	defer members.Close()
	a := s.aggregator
	service := &manage.Service{
		Store: s.db, Now: time.Now, Live: a.Publisher, Senders: s.senders, Prober: members, AllowNet: s.AllowNet,
	}
	accounts := &account.Service{
		Store:      s.db,
		CanMail:    s.Mail != nil,
		URL:        s.address(),
		OpenSignUp: s.OpenSignUp,
		MaxOrgs:    s.MaxOrgs,
		OIDC:       s.OIDC,
		Now:        time.Now,
		Log:        s.Log,
	}
	site := web.Handler(web.Options{
		Ingester:       a.Ingester,
		Assigner:       a.Assigner,
		Publisher:      a.Publisher,
		Ready:          func() bool { return !s.stopping.Load() },
		Service:        service,
		Accounts:       accounts,
		TrustedProxies: s.TrustedProxies,
		ClientIPHeader: s.ClientIPHeader,
		Log:            s.Log,
	})
	listeners, ctx := errgroup.WithContext(ctx)
	pools := s.newPools()
	plain := site
	if s.TLS != nil {
		certificates := s.certificates()
		plain = certificates.Handler(site)
		secure := tls.NewListener(pools.web.Listen(s.TLS), certificates.TLSConfig())
		listeners.Go(func() error { return s.listen(ctx, secure, site) })
	}
	listener := respcache.Listener{Listener: pools.web.Listen(s.Listener)}
	listeners.Go(func() error { return s.listen(ctx, listener, plain) })
	if s.Metrics != nil {
		listeners.Go(func() error { return s.listen(ctx, pools.metrics.Listen(s.Metrics), s.metricsHandler()) })
	}
	if s.CheckInMail != nil {
		mail := pools.mail.Listen(s.CheckInMail)
		listeners.Go(func() error { return ping.ServeMail(ctx, mail, s.ownName(), a.Ingester) })
	}
	if err := s.Storage.write(addressFile, s.address()); err != nil {
		s.Log.Warn("commands that print a link will need --url", "error", err)
	}
	s.Log.Info("serving the status page", "url", s.address())
	listeners.Go(func() error { return s.offerSetup(ctx, accounts) })
	return listeners.Wait()
}

// newMembersProber makes the prober for the look-ups that members ask for.
func (s *server) newMembersProber() (*prober.Prober, error) {
	options := s.Probing
	options.AllowNet = s.AllowNet
	options.Log = s.Log
	options.Sockets = socketsForMembers()
	return prober.New(options)
}

func (s *server) metricsHandler() http.Handler {
	a := s.aggregator
	return metrics.Handler(metrics.Sources{
		Store:     s.db,
		Publisher: a.Publisher,
		Backups:   s.Backups,
		Holding:   a.Judge.Holding,
		Accepted:  a.Ingester.Accepted,
		Takeovers: a.Judge.Takeovers,
		MaxSeries: s.MaxSeries,
		Now:       time.Now,
	})
}

// offerSetup shows the link that makes the operator's account, as soon as the database lets it.
func (s *server) offerSetup(ctx context.Context, accounts *account.Service) error {
	for {
		link, err := accounts.SetupLink(ctx)
		if err == nil {
			if link != "" {
				s.OnSetupLink(link)
			}
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
		}
	}
}

// address is the public one or, failing that, the one that is listened on.
func (s *server) address() string { return cmp.Or(s.URL, "http://"+s.Listener.Addr().String()+"/") }

func (s *server) ownName() string {
	address, _ := url.Parse(s.address()) // it was checked as a flag, or made here
	return address.Hostname()
}

func (s *server) certificates() *autotls.Certificates {
	o := s.ACME
	own := s.ownName()
	o.Dir = s.Storage.path("certificates")
	o.Now = time.Now
	o.Log = s.Log
	o.Allow = func(host string) bool {
		_, proved := s.aggregator.Publisher.PageAt(host)
		return proved || host == own
	}
	return autotls.New(o)
}
