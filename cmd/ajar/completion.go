package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Each script asks the program itself, so that it never falls behind an upgrade.
// With no suggestion, the shell offers file names.
var completionScripts = map[string]string{
	"bash": `_ajar() {
	local IFS=$'\n'
	COMPREPLY=($(ajar completion bash --line="${COMP_LINE:0:COMP_POINT}" | cut -f1))
}
complete -o default -F _ajar ajar
`,
	"zsh": `#compdef ajar
_ajar() {
	local -a found=(${(f)"$(ajar completion zsh --line="${(j: :)words[1,CURRENT]}")"})
	found=("${(@)found/$'\t'/:}")
	_describe ajar found || _files
}
if [[ $funcstack[1] == _ajar ]]; then _ajar; else compdef _ajar ajar; fi
`,
	"fish": `function __ajar_suggest
	ajar completion fish --line=(commandline -cp | string collect) | string match '*'
end
complete -c ajar -f -n '__ajar_suggest >/dev/null' -a '(__ajar_suggest)'
`,
}

type completionCommand struct {
	Shell string  `arg:"" enum:"bash,zsh,fish" help:"One of bash, zsh and fish."`
	Line  *string `hidden:"" env:"-" help:"Suggest the last word of this command line."`
}

func (completionCommand) Help() string {
	return "Put `source <(ajar completion bash)` in ~/.bashrc, the same with zsh in ~/.zshrc, " +
		"or `ajar completion fish | source` in config.fish."
}

func (c *completionCommand) Run(command *kong.Context) error {
	text := completionScripts[c.Shell]
	if c.Line != nil {
		text = suggest(command.Model.Node, *c.Line)
	}
	_, err := fmt.Fprint(command.Stdout, text)
	return err
}

// suggest lists what the line's last word may become, one to a line, each with its help after a tab.
func suggest(node *kong.Node, line string) string {
	words := strings.Split(line, " ")
	last := words[len(words)-1]
	var pending *kong.Flag
	for word := range strings.FieldsSeq(strings.TrimSuffix(line, last)) {
		i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word })
		switch {
		case pending != nil:
			pending = nil // the word is that flag's value
		case i >= 0:
			node = node.Children[i]
		default:
			pending = flagAwaitingValue(node, word)
		}
	}
	var lines strings.Builder
	for _, c := range choices(node, pending, last) {
		if c.word != "" && strings.HasPrefix(c.word, last) {
			fmt.Fprintf(&lines, "%s\t%s\n", c.word, c.help)
		}
	}
	return lines.String()
}

func visibleFlags(node *kong.Node) []*kong.Flag { return slices.Concat(node.AllFlags(true)...) }

func flagAwaitingValue(node *kong.Node, word string) *kong.Flag {
	for _, flag := range visibleFlags(node) {
		if !flag.IsBool() && (word == "--"+flag.Name || word == "-"+string(flag.Short)) {
			return flag
		}
	}
	return nil
}

type choice struct{ word, help string }

func choices(node *kong.Node, pending *kong.Flag, last string) (all []choice) {
	values := node.Positional
	switch {
	case pending != nil:
		values = []*kong.Value{pending.Value}
	case strings.HasPrefix(last, "-"):
		for _, flag := range visibleFlags(node) {
			all = append(all, choice{word: "--" + flag.Name, help: flag.Help})
		}
		return all
	default:
		for _, child := range node.Children {
			all = append(all, choice{word: child.Name, help: child.Help})
		}
	}
	for _, value := range values {
		for _, word := range value.EnumSlice() {
			all = append(all, choice{word: word})
		}
	}
	return all
}
