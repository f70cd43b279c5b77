package manage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/config/importer/sources"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
)

// The limits on one upload. Its files are on disk until they have been converted.
const (
	maxTenantUploadBytes   = 128 << 20
	maxOperatorUploadBytes = 1 << 30
	maxUploadFiles         = 200
	// maxTenantUploads is how many all tenants together may have under way.
	maxTenantUploads = 8
	convertTimeout   = 30 * time.Second
)

// MaxUploadBytes is how much the organisation may upload at once.
func (c Caller) MaxUploadBytes() int64 {
	if c.Org == store.Operator {
		return maxOperatorUploadBytes
	}
	return maxTenantUploadBytes
}

// Upload receives another monitor's files. It must be closed.
type Upload struct {
	caller Caller
	folder string
	paths  []string
	done   func()
}

// BeginUpload takes the organisation's one turn to upload.
func (c Caller) BeginUpload(ctx context.Context) (*Upload, error) {
	if err := c.allowOutbound(); err != nil {
		return nil, err
	}
	done, err := c.uploads.Take(ctx, c.Org)
	if err != nil {
		return nil, refusal.TooOften("This organisation has another upload under way. Try again in a moment.")
	}
	u := &Upload{caller: c, done: done}
	if c.uploading.Add(1) > maxTenantUploads && c.Org != store.Operator {
		u.Close()
		return nil, refusal.TooOften("Ajar is taking too many uploads just now. Try again in a moment.")
	}
	u.folder, err = os.MkdirTemp("", "ajar-upload")
	if err != nil {
		u.Close()
		return nil, err
	}
	return u, nil
}

// Close erases the files.
func (u *Upload) Close() {
	_ = os.RemoveAll(u.folder) // the system clears its temporary files too
	u.caller.uploading.Add(-1)
	u.done()
}

// Add stores one file. Files lie side by side, so that a database finds its log.
func (u *Upload) Add(name string, content io.Reader) error {
	path := filepath.Join(u.folder, filepath.Base(name))
	switch {
	case len(u.paths) == maxUploadFiles:
		return refusal.Invalid("An upload has at most %d files.", maxUploadFiles)
	case !filepath.IsLocal(name) || !isOneLine(name) || len(name) > MaxTitleBytes || name == ".":
		return refusal.Invalid("Give the file %s a plainer name.", strconv.Quote(fmt.Sprintf("%.60s", name)))
	case slices.Contains(u.paths, path):
		return refusal.Invalid("Two files are called %s. Rename one.", name)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	u.paths = append(u.paths, path)
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// Convert reads the files as that monitor's, and keeps the result for an hour under the id that it returns.
func (u *Upload) Convert(ctx context.Context, key string) (id string, err error) {
	c := u.caller
	i := slices.IndexFunc(sources.All, func(s sources.Source) bool { return s.Key == key })
	if i < 0 || len(u.paths) == 0 {
		return "", refusal.Invalid("Choose a monitor, and its files.")
	}
	converting, cancel := context.WithTimeout(ctx, convertTimeout)
	defer cancel()
	// The uploader chooses at the next step, which says what would be public before anything is saved.
	converted, err := sources.All[i].Convert(converting, importer.Input{Paths: u.paths, Uploaded: true, Public: true})
	if converting.Err() != nil {
		return "", refusal.Invalid("That takes over %s to convert. Use `ajar init --from-%s` and `ajar apply`.",
			fleet.FormatDuration(convertTimeout), key)
	}
	if err != nil {
		return "", refusal.Invalid("%s", strings.ReplaceAll(err.Error(), u.folder+string(filepath.Separator), ""))
	}
	if err := c.dropUnmailable(ctx, converted); err != nil {
		return "", err
	}
	upload := describeConversion(converted)
	encoded, _ := json.Marshal(upload.Imported) // it holds nothing that JSON cannot
	if len(upload.File) > c.maxFileBytes() || len(encoded) > config.MaxImportedBytes {
		return "", refusal.KindTooLarge.Errorf("That is more than one organisation can import at once.")
	}
	return c.Store.SaveUpload(ctx, c.Org, upload, c.now())
}

// dropUnmailable leaves out the addresses that this organisation may not send alerts to, and says so.
func (c Caller) dropUnmailable(ctx context.Context, converted *importer.Conversion) error {
	var kept []config.DestinationSpec
	for _, d := range converted.File.Alerts {
		var err error
		if d.Email != "" {
			err = c.checkRecipients(ctx, fleet.Destination{Channel: fleet.Email, Address: d.Email})
		}
		switch why, refused := refusal.Of(err); {
		case err == nil:
			kept = append(kept, d)
		case refused:
			converted.At("", "").Drop("%s", why.Message)
		default:
			return err
		}
	}
	converted.File.Alerts = kept
	return nil
}

func describeConversion(converted *importer.Conversion) store.Upload {
	const placesShown = 10
	upload := store.Upload{
		File:      string(config.RevealYAML(converted.File, nil)),
		Variables: converted.Variables,
		Imported:  converted.Imported,
		Count:     converted.Count(),
	}
	for _, n := range converted.Notes() {
		note := store.UploadNote{Heading: n.Effect.String(), Message: n.Message, Where: n.Where(placesShown)}
		upload.Notes = append(upload.Notes, note)
	}
	return upload
}

// Upload reads what Convert kept.
func (c Caller) Upload(ctx context.Context, id string) (store.Upload, error) {
	if err := c.need(store.Editor); err != nil {
		return store.Upload{}, err
	}
	upload, err := c.Store.Upload(ctx, c.Org, id, c.now())
	if errors.Is(err, store.ErrNotFound) {
		return upload, refusal.NotFound("That upload has been imported, has been replaced, or is over an hour old.")
	}
	return upload, err
}
