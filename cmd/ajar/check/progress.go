package check

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"ajar/fleet"
)

// redrawInterval is also the first wait, so that a quick check shows nothing.
const redrawInterval = 200 * time.Millisecond

// Progress is one line that counts the doors tested. It is safe for concurrent use.
type Progress struct {
	stop, stopped chan struct{}
	stopOnce      sync.Once

	// mu guards the sums over all rounds, and each round's share of them.
	mu          sync.Mutex
	done, total int
}

// NewProgress starts drawing on w, which should be a terminal's standard error.
func NewProgress(w io.Writer) *Progress {
	p := &Progress{stop: make(chan struct{}), stopped: make(chan struct{})}
	go p.draw(w, time.Now())
	return p
}

// Track returns the function through which one round tells its progress, as prober.Job takes it.
func (p *Progress) Track() func(done, total int) {
	var lastDone, lastTotal int
	return func(done, total int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.done += done - lastDone
		p.total += total - lastTotal
		lastDone = done
		lastTotal = total
	}
}

// Stop erases the line. Nothing is written once it has returned.
func (p *Progress) Stop() {
	p.stopOnce.Do(func() { close(p.stop) })
	<-p.stopped
}

// draw uses only carriage returns and spaces, which every terminal knows.
func (p *Progress) draw(w io.Writer, start time.Time) {
	defer close(p.stopped)
	ticker := time.NewTicker(redrawInterval)
	defer ticker.Stop()
	widest := 0
	for {
		select {
		case <-ticker.C:
			line := p.line(time.Since(start))
			widest = max(widest, len(line))
			fmt.Fprintf(w, "\r%-*s", widest, line)
		case <-p.stop:
			if widest > 0 {
				fmt.Fprintf(w, "\r%s\r", strings.Repeat(" ", widest))
			}
			return
		}
	}
}

func (p *Progress) line(elapsed time.Duration) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.total == 0 {
		return fmt.Sprintf("Finding doors (%d s)", elapsed/time.Second)
	}
	return fmt.Sprintf("Tested %d of %s (%d s)", p.done, fleet.Count(p.total, "door"), elapsed/time.Second)
}
