package fleet

import (
	"slices"
	"strings"
)

// Only returns the event as it is to be told once some of its subjects are out of date.
func (e Event) Only(subjects []string) Event {
	if len(subjects) == len(e.Data.Subjects) {
		return e
	}
	gone := func(kind, name string) bool {
		subject := kind + ":" + name
		return slices.Contains(e.Data.Subjects, subject) && !slices.Contains(subjects, subject)
	}
	data := e.Data
	data.Subjects = subjects
	data.Hosts = slices.DeleteFunc(slices.Clone(data.Hosts), func(host string) bool { return gone("host", host) })
	data.Paths = slices.DeleteFunc(slices.Clone(data.Paths), func(p Path) bool { return gone(string(p.Kind), p.Name) })
	data.Doors = slices.DeleteFunc(slices.Clone(data.Doors), func(d DoorStatus) bool { return gone("door", d.ID) || gone("host", d.Host) })
	var names []string
	for _, subject := range subjects {
		names = append(names, strings.Replace(subject, ":", " ", 1))
	}
	data.Notes = slices.Concat([]string{"Part of this is out of date. It still holds for " + List(names) + "."}, data.Notes)
	e.Data = data
	return e
}
