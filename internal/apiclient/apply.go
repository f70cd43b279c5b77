package apiclient

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"ajar/fleet"
	"ajar/internal/printable"
	"ajar/web/api"
)

// ShowAndApply writes how the organisation differs from the config and then, unless it
// is a dry run, makes it match. It returns a sentence that sums up what it did.
func (c *Client) ShowAndApply(ctx context.Context, w io.Writer, config *fleet.Config, dryRun bool) (string, error) {
	org, err := c.Organisation(ctx)
	if err != nil {
		return "", err
	}
	slug := printable.Line(org.Slug, mostLineBytes)
	planned, err := c.Apply(ctx, config, true)
	switch {
	case err != nil:
		return "", err
	case len(planned) == 0:
		return slug + " matches the file already.", nil
	}
	if _, err := io.WriteString(w, difference(planned)); err != nil {
		return "", err
	}
	if dryRun {
		return fmt.Sprintf("A dry run: %s would be made to %s.", fleet.Count(len(planned), "change"), slug), nil
	}
	made, err := c.Apply(ctx, config, false)
	if err != nil {
		return "", err
	}
	if !slices.Equal(made, planned) {
		_, err = io.WriteString(w, "\nSomebody changed the organisation meanwhile. This is what was applied:\n"+difference(made))
	}
	return fmt.Sprintf("Made %s to %s.", fleet.Count(len(made), "change"), slug), err
}

func difference(changes []api.Change) string {
	var text strings.Builder
	for _, change := range changes {
		lines := []string{change.Action + " " + change.Kind + " " + change.Name}
		switch {
		case change.Kind == "order":
			lines[0] = "change the order of the fleets"
		case change.Before != "" && change.Before == change.After:
			lines[0] += ": only a secret differs"
		default:
			lines = append(lines, changedLines(change.Before, change.After)...)
		}
		for _, line := range lines {
			text.WriteString(printable.Line(line, mostLineBytes) + "\n")
		}
	}
	return text.String()
}

// changedLines is a unified diff without its headings.
func changedLines(before, after string) (lines []string) {
	const fileHeadings, firstHunkHeading = 2, 1
	all := slices.Collect(strings.Lines(udiff.Unified("", "", before, after)))
	for _, line := range all[min(len(all), fileHeadings+firstHunkHeading):] {
		if strings.HasPrefix(line, "@@") {
			line = " ..."
		}
		lines = append(lines, "  "+line[:1]+" "+strings.TrimSuffix(line[1:], "\n"))
	}
	return lines
}
