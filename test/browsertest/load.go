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

// Loader loads pages, several at once. It keeps its tabs, since a new one is most of what a load costs.
type Loader struct {
	browser *Browser
	// owner is the test with which the tabs close.
	owner *testing.T

	mu    sync.Mutex // guards idle, loads and the fields of each
	idle  []*Tab
	loads map[network.RequestID]*loading
}

// NewLoader returns one for a test and its subtests.
func (b *Browser) NewLoader(t *testing.T) *Loader {
	return &Loader{browser: b, owner: t, loads: map[network.RequestID]*loading{}}
}

// loading follows a request through its redirects.
type loading struct {
	Load
	lastData time.Time
	ended    chan struct{}
}

// request is called with mu held.
func (l *Loader) request(id network.RequestID) *loading {
	if l.loads[id] == nil {
		l.loads[id] = &loading{Load: Load{Unfinished: true}, ended: make(chan struct{})}
	}
	return l.loads[id]
}

func (l *Loader) record(event any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch e := event.(type) {
	case *network.EventResponseReceived:
		l.request(e.RequestID).Status = int(e.Response.Status)
	case *network.EventDataReceived:
		l.request(e.RequestID).lastData = time.Now()
	case *network.EventLoadingFailed:
		l.request(e.RequestID).end(e.ErrorText)
	case *network.EventLoadingFinished:
		l.request(e.RequestID).end("")
	}
}

func (l *loading) end(failure string) {
	if l.Unfinished {
		l.Unfinished = false
		l.Error = failure
		close(l.ended)
	}
}

// takeTab returns a tab that is the test's until it ends.
func (l *Loader) takeTab(t *testing.T) *Tab {
	var tab *Tab
	l.mu.Lock()
	if last := len(l.idle) - 1; last >= 0 {
		tab = l.idle[last]
		l.idle = l.idle[:last]
	}
	l.mu.Unlock()
	if tab == nil {
		tab = l.browser.open(&Tab{t: l.owner}, l.record)
	}
	tab.t = t
	t.Cleanup(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.idle = append(l.idle, tab)
	})
	return tab
}

// Load opens a page. Once its response has begun, it waits at most so long for the end.
func (l *Loader) Load(t *testing.T, url string, wait time.Duration) Load {
	t.Helper()
	tab := l.takeTab(t)
	var document *loading
	tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		result, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: url})
		l.mu.Lock()
		defer l.mu.Unlock()
		// A document's request has the ID of its loader.
		document = l.request(network.RequestID(result.LoaderID))
		return err
	}))
	select {
	case <-document.ended:
	case <-time.After(wait):
	}
	l.mu.Lock()
	load := document.Load
	load.Flowing = load.Unfinished && time.Since(document.lastData) < wait/2
	l.mu.Unlock()
	if load.Error == "" && !load.Unfinished {
		tab.Await(`document.readyState == "complete"`)
		load.Text = Eval[string](tab, `document.documentElement.innerText`)
	}
	return load
}
