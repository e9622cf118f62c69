//go:build linux

package main

import (
	"context"
	"embed"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"tracekit/internal/files/outfile"
	"tracekit/internal/testkit/capgen"
)

// workspace makes the programs and the inputs that pairs need, each once, in a scratch folder.
type workspace struct {
	ctx     context.Context
	data    string // the folder of the shared data
	scratch string
}

// file is a file in the scratch folder, which build makes when it is first needed.
func (w *workspace) file(name string, build func(path string) error) argument {
	return func() (string, error) {
		path := filepath.Join(w.scratch, name)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
		return path, build(path)
	}
}

// written is a file that fill writes.
func (w *workspace) written(name string, fill func(io.Writer) error) argument {
	return w.file(name, func(path string) error { return outfile.Write(w.ctx, path, fill) })
}

// madeBy is a file that a command writes, when it gets the path as its last argument.
func (w *workspace) madeBy(name string, c command) argument {
	return w.file(name, func(path string) error {
		args, err := c.with(path).prepare()
		if err != nil {
			return err
		}
		_, err = measure(w.ctx, args, false)
		return err
	})
}

func (w *workspace) tracekit(words ...string) command {
	build := installed("bash", "-c", `CGO_ENABLED=0 go build -o "$1" .`, "bash")
	return command{w.madeBy("tracekit", build)}.with(words...)
}

// naive is the plain simulator in C, from the shared data.
func (w *workspace) naive(log argument, policy string) command {
	build := installed("cc", "-O2", filepath.Join(w.data, "baseline", "naive.c"), "-o")
	return command{w.madeBy("naive", build), log}.with(policy)
}

//go:embed rivals
var rivals embed.FS

// script runs one of the scripts in rivals.
func (w *workspace) script(interpreter, name string) command {
	copyScript := func(out io.Writer) error {
		text, err := rivals.ReadFile("rivals/" + name)
		if err != nil {
			return err
		}
		_, err = out.Write(text)
		return err
	}
	return installed(interpreter).on(w.written(name, copyScript))
}

// log returns the path of a real log.
func (w *workspace) log(name string) string { return filepath.Join(w.data, "logs", name+".swf.gz") }

// cleaned is a log as naive.c wants it, with its submit times multiplied by a factor.
func (w *workspace) cleaned(log string, factor float64) argument {
	const pipeline = `set -o pipefail; python3 "$1" "$2" | awk -v f="$3" '!/^;/ { $2 = sprintf("%d", $2 * f) } 1' >"$4"`
	cleaner := filepath.Join(w.data, "baseline", "clean.py")
	clean := installed("bash", "-c", pipeline, "bash", cleaner, w.log(log), fmt.Sprint(factor))
	return w.madeBy(fmt.Sprint(log, factor, ".swf"), clean)
}

// generated is a synthetic log of so many jobs.
func (w *workspace) generated(jobs string) argument {
	generate := w.tracekit("generate", "--like", w.log("SDSC-BLUE"), "--load=0.8", "--jobs", jobs, "-o")
	return w.madeBy(jobs+".swf", generate)
}

// recorded is a generated log in which each job has a wait, as real logs do.
func (w *workspace) recorded(jobs string) argument {
	const script = `awk '!/^;/ { $3 = $1 * 7919 % 20000 } 1' "$1" >"$2"`
	return w.madeBy(jobs+"-recorded.swf", installed("bash", "-c", script, "bash").on(w.generated(jobs)))
}

// jobLine is a line of SWF, given a job's number, submit time, run time, processors and requested time.
const jobLine = "%d %d -1 %d %d -1 -1 -1 %d -1 1 1 1 -1 1 -1 -1 -1\n"

// dayLongTasks is a log of one-core tasks that all come at once, request a day, and end within two hours.
func (w *workspace) dayLongTasks(tasks int) argument {
	return w.written(fmt.Sprint("tasks", tasks, ".swf"), func(out io.Writer) error {
		_, err := io.WriteString(out, "; MaxProcs: 1024\n")
		for i := 0; i < tasks && err == nil; i++ {
			_, err = fmt.Fprintf(out, jobLine, i+1, 0, 1800+i*7919%5400, 1, 86400)
		}
		return err
	})
}

// array is a log with a job array that comes in one second, while other jobs go on arriving.
func (w *workspace) array(tasks int) argument {
	return w.written(fmt.Sprint("array", tasks, ".swf"), func(out io.Writer) error {
		random := rand.New(rand.NewPCG(1, 1))
		_, err := io.WriteString(out, "; MaxProcs: 1001\n")
		for i := 0; i < tasks && err == nil; i++ {
			_, err = fmt.Fprintf(out, jobLine, i+1, 0, 60+random.IntN(3540), 4, 3600)
		}
		for i := 0; i < tasks/100 && err == nil; i++ {
			_, err = fmt.Fprintf(out, jobLine, tasks+i+1, 1+750*i, 10+random.IntN(7190), 1<<random.IntN(9), 7200)
		}
		return err
	})
}

// capture is a capture of so many packets, from 1,000 nodes.
func (w *workspace) capture(packets int) argument {
	fill := func(out io.Writer) error { return capgen.Cluster(out, 1000, packets) }
	return w.written(fmt.Sprint("cluster", packets, ".pcap"), fill)
}
