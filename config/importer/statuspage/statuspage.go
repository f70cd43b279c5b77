// Package statuspage converts the public JSON of a page on Atlassian's Statuspage, and the CSV of its subscribers.
package statuspage

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
)

// document is any of the files under /api/v2.
type document struct {
	Page struct {
		ID, Name  string
		TimeZone  string    `json:"time_zone"`
		UpdatedAt time.Time `json:"updated_at"`
	}
	Components   []component
	Incidents    []incident
	Maintenances []incident `json:"scheduled_maintenances"`

	file importer.File
}

type converter struct {
	*importer.Conversion
	// documents are in order, with the latest first.
	documents []document
	// shown has, by Statuspage's id, the name of the component that stands for it here.
	shown map[string]string
	// components include groups.
	components []component
}

// Convert reads any of a page's JSON files, and any CSV files.
func Convert(ctx context.Context, in importer.Input) (*importer.Conversion, error) {
	c := &converter{Conversion: importer.New("Statuspage"), shown: map[string]string{}}
	files, err := in.Files(".json", ".csv", ".tsv", ".xlsx", ".xls", ".ods")
	if err != nil {
		return nil, err
	}
	isJSON := func(f importer.File) bool { return strings.EqualFold(filepath.Ext(f.Path), ".json") }
	for _, file := range files {
		if isJSON(file) {
			if err := c.read(file); err != nil {
				return nil, err
			}
		}
	}
	if len(c.documents) == 0 {
		return nil, errors.New("there is no .json among these files; " + whatToSave)
	}
	c.convertPage()
	c.convertIncidents()
	if err := c.readSubscribers(ctx, slices.DeleteFunc(files, isJSON)); err != nil {
		return nil, err
	}
	if !in.Public {
		c.keepPrivate()
	}
	return c.Finish("these files have no component; " + whatToSave)
}

// keepPrivate is the default, since a page that needs a password has the same files as any other.
func (c *converter) keepPrivate() {
	c.Private = true
	c.At("", "").Remark("the page is private, since these files do not say whether yours was public; " +
		"to publish it, convert them with --public")
	if count := len(c.Imported.Subscribers); count > 0 {
		c.At("", "").Drop("%s, since a private page has none; --public brings them.", fleet.Count(count, "subscriber"))
		c.Imported.Subscribers = nil
	}
}

const whatToSave = "save the page's /api/v2/summary.json and /api/v2/incidents.json"

func (c *converter) read(file importer.File) error {
	d := document{file: file}
	if err := file.DecodeJSON(&d); err != nil {
		return fmt.Errorf("%w; %s", err, whatToSave)
	}
	if d.Page.ID == "" && d.Components == nil && d.Incidents == nil {
		return fmt.Errorf("%s is none of Statuspage's; %s", file.Name, whatToSave)
	}
	for _, other := range c.documents {
		if other.Page.ID != d.Page.ID && other.Page.ID != "" && d.Page.ID != "" {
			return fmt.Errorf("%s and %s are of two pages; convert one at a time", other.file.Name, file.Name)
		}
	}
	c.documents = append(c.documents, d)
	slices.SortStableFunc(c.documents, func(a, b document) int { return b.Page.UpdatedAt.Compare(a.Page.UpdatedAt) })
	return nil
}

func (c *converter) convertPage() {
	page := c.documents[0].Page
	site := config.SiteSpec{Title: importer.OneLine(page.Name, config.MaxTitle)}
	if page.TimeZone != "Etc/UTC" {
		c.At("", "").Amend(&site, func(s *config.SiteSpec) { s.Zone = page.TimeZone })
	}
	site.Components = c.convertComponents()
	importer.MakeLiteral(&site)
	c.File.SiteSpec = site
	c.At("", "").Remark("Statuspage checks nothing, so incidents alone set each component until you give it `fleets`")
}
