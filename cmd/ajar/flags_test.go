package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestOneAddressIsARange(t *testing.T) {
	var cli commands
	_, err := newParser(&cli).Parse([]string{"serve", "--trusted-proxy", "10.0.0.1, 2001:db8::1,10.1.0.0/16"})
	if got := fmt.Sprint(cli.Serve.TrustedProxy); err != nil || got != "[10.0.0.1/32 2001:db8::1/128 10.1.0.0/16]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestABadFlagSaysWhatItTakes(t *testing.T) {
	for line, want := range map[string]string{
		"serve --allow-net office":                             "a range such as",
		"org invite main a@example.org --url ajar.example.org": "a scheme and a host",
	} {
		_, err := newParser(&commands{}).Parse(strings.Fields(line))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

// Zsh and fish show the text after the tab beside each suggestion.
func TestSuggestionsCarryTheirHelp(t *testing.T) {
	root := newParser(&commands{}).Model.Node
	for line, want := range map[string]string{
		"ajar ver":                    "version\tPrint the version.\n",
		"ajar check --ex":             "--explain\tAlso say what would have to fail.\n",
		"ajar --log-level serve vers": "version\tPrint the version.\n",
	} {
		if got := suggest(root, line); got != want {
			t.Errorf("%q suggests %q, want %q", line, got, want)
		}
	}
}

func TestHelpAndVersionAnswerToTheirUsualNames(t *testing.T) {
	for line, want := range map[string]string{
		"":                "--help",
		"help region add": "region add --help",
		"--version":       "version",
		"check help":      "check help",
	} {
		if got := strings.Join(normalizeArgs(strings.Fields(line)), " "); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}
