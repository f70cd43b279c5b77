package gatus

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"ajar/config"
)

func convertHeartbeat(endpoint setting, spec *config.Spec) error {
	spec.Period = config.Duration(endpoint.get("heartbeat").get("interval").text())
	if spec.Period == "" {
		return errors.New("it has no `heartbeat`, and a timer needs to know how often to expect a check-in")
	}
	endpoint.get("token").cover()
	endpoint.remark("it became a timer, with a new address and a grace time; " +
		"point the job at /ping/TOKEN, and have it check in only when it succeeds")
	return nil
}

// convertWindows returns the endpoint's own maintenance, after that of the whole config.
func convertWindows(endpoint setting) []config.WindowSpec {
	var windows []config.WindowSpec
	shared := endpoint.converter.root.get("maintenance")
	for _, w := range append([]setting{shared}, endpoint.get("maintenance-windows").list()...) {
		if !w.given() || !w.get("enabled").flag(true) {
			w.cover()
			continue
		}
		start, err := time.Parse("15:04", w.get("start").text())
		var days []string
		for _, day := range w.get("every").list() {
			days = append(days, fmt.Sprintf("%.3s", strings.ToUpper(day.text())))
		}
		window := config.WindowSpec{
			Cron:     fmt.Sprintf("%d %d * * %s", start.Minute(), start.Hour(), cmp.Or(strings.Join(days, ","), "*")),
			Duration: config.Duration(w.get("duration").text()),
			Zone:     w.get("timezone").text(),
		}
		alone := withTimer(config.FileSpec{})
		alone.Timers[0].Value.Maintenance = []config.WindowSpec{window}
		if err != nil || w.get("every").Text != "" || mistakeIn(alone) != "" {
			w.drop("it needs a start such as 23:00, a duration, and a list of days and a time zone that exist")
			continue
		}
		windows = append(windows, window)
	}
	return windows
}
