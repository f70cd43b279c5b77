package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/printable"
)

// ApplyOptions are those of `ajar apply`.
type ApplyOptions struct {
	Scope         string
	Adopt, DryRun bool
}

// apply always names its scope, so that a server which knows of none refuses, rather than remove what others made.
func (c *Client) apply(ctx context.Context, file []byte, o ApplyOptions, version string) (Applied, error) {
	path := fmt.Sprintf("/config?dry_run=%t&adopt=%t&scope=%s", o.DryRun, o.Adopt, url.QueryEscape(o.Scope))
	return call[Applied](ctx, c, http.MethodPut, path, file, version)
}

// ShowAndApply writes how the scope differs from the file and then, unless it is a dry run,
// makes those changes and no others. It returns a sentence that sums up what it did.
func (c *Client) ShowAndApply(ctx context.Context, w io.Writer, spec config.FileSpec, o ApplyOptions) (string, error) {
	file := config.RevealJSON(spec)
	org, err := c.Organisation(ctx)
	if err != nil {
		return "", err
	}
	slug := printable.Line(org.Slug, maxLineBytes)
	dryRun := o
	dryRun.DryRun = true
	plan, err := c.apply(ctx, file, dryRun, "")
	switch {
	case err != nil:
		return "", err
	case len(plan.Changes) == 0:
		return slug + " matches the file already.", nil
	}
	if _, err := io.WriteString(w, formatChanges(plan.Changes)); err != nil {
		return "", err
	}
	count := fleet.Count(len(plan.Changes), "change")
	if o.DryRun {
		return fmt.Sprintf("A dry run: %s would be made to %s.", count, slug), nil
	}
	if _, err := c.apply(ctx, file, o, plan.Version); err != nil {
		return "", err
	}
	return fmt.Sprintf("Made %s to %s.", count, slug), nil
}

func formatChanges(changes []Change) string {
	var text strings.Builder
	for _, change := range changes {
		lines := append([]string{heading(change)}, changedLines(change.Before, change.After)...)
		if old := change.Resembles; old != "" {
			lines = append(lines, fmt.Sprintf("warning: %s looks like %s, whose history stays behind; "+
				"if this is a rename, give it `renamed_from: %s`", change.Name, old, old))
		}
		if change.Warning != "" {
			lines = append(lines, "warning: "+change.Warning)
		}
		for _, line := range lines {
			text.WriteString(printable.Line(line, maxLineBytes) + "\n")
		}
	}
	return text.String()
}

func heading(change Change) string {
	if change.Kind == "order" {
		return "change the order of the fleets"
	}
	action := change.Action
	if change.Adopted {
		action = "adopt"
	}
	line := action + " " + change.Kind + " " + change.Name
	if change.Action == "rename" {
		return "rename fleet " + change.RenamedFrom + " to " + change.Name
	}
	if change.RenamedFrom != "" {
		line += ", with the history of " + change.RenamedFrom
	}
	switch {
	case len(change.PublicOn) > 0:
		return line + ", public on " + fleet.List(change.PublicOn)
	case change.Before != "" && change.Before == change.After:
		return line + ": only a secret differs"
	}
	return line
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
