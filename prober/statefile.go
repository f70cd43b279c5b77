package prober

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// LoadState reads what SaveState wrote. It returns the zero value for a file that is
// missing or damaged, since all that a prober keeps in such files can be learned again.
func LoadState[T any](path string, log *slog.Logger) T {
	var value, none T
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err == nil {
		return value
	}
	if !errors.Is(err, fs.ErrNotExist) {
		log.Warn("cannot read a saved file; starting without it", "file", path, "error", err)
	}
	return none
}

// SaveState replaces a file with a value in JSON, all at once. Only its owner can read a new one.
func SaveState[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}
