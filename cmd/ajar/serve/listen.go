package serve

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"ajar/internal/connpool"
	"ajar/web/respcache"
)

const (
	// shutdownTimeout is how long open requests get at shutdown.
	shutdownTimeout = 10 * time.Second
	// firstByteDelay lets a connection that was just accepted send its request,
	// which net/http would drop once it is shutting down.
	firstByteDelay = 100 * time.Millisecond
)

func connContext(ctx context.Context, conn net.Conn) context.Context {
	return connpool.ConnContext(respcache.ConnContext(ctx, conn), conn)
}

// listen serves until ctx ends, and then finishes the open requests.
func (s *server) listen(ctx context.Context, listener net.Listener, handler http.Handler) error {
	web := &http.Server{
		Handler:           handler,
		ConnContext:       connContext,
		ConnState:         connpool.ConnState,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug),
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
	}
	stopped := make(chan error, 1)
	go func() { stopped <- web.Serve(listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	listener.Close()
	<-stopped
	time.Sleep(firstByteDelay)
	finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := web.Shutdown(finishing); errors.Is(err, context.DeadlineExceeded) {
		s.Log.Warn("some requests were cut off by the shutdown")
		web.Close()
	}
	return nil
}
