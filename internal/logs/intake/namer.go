package intake

import (
	"fmt"

	"tracekit/internal/files/lines"
	"tracekit/job"
)

// Namer interns the names of one record, and keeps the first fault.
type Namer struct {
	log *Log
	Err error
}

// NewNamer returns a Namer for a record of l.
func (l *Log) NewNamer() Namer { return Namer{log: l} }

// Name interns text, as [Log.Name] does.
func (n *Namer) Name(text string) job.Name {
	name, err := n.log.Name(text)
	if err != nil && n.Err == nil {
		n.Err = fmt.Errorf("its name, %s, %w", lines.Quote(text), err)
	}
	return name
}

// Detail interns a list, such as that of a job's nodes. A sound record may have one that is too
// long for a name, so it is then unknown.
func (n *Namer) Detail(list string) job.Name {
	name, err := n.log.Name(list)
	if err != nil {
		n.log.Note(fmt.Sprintf("lists of nodes or dependencies of over %d KiB are left out", MaxName>>10))
	}
	return name
}

// NoteOddDependency tells the user that a job's dependency has no form in Slurm's notation.
func (l *Log) NoteOddDependency() {
	l.Note("dependencies on job names, and others that Slurm's notation cannot express, are left out")
}
