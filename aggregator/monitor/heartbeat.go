package monitor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"
)

// Heartbeat pings a URL while rounds are being judged, so that something else can watch Ajar.
type Heartbeat struct {
	// URL is usually a secret, and is never logged.
	URL    string
	Every  time.Duration
	Client *http.Client
	// Judged yields after each round that was judged in time and was not unknown.
	Judged <-chan struct{}
	Log    *slog.Logger
}

// Run pings until ctx ends.
func (h Heartbeat) Run(ctx context.Context) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-h.Judged:
		}
		err := h.ping(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			h.Log.Warn("the heartbeat is not getting through", "error", err)
		}
		failing = err != nil
		pause(ctx, h.Every)
		select {
		case <-h.Judged: // a round judged during the pause does not vouch for now
		default:
		}
	}
}

func (h Heartbeat) ping(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.URL, nil)
	if err != nil {
		return errors.New("its URL is not valid")
	}
	response, err := h.Client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it was answered with status %d", response.StatusCode)
	}
	return nil
}
