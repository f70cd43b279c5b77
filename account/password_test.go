package account

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/alexedwards/argon2id"

	"ajar/internal/refusal"
)

// The hashes that the release stored are tried in test/release.

func TestAHashIsCheckedAtItsOwnCost(t *testing.T) {
	cost := &argon2id.Params{Memory: 8192, Iterations: 3, Parallelism: 2, SaltLength: 8, KeyLength: 24}
	hash, err := argon2id.CreateHash("caf\u00e9 au lait", cost)
	if err != nil {
		t.Fatal(err)
	}
	for password, want := range map[string]bool{"cafe\u0301 au lait": true, "cafe au lait": false} {
		if got, err := passwordMatches(t.Context(), hash, password); got != want || err != nil {
			t.Errorf("%q gave %t and %v, want %t", password, got, err, want)
		}
	}
}

func TestADamagedHashMatchesNothing(t *testing.T) {
	const password = "correct horse"
	hash, err := hashPassword(t.Context(), password)
	if err != nil {
		t.Fatal(err)
	}
	for _, damaged := range []string{
		"",
		"nonsense",
		hash[:strings.LastIndex(hash, "$")+1],
		strings.Replace(hash, "m=19456", "m=4294967295", 1),
		strings.Replace(hash, "t=2,", "t=4294967295,", 1),
		strings.Replace(hash, "t=2,", "t=0,", 1),
		strings.Replace(hash, "p=1$", "p=0$", 1),
		strings.Replace(hash, "p=1$", "p=255$", 1),
	} {
		if got, err := passwordMatches(t.Context(), damaged, password); got || err != nil {
			t.Errorf("%q gave %t and %v", damaged, got, err)
		}
	}
}

func TestHashingWaitsForASlot(t *testing.T) {
	if err := hashSlots.Acquire(t.Context(), 2); err != nil {
		t.Fatal(err)
	}
	defer hashSlots.Release(2)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, hashErr := hashPassword(ctx, "correct horse")
	_, matchErr := passwordMatches(ctx, "", "correct horse")
	for _, err := range []error{hashErr, matchErr} {
		if refused, _ := refusal.Of(err); refused.Kind != refusal.KindTooOften {
			t.Errorf("with every slot taken, got %v", err)
		}
	}
}
