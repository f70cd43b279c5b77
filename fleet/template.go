package fleet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/url"
	"reflect"
	"strings"
	"text/template"
	"text/template/parse"
	"time"
)

// A tenant's template runs on a shared machine, so its output and its work are bounded.
// Work is counted in bytes handled, and stepWork for each step.
const (
	maxBodyBytes = 1 << 20
	maxWork      = 4 << 20
	stepWork     = 32
	maxOperands  = 16
)

// ContentType is the media type of a webhook's body.
func (d Destination) ContentType() string {
	return cmp.Or(d.Headers["Content-Type"], "application/json")
}

// Render returns a webhook's body: the event's JSON, or what the template makes of the event.
func (d Destination) Render(e Event) ([]byte, error) {
	if d.Template == "" {
		return json.Marshal(e)
	}
	r, err := newRenderer(d)
	if err != nil {
		return nil, err
	}
	return r.render(e)
}

// CheckTemplate tries the template on every type of event, with all of its fields and with few.
func (d Destination) CheckTemplate() error {
	r, err := newRenderer(d)
	if err != nil {
		return err
	}
	at := time.Unix(0, 0).UTC()
	two := []string{"a", "b"}
	doors := make([]DoorStatus, 2)
	few := EventData{Summary: "A test.", Subjects: two[:1]}
	all := EventData{Fleet: "a", Summary: "A test.", Notes: two, Subjects: two, URL: "a", Incident: "a", State: "down",
		Since: at, Until: at, DownSeconds: 1, Hosts: two, Paths: make([]Path, 2), Doors: doors, Untested: doors,
		Witnesses: two, DoorCount: &DoorCount{}, RestsOnMemory: true, Region: "a",
		Certificate: &CertificateStatus{Names: two, Hosts: two}}
	for _, t := range append(EventTypes(), AlertTest) {
		if _, err := r.render(Event{ID: "a", Type: t, Timestamp: at, Data: all}); err != nil {
			return err
		}
		if _, err := r.render(Event{ID: "a", Type: t, Timestamp: at, Data: few}); err != nil {
			return fmt.Errorf("some events lack a field that it uses, so put that part inside {{with}}: %w", err)
		}
	}
	return nil
}

// renderer runs a template, escaping whatever an action prints for the place where it lands.
type renderer struct {
	template  *template.Template
	mediaType string
	work      int
	body      bytes.Buffer
	// inString and afterBackslash say where in a JSON text the body has got to.
	inString, afterBackslash bool
}

// jsonText is what the json function returns. Outside a string it is printed as it is.
type jsonText string

func newRenderer(d Destination) (*renderer, error) {
	r := &renderer{}
	r.mediaType, _, _ = mime.ParseMediaType(d.ContentType())
	var err error
	r.template, err = template.New("body").Funcs(template.FuncMap{
		"json": toJSON, "printf": boundedPrintf, "_escape": r.escape, "_step": r.step, "_loop": r.loop,
	}).Parse(d.Template)
	if err != nil {
		return nil, err
	}
	return r, instrument(r.template.Root)
}

func (r *renderer) isJSON() bool { return strings.HasSuffix(r.mediaType, "json") || r.mediaType == "" }

func (r *renderer) render(e Event) ([]byte, error) {
	r.body.Reset()
	if err := r.template.Execute(r, e); err != nil {
		return nil, err
	}
	if r.isJSON() && !json.Valid(r.body.Bytes()) {
		return nil, errors.New(`the template does not make valid JSON; write it like {"text": "{{.Data.Summary}}"}, or set another Content-Type under headers`)
	}
	return r.body.Bytes(), nil
}

func (r *renderer) Write(text []byte) (int, error) {
	if r.body.Len()+len(text) > maxBodyBytes {
		return 0, fmt.Errorf("the template makes a body over the limit of %d MiB", maxBodyBytes>>20)
	}
	for _, c := range text {
		if c == '"' && !r.afterBackslash {
			r.inString = !r.inString
		}
		r.afterBackslash = c == '\\' && !r.afterBackslash
	}
	if err := r.spend(len(text)); err != nil {
		return 0, err
	}
	return r.body.Write(text)
}

