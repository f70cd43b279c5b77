package manage

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"ajar/internal/refusal"
)

// A version is opaque text that changes whenever the thing that it belongs to does.
// These two stand for kinds of version.
const (
	// Absent is the version of something that does not exist.
	Absent = "none"
	// Present matches any version but Absent.
	Present = "*"
)

// ErrChanged is the cause of the refusal of an edit that was made on an old version.
var ErrChanged = errors.New("it has changed")

// Expecting returns a caller that replaces or removes something only if it has one of these
// versions, so that nobody undoes an edit that they have not seen. With none, any will do.
func (c Caller) Expecting(versions ...string) Caller {
	c.expected = versions
	return c
}

// checkVersion belongs inside the edit's transaction, where nobody else can change the thing.
func (c Caller) checkVersion(what, current string) error {
	if len(c.expected) == 0 || slices.Contains(c.expected, current) {
		return nil
	}
	if current != Absent && slices.Contains(c.expected, Present) {
		return nil
	}
	message := "Somebody has changed %s in the meantime, so nothing was saved."
	switch {
	case current == Absent:
		message = "Somebody has removed %s in the meantime, so nothing was saved."
	case slices.Equal(c.expected, []string{Absent}):
		message = "You have %s already, so nothing was saved."
	}
	return &refusal.Error{Kind: refusal.KindConflict, Message: fmt.Sprintf(message, what), Cause: ErrChanged}
}

// versionOf digests what describes a thing. Viewers see the result, so it must be given no secret.
func versionOf(description []byte) string {
	hash := sha256.Sum256(description)
	return hex.EncodeToString(hash[:10])
}
