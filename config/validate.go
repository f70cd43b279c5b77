package config

import (
	"errors"
	"io/fs"

	"ajar/internal/xslices"
)

// Summary is what Validate found in a file that has no mistakes.
type Summary struct {
	// Files are the paths that were read.
	Files                        []string
	Fleets, Timers, Destinations int
	// Missing are the variables, keys' files and other scopes' fleets that are not here, and so were not checked.
	Missing []string

	// Imported are the files that its `imported` names.
	Imported []ImportedPath
}

// Validate checks a file or a folder as Load does, but needs none of its secrets. What it compiles
// has gaps in their place, so it returns none of that.
func Validate(path string, o Options) (Summary, error) {
	files, source, err := readPath(path)
	if err != nil {
		return Summary{}, err
	}
	summary, err := validate(path, source, o)
	for _, imported := range summary.Imported {
		// It may list subscribers, so it is as secret as a key.
		if _, unread := imported.Read(); errors.Is(unread, fs.ErrNotExist) || errors.Is(unread, fs.ErrPermission) {
			summary.Missing = append(summary.Missing, string(imported))
		} else {
			err = errors.Join(err, unread)
		}
	}
	for _, file := range files {
		summary.Files = append(summary.Files, file.Path)
	}
	return result(summary, err)
}

func validate(name string, source Source[FileSpec], o Options) (Summary, error) {
	o.SkipAlerts = false
	p := newRoot(o)
	p.allowMissing = true
	file, err := compileFile(p, name, source)
	return Summary{
		Fleets:       len(file.Spec.Fleets),
		Timers:       len(file.Spec.Timers),
		Destinations: len(file.Spec.Alerts),
		Missing:      xslices.Set(p.missing),
		Imported:     file.Imported,
	}, err
}

// lacks notes that the place's value depends on something that is not here. It keeps its text, so that the
// keys around it are checked as usual, but nothing that is found wrong with that text is reported.
func (p *place) lacks(what string) {
	p.isUnknown = true
	p.missing = append(p.missing, what)
}

// failKey is fail for a key that does not belong where it is, whatever its value may be.
func (p *place) failKey(format string, args ...any) {
	if p.isUnknown {
		p.isUnknown = false
		p.failed = false
	}
	p.fail(format, args...)
}
