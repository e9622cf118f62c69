package explainview

import (
	"fmt"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/agreement"
	"tracekit/internal/study/explain"
	"tracekit/internal/study/sites"
)

func (v Answer) addTrust(d *table.Doc) {
	if v.Trust.Site == nil {
		d.Paragraph("Trust: no job with a recorded wait can run at this site, so it is not that of the log.")
		return
	}
	d.Paragraph("Trust: " + v.describeAgreement() + v.describeCheck())

	t := v.newTable("The agreement of replays with the recorded waits", 2,
		"replay", "of", "mean wait ÷ recorded", "rank correlation", "copied share")
	add := func(rules, jobs string, a *agreement.Agreement) {
		if a == nil {
			return
		}
		t.Row(
			table.Text(rules),
			table.Text(jobs),
			table.Number(units.Fixed(a.MeanRatio(), 2)),
			table.Number(units.Fixed(a.RankCorrelation, 2)),
			table.Number(units.Percent(a.CopiedShare)),
		)
	}
	add("this site", "all jobs", v.Trust.Site)
	add("plain easy", "all jobs", v.Trust.Easy)
	if c := v.Trust.Check; c != nil {
		const early = "first half's rules, no holds"
		add(early, "first half", c.First)
		add(early, "second half", c.Second)
		add("plain easy", "second half", c.Easy)
	}
	d.Table(t)
}

func (v Answer) describeAgreement() string {
	copied := v.Trust.Site.CopiedShare
	holds := "holds copy " + wholePercent(copied) + " of the waiting"
	switch {
	case v.Trust.Poor:
		return "a replay at this site agrees badly with the log, so the site lacks some of the real rules. " +
			"Take the causes, and the effect of any change, with care."
	case copied >= sites.MuchCopiedShare:
		return "a replay at this site agrees with the log, but " + holds +
			". No change can shorten those, so its real effect may be larger than a replay says."
	case copied > 0:
		return "a replay at this site agrees with the log, and " + holds + "."
	}
	return "a replay at this site agrees with the log, and copies no wait from it."
}

var verdictWords = map[explain.Verdict]string{
	explain.Better: "come nearer to the rest than plain easy does",
	explain.Worse:  "are further from the rest than plain easy is",
	explain.Mixed:  "beat plain easy on the rest in only one of the two measures",
	explain.Same:   "are about as near to the rest as plain easy is",
}

// describeCheck returns sentences with a space before them, or nothing.
func (v Answer) describeCheck() string {
	c := v.Trust.Check
	switch {
	case v.Trust.TooShort:
		return " The log is too short to infer rules from its first half and test them on the second."
	case c == nil:
		return ""
	}
	return fmt.Sprintf(" Rules inferred from the first half of the jobs (until %s) %s. "+
		"They know no later outage or hold.", v.moment(c.Cut), verdictWords[c.Verdict()])
}
