package sweepview

import (
	"fmt"

	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/sweep"
	"tracekit/internal/study/workload"
	"tracekit/internal/view"
	"tracekit/internal/view/workloadview"
)

// AboutGenerated says what a sweep of generated workloads replays, for its manifest.
func AboutGenerated(o *workload.Origin) string {
	return fmt.Sprintf("%s like those of %s, with gaps from the %s",
		units.Plural(o.Jobs(), "job"), o.Preset.Name, workloadview.ModelName(o.Request.Model))
}

// AboutLogged is AboutGenerated for a log that is replayed as it is.
func AboutLogged(path string, jobs int) string {
	return fmt.Sprintf("the %s of %s", units.Plural(jobs, "job"), view.ShortName(path))
}

// RepeatsOfLog warns of repeats that draw no new jobs.
const RepeatsOfLog = "repeats of a log as it is differ only in the ranks of mrs; " +
	"--resample N draws other periods from its weeks"

// LikenessNotes turns the clauses of workloadview.Likeness into a note.
func LikenessNotes(clauses []string) []string {
	if len(clauses) == 0 {
		return nil
	}
	note := "As fitted, before any setting is varied:"
	for i, clause := range clauses {
		if i > 0 {
			clause = words.Capitalize(clause)
		}
		note += " " + clause + "."
	}
	return []string{note}
}

// Resuming says how many pieces an earlier run has left.
func Resuming(done, missing int) string {
	return fmt.Sprintf("resuming, with %s of %s done", units.Count(done), units.Plural(done+missing, "piece"))
}

// ShardDone says what to do once a shard has all its pieces.
func ShardDone(shard sweep.Shard, pieces int) string {
	return fmt.Sprintf("shard %d/%d is done, with %s; --merge prints the result once all are",
		shard.Index, shard.N, units.Plural(pieces, "piece"))
}

// Submitted tells of a new job array.
func Submitted(jobID string, tasks, pieces int) string {
	return fmt.Sprintf("submitted Slurm job %s, with %s for %s; Ctrl-C cancels it",
		jobID, units.Plural(tasks, "task"), units.Plural(pieces, "piece"))
}

// Lacking counts and names the pieces that the folder dir lacks.
func Lacking(dir string, s *sweep.State, missing []sweep.Piece) string {
	const mostNames = 50
	joined := joinNeighbours(missing)
	var names []string
	for _, piece := range joined[:min(len(joined), mostNames)] {
		names = append(names, pieceName(&s.Plan, piece))
	}
	if len(joined) > mostNames {
		names = append(names, units.Count(len(joined)-mostNames)+" more")
	}
	return fmt.Sprintf("%s lacks %s of %s: %s",
		dir, units.Count(len(missing)), units.Plural(len(s.Pieces), "piece"), words.Enumerate(names))
}

// joinNeighbours makes one piece of those that follow each other in a cell.
func joinNeighbours(pieces []sweep.Piece) []sweep.Piece {
	var joined []sweep.Piece
	for _, piece := range pieces {
		last := len(joined) - 1
		if last >= 0 && joined[last].Cell == piece.Cell && joined[last].End == piece.First {
			joined[last].End = piece.End
		} else {
			joined = append(joined, piece)
		}
	}
	return joined
}

func pieceName(plan *sweep.Plan, piece sweep.Piece) string {
	name := fmt.Sprintf("cell %d (%s)", piece.Cell+1, plan.Cells[piece.Cell])
	if piece.Repeats() < plan.Repeats {
		name += fmt.Sprintf(" repeats %d–%d", piece.First+1, piece.End)
	}
	return name
}
