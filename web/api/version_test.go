package api_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"ajar/client"
)

// sendIf is send with one more header.
func (c caller) sendIf(header, value, route, body string) reply {
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequest(method, c.server.URL+client.Root+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set(header, value)
	response, err := c.server.Client().Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func TestOnlyOneEditOfAVersionIsSaved(t *testing.T) {
	c := tenant(t)
	c.expect(201, "PUT /fleets/web", `{"targets": ["shop.test"]}`)
	c.expect(201, "PUT /pages/staff", `{"private": true}`)
	for route, body := range map[string]string{
		"PUT /fleets/web":  `{"targets": ["shop.test"], "title": "Edit %d"}`,
		"PUT /pages/staff": `{"private": true, "site": {"title": "Edit %d"}}`,
	} {
		_, path, _ := strings.Cut(route, " ")
		read := c.expect(200, "GET "+path, "").header.Get("ETag")
		var saved, refused atomic.Int64
		var editors sync.WaitGroup
		for i := range 8 {
			editors.Go(func() {
				switch c.sendIf("If-Match", read, route, fmt.Sprintf(body, i)).status {
				case http.StatusOK:
					saved.Add(1)
				case http.StatusPreconditionFailed:
					refused.Add(1)
				}
			})
		}
		editors.Wait()
		equal(t, route+" saved and refused", [2]int64{saved.Load(), refused.Load()}, [2]int64{1, 7})

		again := fmt.Sprintf(body, 9)
		equal(t, "adding it again", c.sendIf("If-None-Match", "*", route, again).status, 412)
		equal(t, "deleting the old version", c.sendIf("If-Match", read, "DELETE "+path, "").status, 412)
		current := c.sendIf("If-Match", "*", route, again).header.Get("ETag")
		equal(t, "deleting the current one", c.sendIf("If-Match", read+", W/"+current, "DELETE "+path, "").status, 204)
		equal(t, "saving what was deleted", c.sendIf("If-Match", current, route, again).status, 412)
	}
}

func TestAPageThatIsPutBackLateStaysPrivate(t *testing.T) {
	c := tenant(t)
	early := c.expect(200, "PUT /pages/acme", `{"private": false}`).body
	c.expect(200, "PUT /pages/acme", `{"private": true}`)
	c.expect(409, "PUT /pages/acme", early)
	equal(t, "private", decode[client.Page](c.expect(200, "GET /pages/acme", "")).Private, true)
	c.expect(201, "PUT /pages/copy", early)
}

func TestARenameCanExpectTheNameThatWasRead(t *testing.T) {
	c := tenant(t)
	read := c.expect(200, "GET /organisation", "").header.Get("ETag")
	equal(t, "the first", c.sendIf("If-Match", read, "PATCH /organisation", `{"name": "First"}`).status, 204)
	equal(t, "the second", c.sendIf("If-Match", read, "PATCH /organisation", `{"name": "Second"}`).status, 412)
}

func TestFleetsSayWhereTheyArePublic(t *testing.T) {
	c := tenant(t)
	c.expect(201, "PUT /fleets/payroll", `{"targets": ["shop.test"]}`)
	c.expect(201, "PUT /fleets/web", `{"targets": ["shop.test"]}`)
	where := func() (text string) {
		for _, f := range list[client.FleetSummary](c, "/fleets") {
			text += f.Name + ":"
			for _, page := range f.PublicOn {
				text += page.Slug
			}
			text += " "
		}
		return text
	}
	equal(t, "at first", where(), "payroll: web: ")
	c.expect(201, "PUT /pages/shop", `{"private": false, "fleets": ["web"]}`)
	equal(t, "once published", where(), "payroll: web:shop ")
}
