package dashboard

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"ajar/config"
	"ajar/internal/refusal"
	"ajar/store"
	"ajar/web/view"
)

// form is one form of a page. Once refused, it shows why, and what was typed.
type form struct {
	v      *visit
	action string
	// upload lets it carry a file.
	upload bool
	// source is the YAML that the mistakes' lines count in, if a person wrote it.
	source string

	refusal *refusal.Error
	// mistakes are those that no field has shown yet.
	mistakes []config.Problem
	// itemised means that the refusal is a list of mistakes, and truncated that there are more.
	itemised, truncated bool
}

// form takes over the visit's problem if this is the form that was posted.
func (v *visit) form(action string) *form {
	f := &form{v: v, action: action}
	if path, _, _ := strings.Cut(action, "?"); v.problem == nil || path != v.here() {
		return f
	}
	f.refusal = v.problem
	v.problem = nil
	if list, ok := errors.AsType[*config.Error](f.refusal); ok {
		f.mistakes = slices.Clone(list.Problems)
		f.itemised = true
		f.truncated = list.Truncated
	}
	return f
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
	// settled means that value already holds whatever was typed.
	settled bool
	// kind is an input's type, and complete its autocomplete.
	kind, complete, placeholder string
	required, focus             bool
	// rows makes it a text area, and code sets that in a fixed width.
	rows int
	code bool
	// options make it a menu.
	options []option
}

type option struct{ value, label, hint string }

func (f *form) id(name string) string {
	path, _, _ := strings.Cut(f.action, "?")
	return store.Slug(path[max(0, len(path)-16):]) + "-" + name
}

func (f *form) value(in field) string {
	if f.refusal != nil && !in.settled && in.kind != "password" {
		return f.v.posted.Get(in.name)
	}
	return in.value
}

func (f *form) ticked(name, value string, stored bool) bool {
	if f.refusal != nil {
		return slices.Contains(f.v.posted[name], value)
	}
	return stored
}

// claim takes the mistakes in a field, whose name is its path in the file.
func (f *form) claim(name string) string {
	var messages []string
	f.mistakes = slices.DeleteFunc(f.mistakes, func(p config.Problem) bool {
		rest, within := strings.CutPrefix(p.Field, name)
		// A target that is only a URL is written in short, so its mistakes lack the last step.
		mine := within && (rest == "" || rest[0] == '.' || rest[0] == '[') || p.Field+".url" == name
		if mine {
			messages = append(messages, sentence(p.Message))
		}
		return mine
	})
	return strings.Join(messages, " ")
}

func (f *form) attributes(in field, mistake string) templ.OrderedAttributes {
	id := f.id(in.name)
	all := templ.OrderedAttributes{{Key: "id", Value: id}, {Key: "name", Value: in.name}, {Key: "required", Value: in.required},
		{Key: "autofocus", Value: in.focus && f.refusal == nil}, {Key: "autocomplete", Value: cmp.Or(in.complete, "off")}}
	add := func(when bool, key, value string) {
		if when {
			all = append(all, templ.KV[string, any](key, value))
		}
	}
	add(in.placeholder != "", "placeholder", in.placeholder)
	add(in.hint != "" || mistake != "", "aria-describedby", id+"-about")
	add(mistake != "", "aria-invalid", "true")
	add(in.code, "class", "code")
	add(in.code, "spellcheck", "false")
	add(in.code, "autocapitalize", "off")
	return all
}

// place says where a mistake is, and quotes its line if a person wrote that.
func (f *form) place(p config.Problem) (where, line string) {
	lines := strings.Split(f.source, "\n")
	if f.source == "" || p.Line < 1 || p.Line > len(lines) {
		return p.Field, ""
	}
	return strings.TrimSuffix("Line "+strconv.Itoa(p.Line)+", "+p.Field, ", "), lines[p.Line-1]
}

// mistake refuses a field that cannot be put in the file's terms.
func mistake(name, message string) error {
	return refusal.Invalid("%w", &config.Error{Problems: []config.Problem{{Field: name, Message: message}}})
}

// sentence gives a message in the file's style a capital and a full stop.
func sentence(message string) string {
	if message == "" {
		return ""
	}
	// A name or an address at the start keeps its case.
	if first, _, _ := strings.Cut(message, " "); !strings.ContainsAny(first, ".:_@[") && message[0] < 0x80 {
		message = view.Capital(message)
	}
	if !strings.ContainsAny(message[len(message)-1:], ".?") {
		message += "."
	}
	return message
}
