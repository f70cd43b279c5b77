package docs

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ajar/test/rig"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // the tutorial mostly waits
	defer rig.RemoveBinary()
	m.Run()
}

func pages() []string {
	guides, _ := filepath.Glob("../../docs/*.md") // the pattern is well formed
	return append(guides, "../../README.md", "../../CHANGELOG.md")
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	rig.Check(t, err)
	return string(text)
}

// block is fenced code.
type block struct{ language, text string }

var (
	fenced     = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	link       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInLinks = regexp.MustCompile(`[^\pL\d _-]`)
)

func blocksOf(page string) (blocks []block) {
	for _, match := range fenced.FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, block{language: match[1], text: match[2]})
	}
	return blocks
}

// anchorsOf names the headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		words := notInLinks.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEveryLinkLeadsSomewhereAndEveryPageIsLinked(t *testing.T) {
	linked := map[string]bool{"../../README.md": true}
	for _, page := range pages() {
		for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(read(t, page), ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(page), match[1]))
				linked[target] = true
			}
			text, err := os.ReadFile(target)
			if err != nil || match[2] != "" && !slices.Contains(anchorsOf(string(text)), match[2]) {
				t.Errorf("%s: %s leads nowhere", page, match[0][1:])
			}
		}
	}
	for _, page := range pages() {
		if !linked[filepath.ToSlash(page)] {
			t.Errorf("nothing links to %s", page)
		}
	}
}
