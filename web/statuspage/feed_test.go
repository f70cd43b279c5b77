package statuspage

import (
	"bytes"
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/fleet/snapshot"
	"ajar/test/fixture"
)

type feedEntry struct {
	ID      string    `xml:"id"`
	Title   string    `xml:"title"`
	Updated time.Time `xml:"updated"`
	Content string    `xml:"content"`
}

func readFeed(t *testing.T, page *snapshot.Page) ([]byte, []feedEntry) {
	t.Helper()
	body, err := atomFeed(page, "https://status.example.com/")
	if err != nil {
		t.Fatal(err)
	}
	var feed struct {
		XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
		Updated time.Time   `xml:"updated"`
		Entries []feedEntry `xml:"entry"`
	}
	if err := xml.Unmarshal(body, &feed); err != nil || feed.Updated.IsZero() {
		t.Fatalf("%v: %s", err, body)
	}
	return body, feed.Entries
}

func TestFeedEntries(t *testing.T) {
	_, entries := readFeed(t, fixture.All()["degraded"])
	var titles []string
	for _, e := range entries {
		titles = append(titles, e.Title)
	}
	want := []string{
		"Check-in service: host c down", "Resolved: Check-in service: host b down", "Maintenance: Kernel upgrades",
		"Resolved: Check-in service outage", "Resolved: Check-in service outage",
	}
	if !slices.Equal(titles, want) {
		t.Fatalf("titles %q", titles)
	}
	e := entries[3]
	if e.ID != "https://status.example.com/incidents/outage" ||
		!strings.Contains(e.Content, "<strong>rolling it back</strong>") {
		t.Errorf("entry %+v", e)
	}
}

func TestTheFeedDoesNotChangeWithEachRound(t *testing.T) {
	for _, page := range []*snapshot.Page{fixture.All()["down"], fixture.Page()} {
		before, _ := readFeed(t, page)
		page.At = page.At.Add(time.Minute)
		for _, f := range page.Fleets {
			f.Until = f.Until.Add(-time.Minute)
		}
		if after, _ := readFeed(t, page); !bytes.Equal(before, after) {
			t.Errorf("before:\n%s\nafter:\n%s", before, after)
		}
	}
}
