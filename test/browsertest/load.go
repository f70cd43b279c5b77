package browsertest

import (
	"context"
	"crypto/x509"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// Trusting gives the browser a home of its own, in which it trusts a root.
func Trusting(t *testing.T, root *x509.Certificate) chromedp.ExecAllocatorOption {
	t.Helper()
	if _, err := exec.LookPath("certutil"); err != nil {
		missing(t, "certutil is not on the PATH; install libnss3-tools")
	}
	home := t.TempDir()
	database := filepath.Join(home, ".pki", "nssdb")
	file := filepath.Join(home, "root.der")
	if err := os.MkdirAll(database, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, root.Raw, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, arguments := range [][]string{{"-N", "--empty-password"}, {"-A", "-n", "root", "-t", "C,,", "-i", file}} {
		out, err := exec.Command("certutil", append(arguments, "-d", "sql:"+database)...).CombinedOutput()
		if err != nil {
			t.Fatalf("certutil: %v: %s", err, out)
		}
	}
	return chromedp.Env("HOME=" + home)
}

// Load is how the loading of a page went.
type Load struct {
	// Error is the browser's name for a failure, such as net::ERR_EMPTY_RESPONSE.
	Error  string
	Status int
	// Unfinished marks a page that was still loading, and Flowing one whose bytes were still coming.
	Unfinished, Flowing bool
	// Text is what the page shows.
	Text string
}

// loading follows a tab's first document through its redirects.
type loading struct {
	mu       sync.Mutex // guards all but ended
	request  network.RequestID
	load     Load
	lastData time.Time
	ended    chan struct{}
}

func (l *loading) record(event any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if l.request == "" {
			l.request = e.RequestID
		}
	case *network.EventResponseReceived:
		if e.RequestID == l.request {
			l.load.Status = int(e.Response.Status)
		}
	case *network.EventDataReceived:
		l.lastData = time.Now()
	case *network.EventLoadingFailed:
		l.end(e.RequestID, e.ErrorText)
	case *network.EventLoadingFinished:
		l.end(e.RequestID, "")
	}
}

func (l *loading) end(request network.RequestID, failure string) {
	if request == l.request && l.load.Unfinished {
		l.load.Unfinished = false
		l.load.Error = failure
		close(l.ended)
	}
}

// Load opens a page in a new tab. Once its response has begun, it waits at most so long for the end.
func (b *Browser) Load(t *testing.T, url string, wait time.Duration) Load {
	t.Helper()
	l := &loading{load: Load{Unfinished: true}, ended: make(chan struct{})}
	tab := b.open(&Tab{t: t}, l.record)
	tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: url})
		return err
	}))
	select {
	case <-l.ended:
	case <-time.After(wait):
	}
	l.mu.Lock()
	load := l.load
	load.Flowing = load.Unfinished && time.Since(l.lastData) < wait/2
	l.mu.Unlock()
	if load.Error == "" && !load.Unfinished {
		tab.Await(`document.readyState == "complete"`)
		load.Text = Eval[string](tab, `document.documentElement.innerText`)
	}
	return load
}
