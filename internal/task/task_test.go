package task_test

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"testing"

	"ajar/internal/task"
)

func TestAPanicVoidsOnlyItsOwnScope(t *testing.T) {
	var logged bytes.Buffer
	log := slog.New(slog.NewTextHandler(&logged, nil))
	broken, first := task.Begin(t.Context(), log)
	sound, second := task.Begin(t.Context(), log)
	defer second.End()

	if task.Run(context.WithoutCancel(broken), func() { panic("out of range") }) {
		t.Error("the panic was reported as a success")
	}
	if !first.Panicked() || broken.Err() == nil {
		t.Error("the scope went on after its panic")
	}
	if !task.Run(sound, func() {}) || second.Panicked() || sound.Err() != nil {
		t.Error("another scope was ended")
	}
	if !strings.Contains(logged.String(), "out of range") {
		t.Errorf("the log has %q", logged.String())
	}
}
