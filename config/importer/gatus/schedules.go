package gatus

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
)

// longestPeriod stands for none, since a timer must have one.
var longestPeriod = config.KeyOf[config.Spec]("period").Max

func convertExternal(endpoint setting, spec *config.Spec) error {
	spec.Period = config.Duration(cmp.Or(endpoint.Get("heartbeat").Get("interval").Value(), longestPeriod))
	endpoint.Get("token").Cover()
	endpoint.Get("ui").Cover()
	endpoint.Differs("it became a timer, with a new address; have the job call /ping/TOKEN, or /ping/TOKEN/fail")
	return nil
}

func convertWindows(all []setting) (windows []config.WindowSpec) {
	for _, w := range all {
		if !w.Given() || !w.Get("enabled").Flag(true) {
			w.Cover()
			continue
		}
		start, err := time.Parse("15:04", w.Get("start").Value())
		var days []string
		for _, day := range w.Get("every").List() {
			days = append(days, fmt.Sprintf("%.3s", strings.ToUpper(day.Value())))
		}
		window := config.WindowSpec{
			Cron:     fmt.Sprintf("%d %d * * %s", start.Minute(), start.Hour(), cmp.Or(strings.Join(days, ","), "*")),
			Duration: config.Duration(w.Get("duration").Value()),
			Zone:     cmp.Or(w.Get("timezone").Value(), "UTC"),
		}
		if err != nil || w.Get("every").Text != "" || importer.WindowMistake(window) != nil {
			w.Drop("it needs a start such as 23:00, a duration, and a list of days and a time zone that exist")
			continue
		}
		windows = append(windows, window)
	}
	return windows
}
