package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"ajar/internal/refusal"
)

// A password's length, in characters.
const (
	MinPassword = 10
	MaxPassword = 256
)

// OWASP's recommended cost. The prefix records it, in the PHC string format.
const (
	memoryKiB, passes, lanes = 19456, 2, 1
	hashPrefix               = "$argon2id$v=19$m=19456,t=2,p=1$"
)

// hashers bounds the memory that hashing takes, and leaves processors for judging.
var hashers = make(chan struct{}, 2)

const hasherTimeout = 10 * time.Second

func hashWithSalt(ctx context.Context, password string, salt []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, hasherTimeout)
	defer cancel()
	select {
	case hashers <- struct{}{}:
		defer func() { <-hashers }()
	case <-ctx.Done():
		return "", refusal.TooOften("Too many people are signing in just now. Try again in a moment.")
	}
	// Keyboards differ in how they compose an accented letter.
	key := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, passes, memoryKiB, lanes, 32)
	return hashPrefix + base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(key), nil
}

func checkPassword(password string) error {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > MaxPassword {
		return refusal.Invalid("Choose a password of %d to %d characters.", MinPassword, MaxPassword)
	}
	return nil
}

func hashPassword(ctx context.Context, password string) (string, error) {
	if err := checkPassword(password); err != nil {
		return "", err
	}
	salt := make([]byte, 16)
	rand.Read(salt)
	return hashWithSalt(ctx, password, salt)
}

// passwordMatches does the same work when there is no stored hash, so that timing does not tell who has an account.
func passwordMatches(ctx context.Context, stored, password string) (bool, error) {
	encodedSalt, _, _ := strings.Cut(strings.TrimPrefix(stored, hashPrefix), "$")
	salt, _ := base64.RawStdEncoding.DecodeString(encodedSalt) // a damaged one just fails to match
	hash, err := hashWithSalt(ctx, password, salt)
	return err == nil && subtle.ConstantTimeCompare([]byte(hash), []byte(stored)) == 1, err
}
