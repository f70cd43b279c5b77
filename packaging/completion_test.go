//go:build unix

package packaging

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"ajar/test/pgtest"
)

// Each loads the completion script, and prints its suggestions for $LINE.
var completers = map[string]string{
	"bash": `source <(ajar completion bash); COMP_LINE=$LINE COMP_POINT=${#LINE}; _ajar; printf '%s\n' "${COMPREPLY[@]}"`,
	"fish": `ajar completion fish | source; complete -C "$LINE" | cut -f1`,
	// Zsh's own helpers work only under its line editor.
	"zsh": `compdef() {}; _describe() { print -l -- ${${(P)2}%%:*} }; source <(ajar completion zsh); words=("${(@s: :)LINE}"); CURRENT=$#words; _ajar`,
}

func TestShellsComplete(t *testing.T) {
	t.Parallel()
	for shell, script := range completers {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				pgtest.Missing(t, shell+" is not on PATH")
			}
			for line, want := range map[string][]string{
				"ajar dem":                          {"demo"},
				"ajar --log-level debug region rev": {"revoke"},
				"ajar serve -f region --no-lo":      {"--no-local-probe"},
				"ajar completion ":                  {"bash", "fish", "zsh"},
				"ajar serve -f ":                    {},
			} {
				command := exec.Command(shell, "-c", script)
				command.Dir = t.TempDir()
				command.Env = []string{
					"LINE=" + line, "HOME=" + t.TempDir(), "PATH=" + programs + ":" + os.Getenv("PATH"),
				}
				output, err := command.Output()
				if got := slices.Sorted(strings.FieldsSeq(string(output))); err != nil || !slices.Equal(got, want) {
					t.Errorf("%q suggests %v, want %v: %v", line, got, want, err)
				}
			}
		})
	}
}
