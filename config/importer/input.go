package importer

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Input is what somebody gave to be converted.
type Input struct {
	// Paths are files and folders.
	Paths []string
	// Uploaded means that the paths are a stranger's files, which may lead to nothing else on this machine.
	Uploaded bool
	// Public means that somebody chose to publish a page whose files do not say whether it was public.
	Public bool
}

// File is one file of an Input.
type File struct {
	// Name is what notes call it.
	Name string
	Path string
}

// The limits on what is read.
const (
	maxFiles = 10_000
	// MaxTextBytes does not apply to a database.
	MaxTextBytes = 64 << 20
)

// databaseLog fits the files that SQLite keeps beside a database, and reads with it.
var databaseLog = regexp.MustCompile(`-(wal|shm|journal)$`)

// Files lists those that were named, whatever they are called, and then those in the folders that have one
// of the extensions, such as ".yaml". Folders whose names start with a dot are passed over, as is a database's log.
func (in Input) Files(extensions ...string) (files []File, err error) {
	for _, path := range in.Paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			if !databaseLog.MatchString(path) {
				files = append(files, in.file(path))
			}
			continue
		}
		found, err := walk(path, extensions)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func (in Input) file(path string) File {
	if in.Uploaded {
		return File{Name: filepath.Base(path), Path: path}
	}
	return File{Name: path, Path: path}
}

func walk(folder string, extensions []string) (files []File, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case len(files) == maxFiles:
			return fmt.Errorf("it has over %d files to convert", maxFiles)
		case !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))):
			path := filepath.Join(folder, name)
			files = append(files, File{Name: path, Path: path})
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", folder, err)
	}
	return files, nil
}

// Find returns the files that one file refers to by a path, which may have wildcards. A path is often that of
// another machine or a container, so files of that name which were given too will do.
func (in Input) Find(from File, pattern string) (files []File) {
	var paths []string
	if !in.Uploaded {
		local := pattern
		if !filepath.IsAbs(local) {
			local = filepath.Join(filepath.Dir(from.Path), local)
		}
		paths, _ = filepath.Glob(local) // a bad pattern matches nothing
	}
	for _, path := range paths {
		files = append(files, in.file(path))
	}
	if len(files) > 0 {
		return files
	}
	given, _ := in.Files(strings.ToLower(filepath.Ext(pattern))) // from came out of the same paths
	return slices.DeleteFunc(given, func(f File) bool {
		matches, _ := filepath.Match(filepath.Base(pattern), filepath.Base(f.Path))
		return !matches
	})
}

// Read returns the file's bytes.
func (f File) Read() ([]byte, error) {
	data, err := f.head(MaxTextBytes + 1)
	if len(data) > MaxTextBytes {
		return nil, fmt.Errorf("%s is over the limit of %s", f.Name, humanize.IBytes(MaxTextBytes))
	}
	return data, err
}

func (f File) head(length int64) ([]byte, error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, length))
}
