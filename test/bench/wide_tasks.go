package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// task is one thing that a user does. Capitals in it are filled in by the visitor.
type task struct {
	// what is a request such as "PUT /api/v1/fleets/extra", a form as "FORM page", or a command.
	what string
	// body is JSON, or for a form its action and then what is typed into it, as in "/mutes?length=1h".
	body string
	// keeps is the word that stands, from then on, for the id in the answer.
	keeps string
}

func reading(routes ...string) (tasks []task) {
	for _, route := range routes {
		tasks = append(tasks, task{what: http.MethodGet + " " + route})
	}
	return tasks
}

func running(commands ...string) (tasks []task) {
	for _, command := range commands {
		tasks = append(tasks, task{what: "ajar " + command})
	}
	return tasks
}

// everyTask leaves the installation as it found it, but for its history.
func (e estate) everyTask() []task {
	return slices.Concat(
		reading(publicReads...), reading(memberReads...),
		reading("/reports/YEAR", "/api/v1/export", "/api/v1/metrics", "/api/v1/alarms", "/app/o/main/alarms",
			"/api/v1/fleets/FLEET/latency?window=365d", "/app/o/main/fleets/FLEET/latency", "/app/o/main/import"),
		e.pageTasks(), e.fleetTasks(), incidentTasks, onCallTasks, teamTasks, commandTasks)
}

// pageTasks are about a customers' page with a component for every five fleets.
func (e estate) pageTasks() []task {
	var components []string
	for fleets := range slices.Chunk(fleetNames(e.fleets), 5) {
		components = append(components, fmt.Sprintf(`{"name": "%s", "group": "Group %d", "fleets": ["%s"]}`,
			fleets[0], len(components)/10, strings.Join(fleets, `", "`)))
	}
	page := `{"private": false, "site": {"title": "Shop", "components": [` + strings.Join(components, ",") + `]}}`
	return slices.Concat(
		[]task{{what: "PUT /api/v1/pages/shop", body: page}},
		reading("/s/shop/", "/s/shop/status.json", "/s/shop/reports/YEAR", "/s/shop/reports/MONTH", "/s/shop/feed.atom",
			"/s/shop/maintenance.ics", "/s/shop/widget", "/s/shop/api/v2/summary.json"),
		[]task{
			{what: "FORM /app/o/main/pages/shop", body: "/pages/shop?title=Store"},
			{what: "DELETE /api/v1/pages/shop"},
		})
}

func fleetNames(count int) (names []string) {
	for i := range count {
		names = append(names, fleetName(i))
	}
	return names
}

func (e estate) fleetTasks() []task {
	return []task{
		{what: "PUT /api/v1/fleets/extra", body: "{" + strings.ReplaceAll(e.shape.spec, "NAME", "extra") + "}"},
		{what: "FORM /app/o/main/fleets/extra/edit", body: "/fleets/extra/edit?title=Extra"},
		{what: "FORM /app/o/main/fleets/extra/yaml", body: "/fleets/extra/yaml"},
		{what: "POST /api/v1/fleets/extra/pause"},
		{what: "FORM /app/o/main/fleets/extra", body: "/fleets/extra/resume"},
		{what: "FORM /app/o/main/fleets/extra/rename", body: "/fleets/extra/rename?name=spare"},
		{what: "ajar fleet pause spare"},
		{what: "ajar fleet resume spare"},
		{what: "POST /api/v1/fleets/spare/rename", body: `{"name": "extra"}`},
		{what: "DELETE /api/v1/fleets/extra"},
		{what: "POST /api/v1/maintenance", body: `{"fleet": "FLEET", "duration": "30m"}`, keeps: "WINDOW"},
		{what: "PATCH /api/v1/maintenance/WINDOW", body: `{"duration": "2h"}`},
		{what: "DELETE /api/v1/maintenance/WINDOW"},
		{what: "FORM /app/o/main/maintenance", body: "/maintenance?fleet=FLEET&length=1h"},
		{what: "POST /api/v1/maintenance/end", body: `{"fleet": "FLEET"}`},
	}
}

var incidentTasks = []task{
	{what: "POST /api/v1/incidents", body: `{"title": "Slow", "fleet": "FLEET"}`, keeps: "OPENED"},
	{what: "PATCH /api/v1/incidents/OPENED", body: `{"title": "Very slow"}`},
	{what: "FORM /app/o/main/incidents/OPENED", body: "/incidents/OPENED?body=On+it."},
	{what: "POST /api/v1/incidents/OPENED/notes", body: `{"body": "Ours."}`},
	{what: "DELETE /api/v1/incidents/OPENED"},
	{what: "POST /api/v1/incidents/INCIDENT/updates", body: `{"status": "postmortem", "body": "It was **DNS**."}`},
	{what: "PUT /api/v1/incidents/INCIDENT/discount", body: `{"reason": "Our firewall."}`},
	{what: "ajar incident discount INCIDENT --undo"},
}

var onCallTasks = []task{
	{what: "POST /api/v1/destinations", body: `{"webhook": "NEARBY", "events": ["cert.revoked"]}`, keeps: "HOOK"},
	{what: "FORM /app/o/main/destinations/HOOK", body: "/destinations/HOOK?name=renamed"},
	{what: "DELETE /api/v1/destinations/HOOK"},
	{what: "POST /api/v1/mutes", body: `{"fleets": ["FLEET"], "duration": "30m"}`},
	{what: "POST /api/v1/mutes/end", body: `{"fleets": ["FLEET"]}`},
	{what: "ajar mute --all --for 1h"},
	{what: "ajar unmute"},
}

var teamTasks = []task{
	{what: "PATCH /api/v1/organisation", body: `{"name": "Bench"}`},
	{what: "FORM /app/o/main/settings", body: "/settings/name?name=Benchmark"},
	{what: "POST /api/v1/tokens", body: `{"name": "CI", "role": "viewer"}`, keeps: "MADE"},
	{what: "DELETE /api/v1/tokens/MADE"},
	{what: "POST /api/v1/regions", body: `{"name": "office"}`},
	{what: "DELETE /api/v1/regions/office"},
}

var commandTasks = running(
	"version", "migrate", "region list", "org list", "user list", "token list main", "incident list", "alert list",
	"timer list", "alarms", "maintenance start --fleet FLEET --for 10m", "maintenance end --fleet FLEET",
	"incident show INCIDENT", "schema", "latency FLEET SERVER", "validate -f fleets.yaml",
	"check -f nearby.yaml", "check -f nearby.yaml --json", "wait -f nearby.yaml --host near --others",
	"init -f - --from-gatus gatus.yaml", "init -f - --from-kuma kuma.json", "init -f - --from-upptime upptime.yml",
	"init -f - --from-blackbox blackbox.yml --from-blackbox prometheus.yml",
	"init -f - --public --from-statuspage summary.json",
	"apply -f applied.yaml SERVER", "apply -f applied.yaml --dry-run SERVER", "apply -f lone.yaml SERVER",
)
