package locale

import (
	"strconv"
	"strings"
	"time"
)

// The methods for dates and times write them in the zone that the time carries.

// Date is like "12 Jan 2027".
func (l *Language) Date(t time.Time) string { return l.date("format.date", "format.short_months", t) }

// DayAndMonth is like "12 Jan".
func (l *Language) DayAndMonth(t time.Time) string {
	return l.date("format.day_and_month", "format.short_months", t)
}

// Month is like "January 2027".
func (l *Language) Month(t time.Time) string { return l.date("format.month", "format.months", t) }

// ShortMonths names the months as Date does.
func (l *Language) ShortMonths() (names []string) {
	for month := time.January; month <= time.December; month++ {
		names = append(names, l.monthName("format.short_months", month))
	}
	return names
}

func (l *Language) date(format, months string, t time.Time) string {
	month := l.monthName(months, t.Month())
	return l.Text(format, "day", strconv.Itoa(t.Day()), "month", month, "year", strconv.Itoa(t.Year()))
}

func (l *Language) monthName(months string, month time.Month) string {
	if names := strings.Split(l.Text(months), ","); len(names) == 12 {
		return strings.TrimSpace(names[month-1])
	}
	return strconv.Itoa(int(month))
}

// Clock is like "14:30 CET".
func (l *Language) Clock(t time.Time) string { return t.Format("15:04") + "\u00a0" + ZoneName(t) }

// DateTime is like "12 Jan 2027, 14:30 CET".
func (l *Language) DateTime(t time.Time) string {
	return l.Text("format.date_time", "date", l.Date(t), "time", l.Clock(t))
}

// ZoneName is the short name of a time's zone. One that has only an offset is spelled out.
func ZoneName(t time.Time) string {
	name, _ := t.Zone()
	if strings.ContainsAny(name, "+-") {
		return "UTC" + name
	}
	return name
}

var units = []struct {
	message string
	length  time.Duration
}{
	{"unit.days", 24 * time.Hour}, {"unit.hours", time.Hour},
	{"unit.minutes", time.Minute}, {"unit.seconds", time.Second},
}

// Duration is like "2 h 5 min": two units at most, rounded up, so that no downtime looks shorter than it was.
func (l *Language) Duration(d time.Duration) string {
	if d <= 0 {
		return l.Plural("unit.minutes", 0)
	}
	step := units[min(largestUnit(d)+1, len(units)-1)].length
	d = (d + step - 1).Truncate(step)
	first := largestUnit(d)
	text := l.Plural(units[first].message, int(d/units[first].length))
	if rest := d % units[first].length; rest > 0 {
		second := units[first+1]
		return l.Text("format.two_units", "first", text, "second", l.Plural(second.message, int(rest/second.length)))
	}
	return text
}

func largestUnit(d time.Duration) int {
	i := 0
	for i < len(units)-1 && d < units[i].length {
		i++
	}
	return i
}

// Number writes a number that is already rounded.
func (l *Language) Number(n float64) string {
	return strings.Replace(strconv.FormatFloat(n, 'f', -1, 64), ".", l.Text("format.decimal_mark"), 1)
}

// Percent writes a percentage that is already rounded.
func (l *Language) Percent(percent float64) string {
	return l.Text("format.percent", "number", l.Number(percent))
}

// List is like "A, B and C".
func (l *Language) List(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return l.Text("format.list", "items", strings.Join(items[:last], l.Text("format.list_comma")), "last", items[last])
}

// ShortList is List with at most limit items, the last of which counts the rest if there are more.
func (l *Language) ShortList(items []string, limit int) string {
	if len(items) > limit {
		items = append(items[:limit-1:limit-1], l.Plural("format.others", len(items)-limit+1))
	}
	return l.List(items)
}

// Sentences joins those that are not empty.
func (l *Language) Sentences(all ...string) (text string) {
	for _, sentence := range all {
		if text != "" && sentence != "" {
			sentence = l.Text("format.sentences", "first", "", "second", sentence)
		}
		text += sentence
	}
	return text
}
