package config

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
)

var timerKeys = []string{"period", "cron", "zone", "grace", "token", "title", "slo", "maintenance", "depends_on"}

func readTimer(v value, pageZone string) *fleet.Fleet {
	f := &fleet.Fleet{Name: v.key, Need: 1, DownAfter: 1, UpAfter: 1}
	if !v.is(mapping) {
		v.fail("a timer must be a map, like `{period: 1d}`; check the indentation")
	}
	if !v.is(mapping) || v.reader.hopeless() {
		return f
	}
	sound := v.watch()
	keys := v.fields(timerKeys...)
	period := keys.get("period")
	cron := keys.get("cron")
	zone := keys.get("zone")
	switch {
	case !sound():
	case period.given() == cron.given():
		v.fail("give either `period`, the time between check-ins, or `cron`, the job's schedule")
	case zone.given() && !cron.given():
		zone.fail("a period is the same in every zone; remove `zone`, or use `cron`")
	}
	t := &fleet.Timer{Period: period.duration(0, time.Second, longestWait), Cron: readCron(cron), Token: readToken(keys.get("token"))}
	if cron.given() {
		t.Zone = zone.ownZone(pageZone)
	}
	t.Grace = keys.get("grace").duration(defaultGrace(t), time.Second, longestWait)
	f.Title = keys.get("title").title(f.Name)
	f.Timer = t
	f.Interval = t.Interval()
	readPromises(keys, f, pageZone, reach{sound: true})
	return f
}

const longestWait = 400 * fleet.Day

// defaultGrace allows at least a minute, since a job's running time varies however often it runs.
func defaultGrace(t *fleet.Timer) time.Duration {
	gap := usualGap(t)
	return min(max(gap/10, time.Minute).Truncate(time.Second), gap, time.Hour)
}

// usualGap is the period, or the median time between runs from a fixed date, so that it never changes.
func usualGap(t *fleet.Timer) time.Duration {
	schedule, err := fleet.ParseCron(t.Cron)
	if err != nil {
		return t.Period
	}
	gaps := make([]time.Duration, 9)
	last := schedule.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC))
	for i := range gaps {
		next := schedule.Next(last)
		gaps[i] = next.Sub(last)
		last = next
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

var checkInToken = regexp.MustCompile(`^[\w-]+$`)

// readToken folds case, since a token is also the name in a mail address.
func readToken(v value) string {
	const shortest, longest = 16, 64
	if v.reader.SkipAlerts {
		return ""
	}
	token, ok := v.text()
	// Only a tenant's text goes on to Unhide.
	kept := token == Hidden && v.reader.LookupEnv == nil
	if ok && !kept && (!checkInToken.MatchString(token) || len(token) < shortest || len(token) > longest) {
		v.fail("a token has %d to %d of a-z, 0-9, `_` and `-`; make one with `openssl rand -hex 16`, or remove the key and Ajar will", shortest, longest)
	}
	return strings.ToLower(token)
}

// checkTokens refuses a token that two timers share. The first fleets are those of the entries.
func checkTokens(entries []value, fleets []*fleet.Fleet) {
	owners := map[string]int{}
	for i, f := range fleets {
		if f.Timer == nil || f.Timer.Token == "" || f.Timer.Token == Hidden {
			continue
		}
		if first, taken := owners[f.Timer.Token]; !taken {
			owners[f.Timer.Token] = i
		} else if first < len(entries) {
			fields{entries[first]}.get("token").fail("the timer `%s` has the same token; give each its own", shownKey(f.Name))
		}
	}
}
