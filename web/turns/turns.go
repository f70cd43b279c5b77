// Package turns bounds how many requests work for one organisation at a time. Unbounded, many
// costly ones would take the processors that everybody else's verdicts need.
package turns

import (
	"context"
	"net/http"
	"runtime"

	"github.com/labstack/echo/v4"

	"ajar/fleet"
	"ajar/internal/guard"
	"ajar/internal/refusal"
)

// New gives each organisation a turn for every second processor, and at least so many.
func New(minimum int) *guard.Turns { return guard.NewTurns(max(minimum, runtime.GOMAXPROCS(0)/2)) }

// Members are the turns of an organisation's own requests.
type Members struct{ reads, writes *guard.Turns }

// NewMembers has more for writes, which spend their time waiting for the database or the network.
func NewMembers() *Members { return &Members{reads: New(1), writes: New(4)} }

// Take waits for a request's turn. That ends with done, or once the response begins,
// so that a slow reader holds up nobody.
func (m *Members) Take(ctx context.Context, c echo.Context, org fleet.OrgID) (done func(), err error) {
	turns := m.writes
	if method := c.Request().Method; method == http.MethodGet || method == http.MethodHead {
		turns = m.reads
	}
	done, err = turns.Take(ctx, org)
	if err != nil {
		return nil, refusal.TooOften("This organisation has too many requests under way. Try again in a moment.")
	}
	c.Response().Before(done)
	return done, nil
}
