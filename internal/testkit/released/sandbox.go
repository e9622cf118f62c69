package released

import (
	"bufio"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

//go:embed inputs
var inputs embed.FS

// sandbox is a scratch folder in which a binary answers requests. It holds copies of inputs/, of the
// project's testdata/, and of a record's stored/.
type sandbox struct {
	binary, folder string
	server         *exec.Cmd // nil until a request starts one
	url            string    // of the server
}

// newSandbox returns a sandbox, which must be closed. The record may be empty.
func newSandbox(binary, root, record string) (*sandbox, error) {
	folder, err := os.MkdirTemp("", "tracekit-released")
	if err != nil {
		return nil, err
	}
	s := &sandbox{binary: binary, folder: folder}

	err = errors.Join(os.CopyFS(folder, inputs), s.copyIn(root, "testdata"))
	if err == nil && record != "" {
		err = s.copyIn(record, storedFolder)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *sandbox) copyIn(parent, name string) error {
	return os.CopyFS(filepath.Join(s.folder, name), os.DirFS(filepath.Join(parent, name)))
}

func (s *sandbox) close() {
	s.stopServer()
	os.RemoveAll(s.folder)
}

var httpRequest = regexp.MustCompile(`^([A-Z]+) (/\S*) ?(.*)$`)

// ask returns the answer to a request, which is one of these:
//
//	netcap serve …               starts the server, in place of any earlier one
//	PUT /v1/nodes/… {"cpus": 8}  goes to that server; the body is optional
//	fit log.swf --json           any other command line; $SERVER is the server's address
//
// The answer of a command is its standard output. With "> FILE" at the end, it is that file, which
// the command itself writes.
func (s *sandbox) ask(ctx context.Context, request string) (string, error) {
	if match := httpRequest.FindStringSubmatch(request); match != nil {
		return s.fetch(ctx, match[1], match[2], match[3])
	}

	line, file, inFile := strings.Cut(request, " > ")
	command := exec.CommandContext(ctx, s.binary, strings.Fields(strings.ReplaceAll(line, "$SERVER", s.url))...)
	command.Dir = s.folder
	if strings.HasPrefix(request, "netcap serve ") {
		return "", s.startServer(ctx, command)
	}
	answer, err := output(command)
	if err != nil || !inFile {
		return answer, err
	}
	content, err := os.ReadFile(filepath.Join(s.folder, file))
	return string(content), err
}

// output returns a command's standard output, or an error with its standard error.
func output(command *exec.Cmd) (string, error) {
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return string(stdout), nil
}

var serverURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// startServer returns when the server has read its whole capture, so that its answers stay the same.
func (s *sandbox) startServer(ctx context.Context, command *exec.Cmd) error {
	s.stopServer()
	stderr, err := command.StderrPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	s.server = command

	notices := ""
	for lines := bufio.NewScanner(stderr); s.url == "" && lines.Scan(); {
		notices += lines.Text() + "\n"
		s.url = serverURL.FindString(notices)
	}
	if s.url == "" {
		return fmt.Errorf("the server did not start: %s", notices)
	}

	for range 3000 {
		health, err := s.fetch(ctx, http.MethodGet, "/healthz", "")
		if err != nil || strings.Contains(health, `"ended"`) {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
	return errors.New(`after a minute, /healthz does not say that the capture has "ended"`)
}

func (s *sandbox) stopServer() {
	if s.server != nil {
		_ = s.server.Process.Kill() // it may have ended already
		_ = s.server.Wait()         // this only tells that it was killed
	}
	s.server, s.url = nil, ""
}

func (s *sandbox) fetch(ctx context.Context, method, path, body string) (string, error) {
	if s.url == "" {
		return "", errors.New("no server is running")
	}
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()

	// A refusal in JSON is an answer of the route, with keys of its own. A missing route gives plain text.
	if response.StatusCode != http.StatusOK && response.Header.Get("Content-Type") != "application/json" {
		return "", errors.New(response.Status)
	}
	answer, err := io.ReadAll(response.Body)
	return string(answer), err
}
