package gobstopper_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gobstopper/gobstopper"
	"github.com/gobstopper/gobstopper/archive"
	"github.com/gobstopper/gobstopper/internal/sample"
)

func expectEnding(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.HasSuffix(err.Error(), want) || strings.Contains(err.Error(), " --") {
		t.Errorf("got %v, want an error that names no flag and ends with %q", err, want)
	}
}

func TestErrorsNameFieldsAndArgumentsAndNoFlags(t *testing.T) {
	var export bytes.Buffer
	check(sample.WriteATIF(&export, sample.Work(1, 80)))
	path := filepath.Join(t.TempDir(), "export.json")
	check(os.WriteFile(path, export.Bytes(), 0o600))
	settings := gobstopper.DefaultSettings()
	settings.FloorTokens = 1024

	_, err := gobstopper.Compact(t.Context(), must(gobstopper.PlanSession(t.Context(), path, settings)), new(ownArchive), "")
	expectEnding(t, err, "say where it goes with Compact's argument out")
	for _, strategy := range []string{"server", "native"} {
		settings.Strategy = strategy
		_, err = gobstopper.PlanSession(t.Context(), path, settings)
		expectEnding(t, err, `; set Settings.Strategy to "auto"`)
	}
	_, err = gobstopper.PlanSession(t.Context(), "missing", settings)
	expectEnding(t, err, "missing: no such file or session")
	_, err = gobstopper.PlanSession(t.Context(), "latest", settings)
	expectEnding(t, err, "latest: no such file or session for "+must(os.Getwd()))

	store := must(archive.Open(t.TempDir()))
	defer func() { check(store.Close()) }()
	expectEnding(t, store.Restore(t.Context(), "missing", io.Discard), "missing is not in the archive")
}

func TestASettingOutOfRangeNamesItsField(t *testing.T) {
	for field, spoil := range map[string]func(*gobstopper.Settings){
		"Settings.Strategy":              func(s *gobstopper.Settings) { s.Strategy = "elied" },
		"Settings.TriggerTokens":         func(s *gobstopper.Settings) { s.TriggerTokens = 1 },
		"Settings.FloorTokens":           func(s *gobstopper.Settings) { s.FloorTokens = 1 },
		"Settings.MinSavingsTokens":      func(s *gobstopper.Settings) { s.MinSavingsTokens = -1 },
		"Settings.KeepRecentToolOutputs": func(s *gobstopper.Settings) { s.KeepRecentToolOutputs = 1 },
		"Settings.Protect":               func(s *gobstopper.Settings) { s.Protect = []string{"["} },
		"HTTPJudge.Backend":              func(s *gobstopper.Settings) { s.Judge = gobstopper.HTTPJudge{Backend: "none"} },
		"HTTPJudge.URL": func(s *gobstopper.Settings) {
			s.Judge = gobstopper.HTTPJudge{Backend: "openai", URL: "ftp://127.0.0.1"}
		},
	} {
		settings := gobstopper.DefaultSettings()
		spoil(&settings)
		if err := settings.Validate(); err == nil || !strings.Contains(err.Error(), "("+field+"); it must be") {
			t.Errorf("%s: %v", field, err)
		}
	}
}

func TestTheReasonForNoPlanNamesAFieldAndNoFlag(t *testing.T) {
	var export bytes.Buffer
	check(sample.WriteATIF(&export, sample.Work(1, 20)))
	path := filepath.Join(t.TempDir(), "export.json")
	check(os.WriteFile(path, export.Bytes(), 0o600))
	for want, set := range map[string]func(*gobstopper.Settings){
		"set Settings.Enabled":                  func(s *gobstopper.Settings) { s.Enabled = false },
		"try a lower Settings.FloorTokens":      func(s *gobstopper.Settings) { s.FloorTokens = 200_000 },
		"try a lower Settings.TriggerTokens":    func(s *gobstopper.Settings) { s.Strategy = "elide" },
		"try a lower Settings.MinSavingsTokens": func(s *gobstopper.Settings) { s.MinSavingsTokens = 200_000 },
		`try the Settings.Strategy "native"`:    func(s *gobstopper.Settings) { s.KeepRecentToolOutputs = 100 },
	} {
		settings := gobstopper.DefaultSettings()
		settings.FloorTokens = 1024
		set(&settings)
		reason := must(gobstopper.PlanSession(t.Context(), path, settings)).Reason
		if !strings.Contains(reason, want) || strings.Contains(reason, " --") {
			t.Errorf("got %q, want %q and no flag", reason, want)
		}
	}
}
