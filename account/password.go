package account

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"ajar/internal/refusal"
)

// A password's length, in characters.
const (
	MinPassword = 10
	MaxPassword = 256
)

// hashCost is OWASP's recommendation. Each hash records its own, so this can be raised.
var hashCost = &argon2id.Params{Memory: 19456, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// A stored hash that asks for more than this is taken to be damaged.
const (
	maxHashMemoryKiB   = 64 << 10
	maxHashIterations  = 10
	maxHashParallelism = 4
	minHashKeyBytes    = 16
)

// hashSlots bounds the memory that hashing takes, and leaves processors for judging.
var hashSlots = semaphore.NewWeighted(2)

const hashSlotTimeout = 10 * time.Second

func acquireHashSlot(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, hashSlotTimeout)
	defer cancel()
	if err := hashSlots.Acquire(ctx, 1); err != nil {
		return refusal.TooOften("Too many people are signing in just now. Try again in a moment.")
	}
	return nil
}

func checkPassword(password string) error {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > MaxPassword {
		return refusal.Invalid("Choose a password of %d to %d characters.", MinPassword, MaxPassword)
	}
	return nil
}

// normalise hides the differences in how keyboards compose an accented letter.
func normalise(password string) string { return norm.NFKC.String(password) }

func hashPassword(ctx context.Context, password string) (string, error) {
	if err := checkPassword(password); err != nil {
		return "", err
	}
	if err := acquireHashSlot(ctx); err != nil {
		return "", err
	}
	defer hashSlots.Release(1)
	return argon2id.CreateHash(normalise(password), hashCost)
}

// passwordMatches is false for a missing or damaged hash. It does the same work
// then, so that timing does not tell who has an account.
func passwordMatches(ctx context.Context, hash, password string) (bool, error) {
	if err := acquireHashSlot(ctx); err != nil {
		return false, err
	}
	defer hashSlots.Release(1)
	if !isUsableHash(hash) {
		_, err := argon2id.CreateHash(normalise(password), hashCost)
		return false, err
	}
	return argon2id.ComparePasswordAndHash(normalise(password), hash)
}

// isUsableHash keeps from argon2 the costs that would exhaust the process, and the zeros that make it panic.
func isUsableHash(hash string) bool {
	cost, _, _, err := argon2id.DecodeHash(hash)
	return err == nil && cost.Memory <= maxHashMemoryKiB && cost.KeyLength >= minHashKeyBytes &&
		cost.Iterations >= 1 && cost.Iterations <= maxHashIterations &&
		cost.Parallelism >= 1 && cost.Parallelism <= maxHashParallelism
}
