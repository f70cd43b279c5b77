package fleet

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"text/template/parse"
)

// A tenant's template runs on a shared machine, and text/template can neither be interrupted nor told to
// limit its memory. So the parsed template is rewritten to count its work, which unlike a timeout gives the
// same answer on a busy machine. TestTemplateCannotCostOthers has a case for each limit.
const (
	maxBodyBytes = 1 << 20
	// maxWork is counted in bytes read or made, list items visited, and stepWork for each value.
	maxWork  = 4 << 20
	stepWork = 32
	// maxOperands bounds what one call can make before its result is counted.
	maxOperands = 16
	// maxVariables bounds the linear search that the parser and the executor make for each use of one.
	maxVariables = 500
)

// workMeter is the work that a template has done so far.
type workMeter int

func (m *workMeter) spend(work int) error {
	*m += workMeter(work)
	if *m >= maxWork {
		return errors.New("the template does too much work; make it simpler")
	}
	return nil
}

// step counts a value, and passes it on.
func (m *workMeter) step(v any) (any, error) {
	work := stepWork
	if value := reflect.ValueOf(v); value.Kind() == reflect.String {
		work += value.Len()
	}
	return v, m.spend(work)
}

// loop counts the items of a range ahead, since its body may hold no step.
func (m *workMeter) loop(v any) (any, error) {
	list := reflect.ValueOf(v)
	if list.Kind() != reflect.Slice {
		return nil, errors.New("range takes a list")
	}
	return v, m.spend(list.Len())
}

// widePadding matches a verb with a width or precision that may be 100 or more.
var widePadding = regexp.MustCompile(`%[^a-zA-Z%]*(\*|\d{3})`)

// printf replaces the built-in one, in which a short format can make gigabytes.
func (m *workMeter) printf(format string, args ...any) (string, error) {
	if strings.Count(format, "%") > maxOperands {
		return "", fmt.Errorf("a format is over the limit of %d verbs", maxOperands)
	}
	work := 0
	if widePadding.MatchString(format) {
		// fmt would pad each item and each field by itself, so turn such arguments into one string first.
		for i, arg := range args {
			switch reflect.ValueOf(arg).Kind() {
			case reflect.Slice, reflect.Struct, reflect.Pointer:
				text := fmt.Sprint(arg)
				args[i] = text
				work += len(text)
			}
		}
	}
	return fmt.Sprintf(format, args...), m.spend(work)
}

// instrument adds the calls of _step and _loop, and makes each action pass what it prints through _escape.
func instrument(nodes ...parse.Node) error {
	for _, node := range nodes {
		var err error
		switch n := node.(type) {
		case *parse.ListNode:
			if n != nil {
				err = instrument(n.Nodes...)
			}
		case *parse.ActionNode:
			err = instrument(n.Pipe)
			if len(n.Pipe.Decl) == 0 {
				n.Pipe.Cmds = append(n.Pipe.Cmds, callNode(n.Pos, "_escape"))
			}
		case *parse.IfNode:
			err = instrument(n.Pipe, n.List, n.ElseList)
		case *parse.WithNode:
			err = instrument(n.Pipe, n.List, n.ElseList)
		case *parse.RangeNode:
			err = instrument(n.Pipe, n.List, n.ElseList)
			n.Pipe.Cmds = append(n.Pipe.Cmds, callNode(n.Pos, "_loop"))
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

// instrumentPipe rewrites `f $x | g` as `f (_step $x) | _step | g | _step`.
func instrumentPipe(pipe *parse.PipeNode) error {
	var commands []*parse.CommandNode
	for _, c := range pipe.Cmds {
		if len(c.Args) > 1+maxOperands {
			return fmt.Errorf("a function is given over the limit of %d arguments", maxOperands)
		}
		if err := instrument(c.Args...); err != nil {
			return err
		}
		for i, arg := range c.Args[1:] {
			if arg.Type() == parse.NodeVariable || arg.Type() == parse.NodeDot {
				step := callNode(c.Pos, "_step", arg)
				c.Args[1+i] = &parse.PipeNode{NodeType: parse.NodePipe, Pos: c.Pos, Cmds: []*parse.CommandNode{step}}
			}
		}
		commands = append(commands, c, callNode(c.Pos, "_step"))
	}
	pipe.Cmds = commands
	return nil
}

func callNode(at parse.Pos, function string, args ...parse.Node) *parse.CommandNode {
	args = append([]parse.Node{parse.NewIdentifier(function).SetPos(at)}, args...)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: args}
}
