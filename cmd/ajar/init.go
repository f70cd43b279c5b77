package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"ajar/client"
	"ajar/cmd/ajar/check"
	"ajar/cmd/internal/probe"
	"ajar/config"
	"ajar/config/importer"
	"ajar/config/importer/sources"
	"ajar/fleet"
	"ajar/internal/xslices"
	"ajar/manage/survey"
	"ajar/prober"
)

type initCommand struct {
	Domain         string   `arg:"" optional:"" help:"A domain, or its web address."`
	FromGatus      []string `sep:"none" placeholder:"PATH" help:"Convert a Gatus config or folder, and its database."`
	FromKuma       []string `sep:"none" placeholder:"PATH" help:"Convert Uptime Kuma's database, data folder or JSON backup."`
	FromBlackbox   []string `sep:"none" placeholder:"PATH" help:"Convert blackbox_exporter's modules, with the targets of a Prometheus config. Give both files, or their folder."`
	FromUpptime    []string `sep:"none" placeholder:"PATH" help:"Convert an Upptime repository, or its .upptimerc.yml."`
	FromStatuspage []string `sep:"none" placeholder:"PATH" help:"Convert the JSON of a Statuspage, and the CSV of its subscribers."`
	Public         bool     `help:"Publish the page that --from-statuspage makes. Without this it is private, since the files do not say whether yours was."`
	File           string   `short:"f" default:"ajar.yaml" placeholder:"FILE" help:"The file to write (${default}), or - for standard output. It must not exist."`
	probe.Flags
}

func (c *initCommand) Run(ctx context.Context, log *slog.Logger) error {
	if err := c.run(ctx, log); err != nil {
		return exitError{code: check.ExitUnknown, err: err}
	}
	return nil
}

func (c *initCommand) run(ctx context.Context, log *slog.Logger) error {
	paths := map[string][]string{
		"gatus": c.FromGatus, "kuma": c.FromKuma, "blackbox": c.FromBlackbox,
		"upptime": c.FromUpptime, "statuspage": c.FromStatuspage,
	}
	given := xslices.Filter(sources.All, func(s sources.Source) bool { return len(paths[s.Key]) > 0 })
	if len(given) > 1 || (c.Domain == "") == (len(given) == 0) {
		return errors.New("give either a domain, as in `ajar init example.com`, " +
			"or one monitor's files, as in `ajar init --from-gatus config.yaml`")
	}
	if c.Public && len(c.FromStatuspage) == 0 {
		return errors.New("--public goes only with --from-statuspage, whose files do not say whether a page was public")
	}
	if _, err := os.Lstat(c.File); err == nil {
		return fmt.Errorf("%s already exists, and is left as it is; name another file with -f", c.File)
	}
	if c.Domain != "" {
		return c.fromDomain(ctx, log)
	}
	return c.convert(ctx, given[0], paths[given[0].Key])
}

func (c *initCommand) fromDomain(ctx context.Context, log *slog.Logger) error {
	p, err := c.NewProber(log)
	if err != nil {
		return err
	}
	defer p.Close()
	fmt.Fprintln(progressOutput(), "Looking at the domain, which takes a few seconds.")
	found, err := survey.Run(ctx, p, prober.Job{Unguarded: true}, c.Domain)
	if err != nil {
		return err
	}
	printInfo("%s", strings.Join(found.Facts(), "\n"))
	return c.write(found.YAML(), len(found.Fleets), 0o644)
}

func (c *initCommand) convert(ctx context.Context, source sources.Source, paths []string) error {
	converted, err := source.Convert(ctx, importer.Input{Paths: paths, Public: c.Public})
	if err != nil {
		return err
	}
	printInfo("%s", strings.Join(converted.Report(), "\n"))
	if len(converted.Variables) > 0 {
		printInfo("The new file needs these environment variables: %s.", strings.Join(converted.Variables, ", "))
	}
	// It may hold the config's secrets.
	const mode = 0o600
	fleets := len(converted.File.Fleets)
	if converted.Imported.IsEmpty() {
		return c.write(converted.YAML(), fleets, mode)
	}
	contents := fleet.List(client.CountImported(converted.Imported).Parts())
	if c.File == "-" {
		printInfo("To bring %s too, name a file with -f.", contents)
		return c.write(converted.YAML(), fleets, mode)
	}
	beside := strings.TrimSuffix(c.File, filepath.Ext(c.File)) + ".imported.json"
	converted.File.Imported = []config.ImportedPath{config.ImportedPath(importer.Literal(filepath.Base(beside)))}
	encoded, _ := json.Marshal(converted.Imported) // it holds nothing that JSON cannot
	if _, err := config.ParseImported(encoded); err != nil {
		return fmt.Errorf("%s cannot be imported, since %w", contents, err)
	}
	if err := create(beside, encoded, mode); err != nil {
		return err
	}
	printInfo("Wrote %s, with %s.", beside, contents)
	if err := c.write(converted.YAML(), fleets, mode); err != nil {
		return errors.Join(err, os.Remove(beside))
	}
	return nil
}

func (c *initCommand) write(text []byte, fleets int, mode os.FileMode) error {
	if len(text) > config.MaxBytes {
		return fmt.Errorf("as a fleet file it would be over %d MiB; convert it in parts", config.MaxBytes>>20)
	}
	if c.File == "-" {
		_, err := os.Stdout.Write(text)
		return err
	}
	if err := create(c.File, text, mode); err != nil {
		return err
	}
	next := "Try `ajar check -f %[1]s`, and then `ajar serve -f %[1]s`."
	if fleets == 0 {
		next = "Try `ajar serve -f %[1]s`."
	}
	printInfo("Wrote %s, with %s. "+next, c.File, fleet.Count(fleets, "fleet"))
	return nil
}

// create writes a whole new file, or none.
func create(path string, data []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
