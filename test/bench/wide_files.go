package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"ajar/test/rig"
)

// writeInputs gives the commands files that grow with the estate.
func (e estate) writeInputs(m *rig.Machine, target *rig.Target) {
	count := max(e.fleets/2, 1)
	hosts := "hosts: [near, far], "
	urls := make([]string, e.shape.doors/8)
	for i := range urls {
		urls[i] = fmt.Sprintf(`"%s/NAME/{host}/%d"`, target.URL, i)
	}
	m.Write("nearby.yaml", shape{spec: hosts + "up_after: 1, targets: [" + strings.Join(urls, ", ") + "]"}.
		file(count, usualInterval))
	m.Write("applied.yaml", strings.ReplaceAll(e.shape.file(count, usualInterval), "service-", "applied-"))
	m.Write("lone.yaml", "fleets: {applied-0: {targets: [lone.test]}}")

	m.Write("gatus.yaml", "endpoints:\n"+repeat(count, "", `  - name: sN
    url: https://sN.test/health
    conditions: ["[STATUS] == 200", "[BODY].status == UP", "[RESPONSE_TIME] < 500"]
`))
	m.Write("upptime.yml", "owner: shop\nrepo: status\nsites:\n"+
		repeat(count, "", "  - {name: sN, url: https://sN.test}\n"))
	m.Write("blackbox.yml", "modules: {web: {prober: http, http: {fail_if_body_not_matches_regexp: [UP]}}}")
	m.Write("prometheus.yml", `scrape_configs:
  - job_name: web
    metrics_path: /probe
    params: {module: [web]}
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {target_label: __address__, replacement: "localhost:9115"}
    static_configs: [{targets: [`+repeat(count, ", ", "https://sN.test")+"]}]")
	m.Write("kuma.json", `{"version": "1.23.0", "notificationList": [], "monitorList": [`+repeat(count, ",",
		`{"id": 1N, "name": "sN", "type": "keyword", "keyword": "UP", "url": "https://sN.test", "interval": 60,
		"active": true, "maxredirects": 10, "accepted_statuscodes": ["200-299"]}`)+"]}")
	m.Write("summary.json", `{"page": {"id": "p", "name": "Shop"}, "components": [`+
		repeat(max(count/5, 1), ",", `{"id": "cN", "name": "Part N", "status": "operational", "position": N}`)+
		`], "incidents": [`+repeat(count, ",", `{"id": "iN", "name": "Outage N", "status": "resolved",
		"impact": "major", "components": [{"id": "c0"}],
		"created_at": "2026-03-02T10:00:00Z", "resolved_at": "2026-03-02T12:00:00Z",
		"incident_updates": [{"status": "resolved", "body": "Over.", "display_at": "2026-03-02T12:00:00Z"}]}`)+"]}")
}

// repeat joins copies of a text, each with its number in place of N.
func repeat(count int, separator, text string) string {
	copies := make([]string, count)
	number := regexp.MustCompile(`N\b`)
	for i := range copies {
		copies[i] = number.ReplaceAllString(text, strconv.Itoa(i))
	}
	return strings.Join(copies, separator)
}
