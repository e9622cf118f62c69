package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"tracekit/internal/testkit/released"
	"tracekit/netcap"
)

// These tests hold the promises of each release in testdata/released. If one fails, restore what it
// names: the records are never edited.

func TestReleasedGoAPI(t *testing.T) {
	forEachRelease(t, func(record string) ([]string, error) { return released.LostAPI(t.Context(), record, ".") })
}

func TestReleasedCommandsAndFlags(t *testing.T) {
	forEachRelease(t, func(record string) ([]string, error) {
		return released.LostCommands(t.Context(), record, "tracekit")
	})
}

func TestReleasedKeysAndRoutes(t *testing.T) {
	forEachRelease(t, func(record string) ([]string, error) {
		return released.LostKeys(t.Context(), record, "tracekit", ".")
	})
}

func TestReleasedFilesOpenWhole(t *testing.T) {
	forEachRelease(t, func(record string) ([]string, error) {
		return released.LostData(t.Context(), record, "tracekit", ".")
	})
}

// No command shows all of a calibration, so this test reads each and writes it again.
func TestReleasedCalibrationsOpenWhole(t *testing.T) {
	paths, _ := filepath.Glob("testdata/released/*/stored/calibration-*.json")
	if len(paths) == 0 {
		t.Fatal("no release has a stored calibration")
	}
	for _, path := range paths {
		stored, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		calibration, err := netcap.ReadCalibration(bytes.NewReader(stored))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		var rewritten bytes.Buffer
		if err := calibration.Write(&rewritten); err != nil {
			t.Fatalf("%s: %v", path, err)
		}

		lost, err := released.LostValues(stored, rewritten.String())
		if err != nil || len(lost) > 0 {
			t.Errorf("%s has lost %q (error: %v)", path, lost, err)
		}
	}
}

func forEachRelease(t *testing.T, findLosses func(record string) ([]string, error)) {
	t.Helper()
	t.Parallel()
	records, _ := filepath.Glob("testdata/released/*")
	if len(records) == 0 {
		t.Fatal("testdata/released has no record")
	}
	for _, record := range records {
		lost, err := findLosses(record)
		if err != nil {
			t.Fatal(err)
		}
		for _, loss := range lost {
			t.Errorf("since %s: %s", filepath.Base(record), loss)
		}
	}
}