func (r *renderer) escape(v any) (string, error) {
	switch {
	case r.mediaType == "application/x-www-form-urlencoded":
		return url.QueryEscape(plainText(v)), nil
	case strings.HasSuffix(r.mediaType, "xml") || r.mediaType == "text/html":
		return template.HTMLEscapeString(plainText(v)), nil
	case !r.isJSON():
		return plainText(v), nil
	case r.afterBackslash:
		return "", errors.New("a backslash comes just before {{; remove it, or double it")
	case r.inString:
		quoted, err := toJSON(plainText(v))
		return string(quoted[1 : len(quoted)-1]), err
	}
	text, err := toJSON(v)
	return string(text), err
}

func plainText(v any) string {
	if t, ok := v.(time.Time); ok {
		return t.Format(time.RFC3339)
	}
	return fmt.Sprint(v)
}

func toJSON(v any) (jsonText, error) {
	if text, ok := v.(jsonText); ok {
		return text, nil
	}
	text, err := json.Marshal(v)
	return jsonText(text), err
}

func boundedPrintf(format string, args ...any) (string, error) {
	if strings.Count(format, "%") > maxOperands {
		return "", fmt.Errorf("a format is over the limit of %d verbs", maxOperands)
	}
	return fmt.Sprintf(format, args...), nil
}

func (r *renderer) spend(work int) error {
	r.work += min(work, maxWork)
	if r.work >= maxWork {
		return errors.New("the template does too much work; make it simpler")
	}
	return nil
}

func (r *renderer) step(v any) (any, error) {
	work := stepWork
	if value := reflect.ValueOf(v); value.Kind() == reflect.String || value.Kind() == reflect.Slice {
		work += value.Len()
	}
	return v, r.spend(work)
}

// loop refuses to range over a number, which could run for ever with nothing in its body.
func (r *renderer) loop(v any) (any, error) {
	if reflect.ValueOf(v).Kind() != reflect.Slice {
		return nil, errors.New("range takes a list")
	}
	return v, nil
}

// instrument makes each command pay for its result, and each action escape what it prints.
func instrument(nodes ...parse.Node) error {
	for _, node := range nodes {
		var err error
		switch n := node.(type) {
		case *parse.ListNode:
			if n != nil {
				err = instrument(n.Nodes...)
			}
		case *parse.ActionNode:
			if err = instrument(n.Pipe); len(n.Pipe.Decl) == 0 {
				n.Pipe.Cmds = append(n.Pipe.Cmds, command(n.Pos, "_escape"))
			}
		case *parse.IfNode:
			err = instrument(n.Pipe, n.List, n.ElseList)
		case *parse.WithNode:
			err = instrument(n.Pipe, n.List, n.ElseList)
		case *parse.RangeNode:
			err = instrument(n.Pipe, n.List, n.ElseList)
			n.Pipe.Cmds = append(n.Pipe.Cmds, command(n.Pos, "_loop"))
		case *parse.ChainNode:
			err = instrument(n.Node)
		case *parse.PipeNode:
			err = instrumentPipe(n)
		case *parse.TemplateNode:
			err = errors.New("a template cannot call another; write it out in place")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func instrumentPipe(pipe *parse.PipeNode) error {
	var commands []*parse.CommandNode
	for _, c := range pipe.Cmds {
		if len(c.Args) > 1+maxOperands {
			return fmt.Errorf("a function is given over the limit of %d arguments", maxOperands)
		}
		if err := instrument(c.Args...); err != nil {
			return err
		}
		commands = append(commands, c, command(c.Pos, "_step"))
	}
	pipe.Cmds = commands
	return nil
}

func command(at parse.Pos, function string) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: []parse.Node{parse.NewIdentifier(function).SetPos(at)}}
}
