//go:build linux

package main

import (
	"context"
	"embed"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"

	"tracekit/internal/files/outfile"
	"tracekit/internal/testkit/capgen"
)

// workshop makes the programs and the inputs that pairs need, each once.
type workshop struct {
	ctx           context.Context
	data, scratch string
}

// input makes a file, and returns its path.
type input func() (string, error)

// file returns the input that build makes at a path in the scratch folder.
func (w *workshop) file(name string, build func(path string) error) input {
	return func() (string, error) {
		path := filepath.Join(w.scratch, name)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
		return path, build(path)
	}
}

func (w *workshop) written(name string, fill func(io.Writer) error) input {
	return w.file(name, func(path string) error { return outfile.Write(w.ctx, path, fill) })
}

// make runs a recipe for its effects.
func (w *workshop) make(r recipe) error {
	c, err := r()
	if err == nil {
		_, err = c.measure(w.ctx, false)
	}
	return err
}

func (w *workshop) log(name string) string { return filepath.Join(w.data, "logs", name+".swf.gz") }

// program is an installed one.
func (w *workshop) program(name string, args ...string) recipe {
	return func() (command, error) {
		path, err := exec.LookPath(name)
		return append(command{path}, args...), err
	}
}

// on gives a command a file, and then further arguments.
func (w *workshop) on(in input, r recipe, args ...string) recipe {
	return func() (command, error) {
		c, err := r()
		if err != nil {
			return nil, err
		}
		path, err := in()
		return append(append(c, path), args...), err
	}
}

func nothing() (command, error) { return nil, nil }

func (w *workshop) tracekit(args ...string) recipe {
	return w.on(w.file("tracekit", func(path string) error {
		return w.make(w.program("env", "CGO_ENABLED=0", "go", "build", "-o", path, "."))
	}), nothing, args...)
}

func (w *workshop) tracekitOn(in input, args ...string) recipe { return w.on(in, w.tracekit(args...)) }

func (w *workshop) naive(log input, policy string) recipe {
	return w.on(log, w.on(w.file("naive", func(path string) error {
		return w.make(w.program("cc", "-O2", "-o", path, filepath.Join(w.data, "baseline", "naive.c")))
	}), nothing), policy)
}

// pinned runs a command on the given cores.
func (w *workshop) pinned(cores string, r recipe) recipe {
	return func() (command, error) {
		c, err := r()
		return append(command{"taskset", "-c", cores}, c...), err
	}
}

//go:embed rivals
var rivals embed.FS

func (w *workshop) script(interpreter, name, argument string) recipe {
	return w.on(w.written(name, func(out io.Writer) error {
		text, err := rivals.ReadFile("rivals/" + name)
		if err == nil {
			_, err = out.Write(text)
		}
		return err
	}), w.program(interpreter), argument)
}

// cleaned is a log as naive.c wants it, with its submit times multiplied by a factor.
func (w *workshop) cleaned(log string, factor float64) input {
	const pipeline = `set -o pipefail; python3 "$1" "$2" | awk -v f="$3" '!/^;/ { $2 = sprintf("%d", $2 * f) } 1' >"$4"`
	return w.file(fmt.Sprint(log, factor, ".swf"), func(path string) error {
		return w.make(
			w.program(
				"bash",
				"-c",
				pipeline,
				"bash",
				filepath.Join(w.data, "baseline", "clean.py"),
				w.log(log),
				fmt.Sprint(factor),
				path,
			),
		)
	})
}

func (w *workshop) generated(jobs string) input {
	return w.file(jobs+".swf", func(path string) error {
		return w.make(w.tracekit("generate", "--like", w.log("SDSC-BLUE"), "--load=0.8", "--jobs", jobs, "-o", path))
	})
}

// array is a job array that comes in one second, while other jobs go on arriving.
func (w *workshop) array(tasks int) input {
	return w.written(fmt.Sprint("array", tasks, ".swf"), func(out io.Writer) error {
		random := rand.New(rand.NewPCG(1, 1))
		const line = "%d %d -1 %d %d -1 -1 -1 %d -1 1 1 1 -1 1 -1 -1 -1\n"
		_, err := io.WriteString(out, "; MaxProcs: 1001\n")
		for i := 0; i < tasks && err == nil; i++ {
			_, err = fmt.Fprintf(out, line, i+1, 0, 60+random.IntN(3540), 4, 3600)
		}
		for i := 0; i < tasks/100 && err == nil; i++ {
			_, err = fmt.Fprintf(out, line, tasks+i+1, 1+750*i, 10+random.IntN(7190), 1<<random.IntN(9), 7200)
		}
		return err
	})
}

func (w *workshop) capture(packets int) input {
	return w.written(
		fmt.Sprint("cluster", packets, ".pcap"),
		func(out io.Writer) error { return capgen.Cluster(out, 1000, packets) },
	)
}
