// Release builds the release archives, with their checksums. From the project's root:
//
//	go run ./internal/tools/release [-o DIR] [SYSTEM/ARCH…]
//
// By default it builds for Linux, macOS and Windows, on amd64 and arm64, into dist.
// The same sources and Go version give the same bytes.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"tracekit/internal/cli"
	"tracekit/internal/files/outfile"
)

var allTargets = []string{
	"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64",
}

func main() {
	dir := flag.String("o", "dist", "the folder for the archives")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := release(context.Background(), *dir, targets); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(ctx context.Context, dir string, targets []string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	version := strings.TrimSpace(strings.TrimPrefix(string(ask(ctx, "--version")), "tracekit version"))
	var sums strings.Builder
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		name := fmt.Sprintf("tracekit-%s-%s-%s", version, system, arch)
		files, err := gather(ctx, name, system, arch)
		if err != nil {
			return err
		}

		pack, extension := packTar, ".tar.gz"
		if system == "windows" {
			pack, extension = packZip, ".zip"
		}
		path := filepath.Join(dir, name+extension)
		digest := sha256.New()
		fill := func(w io.Writer) error { return pack(io.MultiWriter(w, digest), files) }
		if err := outfile.Write(ctx, path, fill); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", digest.Sum(nil), name+extension)
		fmt.Println(path)
	}
	return outfile.Write(ctx, filepath.Join(dir, "SHA256SUMS"), func(w io.Writer) error {
		_, err := io.WriteString(w, sums.String())
		return err
	})
}

// ask returns what tracekit prints for a command line that cannot fail.
func ask(ctx context.Context, args ...string) []byte {
	var out bytes.Buffer
	cli.Run(ctx, args, nil, &out, os.Stderr)
	return out.Bytes()
}

// gather returns the files of one archive, under a folder of the given name. All have the same date,
// so that the archive's bytes depend only on the sources.
func gather(ctx context.Context, name, system, arch string) (fs.FS, error) {
	stamp := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	files := fstest.MapFS{}
	add := func(path string, data []byte, mode fs.FileMode) {
		files[name+"/"+path] = &fstest.MapFile{Data: data, Mode: mode, ModTime: stamp}
		for dir := name + "/" + path; strings.Contains(dir, "/"); {
			dir = dir[:strings.LastIndex(dir, "/")]
			files[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: stamp}
		}
	}

	binary, err := build(ctx, system, arch)
	if err != nil {
		return nil, err
	}
	program := "tracekit"
	if system == "windows" {
		program += ".exe"
	}
	add(program, binary, 0o755)
	for shell, file := range map[string]string{"bash": "tracekit.bash", "zsh": "_tracekit", "fish": "tracekit.fish"} {
		add("completions/"+file, ask(ctx, "completion", shell), 0o644)
	}

	patterns := []string{
		"README.md", "LICENSE", "CITATION.cff", "docs/*.md", "docs/*/*",
		"testdata/*.swf", "testdata/*.gz", "testdata/netcap/*",
	}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			return nil, fmt.Errorf("there is no %s; run this from the project's root", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			add(filepath.ToSlash(path), data, 0o644)
		}
	}
	return files, nil
}

func build(ctx context.Context, system, arch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "tracekit-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "tracekit")
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "."}
	command := exec.CommandContext(ctx, "go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("building for %s/%s: %w", system, arch, err)
	}
	return os.ReadFile(path)
}
