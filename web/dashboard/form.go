package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/a-h/templ"

	"ajar/config"
	"ajar/internal/refusal"
	"ajar/web/view"
)

// form is one form of a page. After a refused post, it shows the reason and what was typed.
type form struct {
	req    *request
	action string
	// anchor is its id, for buttons outside it.
	anchor string
	// elsewhere leads to where problems can be mended that the form has no field for.
	elsewhere func(problems string) templ.Component
	// upload lets it carry a file.
	upload bool
	// source is the YAML that the problems' line numbers refer to, if the user wrote it.
	source string

	// resent means that it was just posted, and so shows what was typed.
	resent  bool
	refusal *refusal.Error
	// problems are the refusal's problems that no field has shown yet.
	problems []config.Problem
	// wrong are the fields that have shown one.
	wrong []field
	// itemised means that the refusal is a list of problems, and truncated that the list is incomplete.
	itemised, truncated bool
}

// form returns the form that posts to action. If that is the one just refused, it takes over r.problem.
func (r *request) form(action string) *form {
	f := &form{req: r, action: action}
	path, _, _ := strings.Cut(action, "?")
	if r.problem == nil && !r.again || path != r.here() {
		return f
	}
	f.resent = true
	if r.problem == nil {
		return f
	}
	f.refusal = r.problem
	r.problem = nil
	if list, ok := errors.AsType[*config.Error](f.refusal); ok {
		f.problems = slices.Clone(list.Problems)
		f.itemised = true
		f.truncated = list.Truncated
	}
	return f
}

// verb says what the post was for.
func (f *form) verb() string {
	switch {
	case f.req.posted.Has(tryButton):
		return "tried"
	case f.req.posted.Has(switchButton):
		return "carried to the other tab"
	}
	return "saved"
}

// Render draws the fields first, so that the summary above them lists only what they did not show.
func (f *form) Render(ctx context.Context, w io.Writer) error {
	children := templ.GetChildren(ctx)
	ctx = templ.ClearChildren(ctx)
	fields, err := templ.ToGoHTML(ctx, children)
	if err != nil {
		return err
	}
	return formFrame(f, templ.Raw(fields)).Render(ctx, w)
}

// field is one control, with its label and hint.
type field struct {
	name, label, hint string
	// value is the stored one.
	value string
	// keepValue shows value after a refusal too, in place of what was posted under name.
	keepValue bool
	// owner is the path of a target or a group whose problems as a whole are shown here.
	owner string

	inputType, autocomplete, placeholder string
	required, focus, multiple            bool
	// rows makes it a text area, and code sets that in a fixed width.
	rows int
	code bool
	// options make it a menu.
	options []option
}

type option struct{ value, label, hint string }

// id tells the field from those of that name in the page's other forms.
func (f *form) id(name string) string {
	path, _, _ := strings.Cut(f.action, "?")
	return fmt.Sprintf("%s-%x", name, crc32.ChecksumIEEE([]byte(path)))
}

func (f *form) value(in field) string {
	if f.resent && !in.keepValue && in.inputType != "password" {
		return f.req.posted.Get(in.name)
	}
	return in.value
}

func (f *form) checked(name, value string, stored bool) bool {
	if f.resent {
		return slices.Contains(f.req.posted[name], value)
	}
	return stored
}

func (f *form) keptFiles(name, problem string) chosenFiles {
	if chosen := f.req.files[name]; f.resent && problem == "" && !chosen.tooLarge() {
		return chosen
	}
	return nil
}

