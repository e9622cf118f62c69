package jobtable

import (
	"strings"

	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// eligible reads the eligible time. Unless it stands for the arrival, a bad one is only counted.
func (p *row) eligible() intake.Instant {
	earlier := p.err
	at := p.instant(fEligible)
	if earlier == nil && p.err != nil && !isAmbiguous(p.err) && !p.log.Eligible && !p.ownFormat {
		p.record.AddProblem(job.OddValue)
		p.err = nil
	}
	return at
}

// parseDetails reads the details that have a column of their own.
func (p *row) parseDetails() {
	d := &p.record.Details
	d.NodeList = p.nodeList()
	if text := p.cell(fNodes).Text; text != "" && text[0] > '9' && !p.has(fNodeList) && !p.ownFormat {
		d.NodeList = p.name(fNodes) // the column names the nodes, and does not count them
	} else {
		d.Nodes = p.nodes(fNodes)
	}
	d.RequestedNodes = p.nodes(fRequestedNodes)
	d.GPUs = p.count(fGPUs)
	d.ArrayLimit = p.count(fArrayLimit)
	if d.ArrayLimit == 0 {
		d.ArrayLimit = job.Unknown
	}
	d.Priority = p.number(fPriority)
	d.Energy = p.energy()
	p.record.Begin = p.instant(fRequestedStart)

	d.GPUType = p.name(fGPUType)
	d.Account = p.name(fAccount)
	d.QOS = p.name(fQOS)
	d.Reservation = p.name(fReservation)
	d.Dependency = p.name(fDependency)
	d.Options = p.name(fOptions)
}

// nodes reads a count of nodes, in which 0 is unknown. Of a range such as 2-4 it takes the least.
func (p *row) nodes(f field) int32 {
	if least, most, isRange := strings.Cut(p.raw(f).Text, "-"); isRange && isDigits(least) && isDigits(most) {
		return positiveCount(least)
	}
	if n := p.count(f); n > 0 {
		return n
	}
	return job.Unknown
}

func (p *row) energy() float64 {
	if p.slurm && p.has(fEnergy) {
		return joules(p.text(fEnergy))
	}
	return p.number(fEnergy)
}

// nodeList reads the names of the job's nodes. A list that is shortened or too long is unknown.
func (p *row) nodeList() job.Name {
	text := p.raw(fNodeList).Text
	if !p.ownFormat && (text != "" && namesNoNodes(text) || p.shortened(text)) {
		return job.Unknown
	}
	return p.name(fNodeList)
}

// namesNoNodes reports whether a node list is empty, or reads "None assigned".
func namesNoNodes(list string) bool {
	return list == "" || list == "[]" || strings.HasPrefix(list, "None")
}

// intern returns the name of a text that is only a part of a cell. One that is too long is counted.
func (p *row) intern(text string) job.Name {
	name, err := p.log.Name(text)
	if err != nil {
		p.record.AddProblem(job.OddValue)
	}
	return name
}
