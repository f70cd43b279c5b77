// Package importer is what the converters of other monitors' files share.
//
// Each keeps one rule: what failed there fails here. A check that cannot be kept is left out and listed,
// never weakened, and what needed a password there does not become public.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ajar/config"
)

// Func converts one monitor's files.
type Func func(context.Context, Input) (*Conversion, error)

// Conversion is a fleet file, what comes with it, and how both differ from their source.
type Conversion struct {
	// File has its values as they are written in a file, where ${NAME} is a variable. Literal escapes other text.
	File config.FileSpec
	// Imported has plain text, with no variables or escapes.
	Imported config.Imported
	// Private means that the source had no main page that is known to have been public.
	Private bool
	// Whole, Changed and LeftOut count the source's checks.
	Whole, Changed, LeftOut int
	// Variables must be set for the file to load.
	Variables []string

	remarks []remark
	// subject is the check that is being converted.
	subject string
	names   Names
	roots   []Setting
	// receivers has the place in File.Alerts of each DestinationSpec.Receiver.
	receivers map[string]int
	// seen holds the settings that were carried over or remarked on.
	seen map[position]coverage
}

// New starts a conversion from the monitor of that name.
func New(from string) *Conversion {
	return &Conversion{
		Imported:  config.Imported{From: from},
		names:     Names{},
		receivers: map[string]int{},
		seen:      map[position]coverage{},
	}
}

// Add converts one check, and keeps it as a fleet or a timer if it would load. Convert's error says why it is
// left out, and like any note should be the same for all checks with that trouble. It returns the stored spec,
// which is good until the next Add, or nil.
func (c *Conversion) Add(at Setting, wantedName string, convert func(*config.Spec) error) (string, *config.Spec) {
	before := len(c.remarks)
	name := c.names.free(wantedName)
	c.subject = name
	defer func() { c.subject = "" }()
	var spec config.Spec
	err := convert(&spec)
	if err == nil {
		err = SpecMistake(spec)
	}
	if err != nil {
		c.remarks = c.remarks[:before]
		at.Cover()
		at.note(LeftOut, "%v", err)
		c.LeftOut++
		return "", nil
	}
	if slices.ContainsFunc(c.remarks[before:], func(r remark) bool { return r.effect == Changed }) {
		c.Changed++
	} else {
		c.Whole++
	}
	c.names[name] = true
	section := sectionOf(&c.File, spec)
	*section = append(*section, config.Named[config.Spec]{Name: name, Value: spec})
	return name, &(*section)[len(*section)-1].Value
}

func sectionOf(file *config.FileSpec, spec config.Spec) *config.Map[config.Spec] {
	if spec.IsTimer() {
		return &file.Timers
	}
	return &file.Fleets
}

// Err says why no more should be added: the time is up, or there are more checks than a file can have.
func (c *Conversion) Err(ctx context.Context) error {
	if len(c.File.Fleets) > config.MaxFleets {
		const advice = "which is a fleet file's limit; convert it in parts"
		return fmt.Errorf("it has over %d checks, %s", config.MaxFleets, advice)
	}
	return ctx.Err()
}

// Kept counts the fleets and timers so far.
func (c *Conversion) Kept() int { return len(c.names) }

// Finish lists the settings that nothing has read, and makes sure that the file loads.
// Empty is the error's message if there is nothing to watch or to show.
func (c *Conversion) Finish(empty string) (*Conversion, error) {
	for _, root := range c.roots {
		root.listUnseen()
	}
	if c.Kept()+len(c.File.Components) == 0 {
		leftOut := slices.DeleteFunc(c.Notes(), func(n Note) bool { return n.Effect != LeftOut })
		return nil, errors.New(strings.Join(append(lines(leftOut, briefly), empty), "\n"))
	}
	c.trimHistory()
	if err := Mistake(c.File); err != nil {
		return nil, fmt.Errorf("as a fleet file it would not load: %w", err)
	}
	if c.Private {
		c.hideAll()
	}
	c.Variables = variablesOf(c.File)
	return c, nil
}

// Names gives out names that are fit for a fleet or a component, and each only once.
type Names map[string]bool

// Take returns the name, with a number after it if it has been taken.
func (n Names) Take(wanted string) string {
	name := n.free(wanted)
	n[name] = true
	return name
}

func (n Names) free(wanted string) string {
	base := cmp.Or(Key(wanted), "service")
	if name := fmt.Sprintf("%.100s", base); !n[name] {
		return name
	}
	numbered := func(i int) string { return fmt.Sprintf("%.100s-%d", base, i+2) }
	// Thousands of names may share a base, as when none has a Latin letter, so they are not tried one by one.
	free := 0
	for n[numbered(free)] {
		free = 2*free + 1
	}
	return numbered(sort.Search(free, func(i int) bool { return !n[numbered(i)] }))
}

var (
	accents      = regexp.MustCompile(`\pM`)
	unfitForName = regexp.MustCompile(`[^a-z0-9_]+`)
)

// Key makes a name of any text. It may be empty.
func Key(text string) string {
	text = accents.ReplaceAllString(strings.ToLower(norm.NFKD.String(text)), "")
	return strings.Trim(unfitForName.ReplaceAllString(text, "-"), "-")
}

var reference = regexp.MustCompile(`\$?\$\{(\w+)\}`)

func variablesOf[T config.FileSpec | config.SiteSpec](part T) []string {
	names := map[string]bool{}
	for _, match := range reference.FindAllStringSubmatch(string(config.RevealJSON(part)), -1) {
		if !strings.HasPrefix(match[0], "$$") {
			names[match[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}
