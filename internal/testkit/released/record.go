package released

import (
	"context"
	_ "embed" // for the requests
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed requests.txtar
var requestLists []byte

// requests returns one of the lists in requests.txtar.
func requests(list string) []string {
	var found []string
	for _, file := range txtar.Parse(requestLists).Files {
		for line := range strings.Lines(string(file.Data)) {
			line = strings.TrimSpace(line)
			if file.Name == list && line != "" && line[0] != '#' {
				found = append(found, line)
			}
		}
	}
	return found
}

// Record builds a checkout, and writes its record into the project at root, in a folder named after
// its version. It returns that folder. It never replaces a record.
func Record(ctx context.Context, checkout, root string) (string, error) {
	box, err := newSandbox("", root, "")
	if err != nil {
		return "", err
	}
	defer box.close()

	box.binary = filepath.Join(box.folder, "tracekit.exe") // Windows needs the extension, and others allow it
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", box.binary, ".")
	build.Dir = checkout
	if _, err := output(build); err != nil {
		return "", fmt.Errorf("building %s: %w", checkout, err)
	}
	version, err := box.ask(ctx, "--version")
	if err != nil {
		return "", err
	}
	version = strings.TrimSpace(strings.TrimPrefix(version, "tracekit version"))
	record := filepath.Join(root, "testdata", "released", version)
	if _, err := os.Stat(record); err == nil {
		return "", fmt.Errorf("%s exists; give the release a new version, or delete that folder", record)
	}

	draft := filepath.Join(box.folder, "record")
	if err := box.writeRecord(ctx, checkout, draft); err != nil {
		return "", err
	}
	return record, os.CopyFS(record, os.DirFS(draft))
}

func (s *sandbox) writeRecord(ctx context.Context, checkout, record string) error {
	api, err := recordAPI(ctx, checkout)
	if err != nil {
		return err
	}
	commands := names{}
	if err := addCommand(ctx, commands, s.binary); err != nil {
		return err
	}
	if err := checkRequested(commands); err != nil {
		return err
	}
	if err := s.store(ctx, record); err != nil {
		return err
	}

	read, err := s.askAll(ctx, "read", func(answer string) ([]byte, error) { return []byte(answer), nil })
	if err != nil {
		return err
	}
	keys, err := s.askAll(ctx, "keys", func(answer string) ([]byte, error) {
		found, err := keysOf(answer)
		return found.format(), err
	})
	if err != nil {
		return err
	}

	write := func(name string, data []byte) error { return os.WriteFile(filepath.Join(record, name), data, 0o666) }
	return errors.Join(
		write(apiFile, api),
		write(commandsFile, commands.format()),
		write(readFile, read),
		write(keysFile, keys),
	)
}

// checkRequested fails if a command can print JSON, and no request asks it to.
func checkRequested(commands names) error {
	for command, flags := range commands {
		asksForJSON := func(request string) bool {
			return strings.HasPrefix("tracekit "+request, command+" ") && strings.Contains(request, " --json")
		}
		if slices.Contains(flags, "--json") && !slices.ContainsFunc(requests("keys"), asksForJSON) {
			return fmt.Errorf("requests.txtar lacks a request for %s --json", command)
		}
	}
	return nil
}

// store has the binary write a file of each stored format, and copies them to the record.
func (s *sandbox) store(ctx context.Context, record string) error {
	stored := filepath.Join(s.folder, storedFolder)
	if err := os.Mkdir(stored, 0o777); err != nil {
		return err
	}
	for _, request := range requests("store") {
		if _, err := s.ask(ctx, request); err != nil {
			return fmt.Errorf("%s: %w", request, err)
		}
	}
	s.stopServer()
	return os.CopyFS(filepath.Join(record, storedFolder), os.DirFS(stored))
}

// askAll returns an archive of a list's requests, each with what keep makes of its answer.
func (s *sandbox) askAll(ctx context.Context, list string, keep func(string) ([]byte, error)) ([]byte, error) {
	archive := new(txtar.Archive)
	for _, request := range requests(list) {
		answer, err := s.ask(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", request, err)
		}
		kept, err := keep(answer)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", request, err)
		}
		archive.Files = append(archive.Files, txtar.File{Name: request, Data: kept})
	}
	return txtar.Format(archive), nil
}
