//go:build linux

package main

import "io"

// This file has the rows of the general engine.

// ownPolicyPairs measure the ways to bring a policy of one's own.
func (w *workspace) ownPolicyPairs() []pair {
	log := w.cleaned("SDSC-BLUE", 1)
	own := func(what, flag string) pair {
		return pair{
			work:    "own SDSC-BLUE " + what,
			against: "naive.c easy",
			ours:    w.tracekit("replay", flag).on(log),
			theirs:  w.naive(log, "easy"),
		}
	}
	return []pair{
		own("wfp3+easy", "--policy=wfp3+easy"),
		own("--order, a day's limit", "--order=wait > 86400 ? -1 : requested * procs"),
		own("--order, as wfp3", "--order=-(wait / requested)^3 * procs"),
		own("easy.py", "--scheduler=python3 docs/examples/easy.py"),
	}
}

// slurmRules are Slurm's default passes, with a multifactor priority.
const slurmRules = `
[scheduler.slurm]
[multifactor]
age = 1000
fair_share = 10000
size = 1000
`

// atSite replays at a site, which has the given machine and rules in TOML.
func (w *workspace) atSite(name, text string) command {
	file := w.written(name+".toml", func(out io.Writer) error {
		_, err := io.WriteString(out, "version = 1\n"+text)
		return err
	})
	return w.tracekit("replay", "--phases=1", "--site").on(file)
}

func (w *workspace) sitePairs() []pair {
	curie := w.cleaned("CEA-Curie", 1)
	blue := w.atSite("blue", "[[nodes]]\ncount = 144\nprocs = 8\n"+slurmRules)
	return []pair{
		{
			work:    "site CEA-Curie, Slurm",
			against: "naive.c easy",
			ours:    w.atSite("curie", "[[nodes]]\ncount = 5832\nprocs = 16\n"+slurmRules).on(curie),
			theirs:  w.naive(curie, "easy"),
		},
		{
			work:    "site KTH-SP2 × 0.4, one pool",
			against: "naive.c easy",
			ours:    w.atSite("kth", "procs = 100\n").on(w.cleaned("KTH-SP2", 0.4)),
			theirs:  w.naive(w.cleaned("KTH-SP2", 0.4), "easy"),
		},
		{
			work:    "scale site, Slurm, 10M jobs",
			against: "1M jobs",
			ours:    blue.on(w.generated("1e7")),
			theirs:  blue.on(w.generated("1e6")),
		},
	}
}
