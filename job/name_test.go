package job_test

import (
	"fmt"
	"testing"

	"tracekit/job"
)

func TestManyNames(t *testing.T) {
	const count = 20_000 // several pages, and several doublings
	var names job.Names
	for range 2 {
		for i := range count {
			text := fmt.Sprintf("%d_%d", i/10, i%10)
			if name := names.Intern(text); name != job.Name(-2-i) || names.Text(name) != text {
				t.Fatalf("%s is name %d, with the text %s", text, name, names.Text(name))
			}
		}
	}
	if name, ok := names.Lookup("0_10"); ok {
		t.Errorf("a text that was never interned is name %d", name)
	}
}