// within reports whether a problem is at a path in the fleet file, or below it, and returns the rest of its own.
func within(p config.Problem, path string) (rest string, found bool) {
	rest, found = strings.CutPrefix(p.Field, path)
	return rest, found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func (f *form) hasErrors(path string) bool {
	return slices.ContainsFunc(f.problems, func(p config.Problem) bool {
		_, found := within(p, path)
		return found
	})
}

// takeErrors removes a field's problems from the form, and returns their messages. The field's name is its path.
func (f *form) takeErrors(in field) string {
	var messages []string
	f.problems = slices.DeleteFunc(f.problems, func(p config.Problem) bool {
		rest, mine := within(p, in.name)
		switch {
		case mine && in.rows > 0 && strings.Contains(strings.TrimSpace(f.value(in)), "\n"):
			messages = append(messages, lineOf(rest)+sentence(p.Message))
		case mine, in.owner != "" && p.Field == in.owner:
			messages = append(messages, sentence(p.Message))
		default:
			return false
		}
		return true
	})
	if len(messages) > 0 && in.label != "" {
		f.wrong = append(f.wrong, in)
	}
	return strings.Join(messages, " ")
}

// unplaced words the problems that belong to a setting that no field showed, one to a line.
func (f *form) unplaced() string {
	var lines strings.Builder
	for _, p := range f.problems {
		if p.Field != "" {
			lines.WriteString(p.Field + ": " + sentence(p.Message) + "\n")
		}
	}
	return lines.String()
}

// options adds what was chosen, if the menu has lost it since. A browser would pick another in silence.
func (f *form) options(in field) []option {
	chosen := f.value(in)
	if !f.resent || chosen == "" || slices.ContainsFunc(in.options, func(o option) bool { return o.value == chosen }) {
		return in.options
	}
	return append(slices.Clone(in.options), option{value: chosen, label: chosen})
}

// lineOf names the line of a text area that the end of a path stands for: an item of a list, or of a map.
func lineOf(rest string) string {
	if i, err := strconv.Atoi(strings.Trim(rest, "[]")); err == nil {
		return "Number " + strconv.Itoa(i+1) + ": "
	}
	if name, isNamed := strings.CutPrefix(rest, "."); isNamed {
		return "`" + name + "`: "
	}
	return ""
}

func (f *form) attributes(in field, message string) templ.OrderedAttributes {
	id := f.id(in.name)
	all := templ.OrderedAttributes{
		{Key: "id", Value: id},
		{Key: "name", Value: in.name},
		{Key: "required", Value: in.required},
		{Key: "autofocus", Value: in.focus && (!f.resent || in.keepValue && f.refusal == nil)},
		{Key: "autocomplete", Value: cmp.Or(in.autocomplete, "off")},
	}
	add := func(when bool, key, value string) {
		if when {
			all = append(all, templ.KV[string, any](key, value))
		}
	}
	add(in.placeholder != "", "placeholder", in.placeholder)
	add(in.hint != "" || message != "", "aria-describedby", id+"-about")
	add(message != "", "aria-invalid", "true")
	add(in.code, "class", "code")
	add(in.code, "spellcheck", "false")
	add(in.code, "autocapitalize", "off")
	return all
}

// locate says where a problem is, and quotes the start of its line if the user wrote that.
func (f *form) locate(p config.Problem) (where, line string) {
	lines := strings.Split(f.source, "\n")
	if f.source == "" || p.Line < 1 || p.Line > len(lines) {
		return p.Field, ""
	}
	where = strings.TrimSuffix("Line"+strings.TrimPrefix(p.Position(), "line")+", "+p.Field, ", ")
	return where, fmt.Sprintf("%.200s", lines[p.Line-1])
}

// fieldError is a refusal that the form shows beside the named field.
func fieldError(name, message string) error {
	return refusal.Invalid("%w", &config.Error{Problems: []config.Problem{{Field: name, Message: message}}})
}

// sentence gives a message in the file's style a capital and a full stop.
func sentence(message string) string {
	if message == "" {
		return ""
	}
	// A name or an address at the start keeps its case.
	first, _, _ := strings.Cut(message, " ")
	if !strings.ContainsAny(first, ".:_@[") && message[0] < utf8.RuneSelf {
		message = view.Capital(message)
	}
	if !strings.ContainsAny(message[len(message)-1:], ".?") {
		message += "."
	}
	return message
}
