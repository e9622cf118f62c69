package sweep

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tracekit/internal/files/lock"
)

func TestWhichRunsMayShareAFolder(t *testing.T) {
	whole, array := Shard{}, Shard{N: -1}
	part := func(index, n int) Shard { return Shard{Index: index, N: n} }
	state := &State{folder: &Folder{dir: t.TempDir()}}
	claim := func(s Shard) (lock.Lock, error) {
		if s == array {
			return state.ClaimForArray(t.Context())
		}
		return state.Claim(t.Context(), s)
	}

	for _, c := range []struct {
		first, second Shard
		share         bool
	}{
		{first: whole, second: whole},
		{first: whole, second: part(1, 2)},
		{first: part(1, 2), second: whole},
		{first: part(1, 2), second: part(1, 2)},
		{first: part(0, 2), second: part(2, 2)},
		{first: part(0, 2), second: part(2, 4)},
		{first: part(0, 2), second: part(1, 3)},
		{first: part(0, 2), second: part(1, 2), share: true},
		{first: part(0, 2), second: part(3, 4), share: true},
		{first: array, second: array},
		{first: array, second: whole},
		{first: part(0, 2), second: array},
		{first: array, second: part(0, 1), share: true},
	} {
		first, err := claim(c.first)
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		second, err := claim(c.second)
		if (err == nil) != c.share || err != nil && !strings.Contains(err.Error(), "in use by another sweep") {
			t.Errorf("%+v: got %v", c, err)
		}
		first.Release()
		second.Release()
	}
}

func TestOneOfSeveralPlansBeginsAFolder(t *testing.T) {
	dir := t.TempDir()
	var begun atomic.Int32
	var runs sync.WaitGroup
	for i := range 16 {
		runs.Go(func() {
			plan := Plan{Cells: make([]Cell, 1), Repeats: i + 1}
			if _, err := Create(t.Context(), dir, Manifest{Plan: plan}); err == nil {
				begun.Add(1)
			}
		})
	}
	runs.Wait()
	if begun.Load() != 1 {
		t.Errorf("%d plans got the folder", begun.Load())
	}
}
