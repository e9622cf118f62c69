package jobtable

import (
	"slices"
	"strings"

	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/submitline"
	"tracekit/job"
)

// readOptions reads what the user asked of the scheduler, from the command that submitted the
// job and from the columns that show it.
func (p *row) readOptions(allocated, requested resources) {
	var request submitline.Request
	if line := p.text(fSubmitLine); !p.shortened(line) {
		request = submitline.Parse(line)
	}

	shownIf := func(shown bool, option string) {
		if shown {
			request.Add(option)
		}
	}
	if partition := p.text(fPartition); strings.Contains(partition, ",") && !p.shortened(partition) {
		request.Add("partition=" + partition)
	}
	shownIf(!isMissing(p.text(fConstraints)), "constraint")
	shownIf(!isMissing(p.text(fLicenses)) || allocated.licenses || requested.licenses, "licenses")
	shownIf(allocated.burstBuffer || requested.burstBuffer, "bb")
	shownIf(strings.Contains(strings.TrimSuffix(p.text(fID), "+"), "+"), "hetjob")
	shownIf(atoi(p.text(fRestarts)) > 0 || strings.HasPrefix(p.raw(fStatus).Text, "REQUEUED"), "requeued")

	Apply(p.log, &p.record, request)
}

// Apply puts what a user requested into a record of Slurm's whose instants have been read.
func Apply(log *intake.Log, r *intake.Record, request submitline.Request) {
	d := &r.Details
	fill := func(name *job.Name, text string) {
		if *name != job.Unknown || text == "" {
			return
		}
		var err error
		*name, err = log.Name(text)
		if err != nil {
			r.AddProblem(job.OddValue)
		}
	}
	slices.Sort(request.Options)
	fill(&d.Options, strings.Join(request.Options, " "))
	fill(&d.Dependency, request.Dependency)
	fill(&d.Reservation, request.Reservation)
	if request.ArrayLimit > 0 {
		d.ArrayLimit = request.ArrayLimit
	}
	if request.Begin != "" {
		applyBegin(log, r, request)
	}
}

// applyBegin reads the value of --begin. Where that cannot be placed in time, as "teatime" or a
// date in an unknown zone, the eligible time shows it, unless the job also waited for another.
func applyBegin(log *intake.Log, r *intake.Record, request submitline.Request) {
	delay, isDelay := submitline.Delay(request.Begin)
	date, isDate := submitline.Date(request.Begin)
	switch {
	case isDelay:
		r.Details.Begin = delay
	case isDate && (log.Zone != nil || r.Submitted.Clock == intake.LocalClock):
		r.Begin = intake.Instant{At: date, Clock: intake.LocalClock}
	case request.Dependency == "":
		r.Begin = r.Eligible
	}
}
