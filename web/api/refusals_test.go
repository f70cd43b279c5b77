package api_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"ajar/client"
	"ajar/config"
	"ajar/store"
)

// statuses lists what the document says that a route like "GET /fleets/{name}" may answer.
func (d document) statuses(route string) (statuses []int) {
	method, pattern, _ := strings.Cut(route, " ")
	for _, status := range slices.Sorted(maps.Keys(d.Paths[pattern][strings.ToLower(method)].Responses)) {
		statuses = append(statuses, must(strconv.Atoi(status)))
	}
	return statuses
}

var (
	echoParameter     = regexp.MustCompile(`:(\w+)`)
	documentParameter = regexp.MustCompile(`\{\w+\}`)
)

// onlyDeclaredAnswers fails whichever test gets a status that the document does not list for the route.
func onlyDeclaredAnswers(t *testing.T, e *echo.Echo) echo.MiddlewareFunc {
	read := sync.OnceValue(func() (d document) {
		response := httptest.NewRecorder()
		e.ServeHTTP(response, httptest.NewRequest(http.MethodGet, client.Root+"/openapi.json", nil))
		if err := json.Unmarshal(response.Body.Bytes(), &d); err != nil {
			t.Error(err)
		}
		return d
	})
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			pattern := echoParameter.ReplaceAllString(strings.TrimPrefix(c.Path(), client.Root), "{$1}")
			if pattern == "/openapi.json" {
				return next(c)
			}
			route := c.Request().Method + " " + pattern
			declared := read().statuses(route)
			c.Response().Before(func() {
				if status := c.Response().Status; declared != nil && !slices.Contains(declared, status) {
					t.Errorf("%s answered %d, but declares only %v: see refusals.go", route, status, declared)
				}
			})
			return next(c)
		}
	}
}

func TestEveryRouteGivesTheErrorsThatItDeclares(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addOrg("acme")
	r.addOrg("rival")
	owner := r.as("acme", store.Owner)
	viewer := r.as("acme", store.Viewer)
	rival := r.as("rival", store.Owner)
	ids := furnish(owner)
	d := decode[document](owner.expect(200, "GET /openapi.json", ""))
	tooLarge := strings.Repeat(" ", config.MaxImportedBytes+1)

	for _, try := range tries {
		r.now.Add((10 * time.Second).Milliseconds()) // refills the limit on calling out
		r.step()
		route := try.route
		if method, _, _ := strings.Cut(route, " "); try.path != "" {
			route = method + " " + try.path
		}
		route = acmes(ids.Replace(route))
		body := ids.Replace(try.body)
		path, _, _ := strings.Cut(route, "?")
		// A conflict takes a history of its own, and a timeout or a limit takes time. Other tests have those.
		provoke := map[int]func() reply{
			400: func() reply { return owner.send(route, "") },
			401: func() reply { return caller{rig: r}.send(route, body) },
			403: func() reply { return viewer.send(route, body) },
			404: func() reply {
				if try.foreign {
					return rival.send(route, body)
				}
				return owner.send(documentParameter.ReplaceAllString(try.route, "nothing"), body)
			},
			412: func() reply { return owner.sendIf("If-Match", `"stale"`, route, body) },
			413: func() reply {
				if route == "POST /imported" {
					return owner.send(route, tooLarge)
				}
				return owner.send(route, tooLarge[:config.MaxBytes+1])
			},
			422: func() reply { return owner.send(path+"?unknown=1", body) },
		}
		for _, status := range d.statuses(try.route) {
			if provoke[status] == nil {
				continue
			}
			if got := provoke[status](); got.status != status {
				t.Errorf("%s declares %d, but gave %d (see refusals.go): %.200s", try.route, status, got.status, got.body)
			}
		}
		owner.expect(try.status, route, body)
	}

	r.db.Close()
	for _, try := range tries {
		rival.expect(503, documentParameter.ReplaceAllString(try.route, "1"), try.body)
	}
}

func TestABodyThatNeverEndsIsRefused(t *testing.T) {
	c := tenant(t)
	t.Parallel()
	conn := must(net.Dial("tcp", c.server.Listener.Addr().String()))
	defer conn.Close()
	must(fmt.Fprintf(conn, "POST %s/incidents HTTP/1.1\r\nHost: ajar.test\r\nAuthorization: Bearer %s\r\n"+
		"Content-Length: 100\r\n\r\n{", client.Root, c.token))
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	equal(t, "the status", response.StatusCode, http.StatusRequestTimeout)
}
