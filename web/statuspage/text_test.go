package statuspage

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/test/fixture"
)

// The first release stored all of this, so it is the pages that have to bound it.
func TestStoredTextCannotSwellAResponse(t *testing.T) {
	page := fixture.Page(fixture.NewFleet(7, "web", "Web", fixture.Hosts("a")).Since(time.Hour))
	table := strings.Repeat("|a", 4000) + "\n" + strings.Repeat("|-", 4000) + "\n" + strings.Repeat("a\n", 8000)
	long := strings.Repeat(`"<`, 32<<10)
	for n := range 300 {
		incident := fleet.Incident{
			ID:     fmt.Sprint("i", n),
			Fleet:  7,
			Title:  "Long",
			Manual: true,
			Impact: fleet.Minor,
			Start:  fixture.Now - 1,
		}
		for _, body := range []string{
			long, long, long, table, fmt.Sprint("Latest of ", n, ". ", long[:n%2*len(long)]),
		} {
			incident.Updates = append(incident.Updates, fleet.Update{
				At:     fixture.Now,
				Status: fleet.Identified,
				Body:   body,
			})
		}
		page.Incidents = append(page.Incidents, incident)
	}
	h := serveOne(page)
	now := fixture.Now.Time().In(page.Site.Location())
	for _, path := range []string{
		"/", "/fleets/web", "/fleets/web/" + now.Format(time.DateOnly), "/incidents", "/incidents/i0",
		"/reports/" + now.Format("2006-01"),
		"/feed.atom", "/api/v2/summary.json", "/api/v2/incidents.json",
	} {
		if reply := get(h, path); reply.Code != http.StatusOK || reply.Body.Len() > 4<<20 {
			t.Errorf("%s has status %d and %d KiB", path, reply.Code, reply.Body.Len()>>10)
		}
	}
	says(t, read(t, h, "/incidents"), "Latest of 0.", "Latest of 298.", "See the incident's own page")
	omits(t, read(t, h, "/incidents/i299"), "See the incident's own page")
}
