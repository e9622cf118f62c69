package evaluator

import (
	"bufio"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var storedFacts = []Facts{
	{address("192.0.2.1"), "n01", 32, 2450, 256, 1920.5, "Linux", "epyc"},
	{Address: address("192.0.2.2"), Name: "n02", CPUs: 16},
	{Address: address("2001:db8::3"), Name: "<b>n03</b> & \"é\""},
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "testdata", "netcap", name))
	check(t, err)
	return string(text)
}

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "registry.json")
	check(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestVersion1Opens(t *testing.T) {
	r, err := OpenRegistry(t.Context(), fileWith(t, testdata(t, "registry-v1.json")))
	check(t, err)
	imported, _, err := ReadFacts(strings.NewReader(testdata(t, "nodes.csv")))
	check(t, err)
	if !slices.Equal(r.entries().list(), storedFacts) || !slices.Equal(imported, storedFacts) {
		t.Errorf("got %+v and %+v", r.entries().list(), imported)
	}
}

func TestChangesAreStoredWholeOrNotAtAll(t *testing.T) {
	ctx := t.Context()
	path := filepath.Join(t.TempDir(), "new.json")
	r, err := OpenRegistry(ctx, path)
	check(t, err)
	check(t, r.Register(ctx, storedFacts[0]))
	if r.Register(ctx, storedFacts[1], Facts{Address: address("224.0.0.1")}) == nil || len(r.entries().list()) != 1 {
		t.Errorf("half a batch is registered: %+v", r.entries().list())
	}

	// Somebody else edits the file.
	other, err := OpenRegistry(ctx, path)
	check(t, err)
	check(t, other.Register(ctx, storedFacts[1]))
	check(t, r.Register(ctx, storedFacts[2]))
	if again, err := OpenRegistry(ctx, path); err != nil || !slices.Equal(again.entries().list(), storedFacts) {
		t.Errorf("an edit is lost, or: %v", err)
	}

	check(t, os.RemoveAll(filepath.Dir(path)))
	if r.Remove(ctx, storedFacts[0].Address) == nil || len(r.entries().list()) != 3 {
		t.Errorf("a change that was not stored took effect: %+v", r.entries().list())
	}
}

func TestDamagedRegistriesAreLeftAlone(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 2`, "version 2, and this release reads up to 1"},
		{`"cpus"`, `"cores"`, `unknown field "cores"`},
		{`32`, `-32`, "from 0 up"},
		{`192.0.2.2`, `192.0.2.1`, "listed twice"},
		{`192.0.2.2`, `255.255.255.255`, "not the address of one node"},
		{`]`, ``, "damaged or cut off"},
	} {
		text := strings.Replace(testdata(t, "registry-v1.json"), c[0], c[1], 1)
		path := fileWith(t, text)
		_, err := OpenRegistry(t.Context(), path)
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), c[2]) || string(after) != text {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func numbered(i int) Facts {
	return Facts{Address: netip.AddrFrom4([4]byte{10, 1, byte(i >> 8), byte(i)}), Name: strings.Repeat("n", 200)}
}

func TestFactsThatAreRefused(t *testing.T) {
	var many strings.Builder
	for i := range maxRegistered + 1 {
		fmt.Fprintln(&many, numbered(i).Address)
	}
	for text, want := range map[string]string{
		"name\nn01":                  "start the file with the line address",
		"address,cpus\n::1,1.5":      `line 2: cpus "1.5" is not a whole number`,
		"address;mhz\n::1;2,400":     "could stand for decimals or for thousands",
		"address,memory_gb\n::1,8G":  "is not a number",
		"address\n::1\n::1":          "line 3: ::1 is listed twice",
		"address\n0.0.0.0":           "not the address of one node",
		"address,name\n::1,caf\xe9":  "not one line of UTF-8",
		"address,name\n::1,\x1b[31m": "not one line of UTF-8",
		"address\n" + many.String():  "at most 10,000 nodes",
	} {
		if _, _, err := ReadFacts(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The test runs itself as a process that registers nodes and confirms each, and kills that.
func TestTheRegistrySurvivesAKill(t *testing.T) {
	const variable = "TRACEKIT_TEST_REGISTRY"
	if path := os.Getenv(variable); path != "" {
		r, err := OpenRegistry(t.Context(), path)
		check(t, err)
		for i := len(r.entries().list()); i < maxRegistered; i++ {
			check(t, r.Register(t.Context(), numbered(i)))
			fmt.Println(i + 1)
		}
		return
	}
	path := filepath.Join(t.TempDir(), "registry.json")
	for round := range 12 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+path)
		stdout, err := child.StdoutPipe()
		check(t, err)
		check(t, child.Start())
		confirmed := 0
		for scanner := bufio.NewScanner(stdout); scanner.Scan(); {
			if confirmed == 0 {
				time.Sleep(time.Duration(round) * 700 * time.Microsecond)
				check(t, child.Process.Kill())
			}
			_, _ = fmt.Sscan(scanner.Text(), &confirmed)
		}
		_ = child.Wait()
		r, err := OpenRegistry(t.Context(), path)
		check(t, err)
		if n := len(r.entries().list()); confirmed == 0 || n < confirmed || n > confirmed+1 {
			t.Fatalf("%d nodes were confirmed, and %d are stored", confirmed, n)
		}
	}
}
