package jobtable

import (
	"cmp"
	"math"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/job"
)

// resources is what a list of Slurm's trackable resources (TRES) holds.
type resources struct {
	cpus, nodes, gpus int32
	gpuType           string  // several are joined by commas
	memory            float64 // in bytes
	energy            float64 // in joules
	licenses          bool
	burstBuffer       bool
}

// parseTRES reads a list such as "billing=48,cpu=16,gres/gpu:a100=2,gres/gpu=2,mem=4G,node=1".
// A whole list that names no GPUs stands for none.
func (p *row) parseTRES(list string) resources {
	r := resources{cpus: job.Unknown, nodes: job.Unknown, gpus: job.Unknown, memory: job.Unknown, energy: job.Unknown}
	if list == "" {
		return r
	}

	var typed int32 // the GPUs whose type is named; gres/gpu counts them too
	namesGPUs := true
	for entry := range strings.SplitSeq(list, ",") {
		if p.shortened(entry) {
			p.record.AddProblem(job.Shortened)
			return r
		}
		name, value, _ := strings.Cut(entry, "=")
		if isDigits(name) {
			name = p.tresName(name)
			namesGPUs = p.gpuTRES != nil
		}
		switch {
		case name == "cpu":
			r.cpus = positiveCount(value)
		case name == "node":
			r.nodes = positiveCount(value)
		case name == "gres/gpu":
			r.gpus = positiveCount(value)
		case strings.HasPrefix(name, "gres/gpu:"):
			typed += min(max(positiveCount(value), 0), math.MaxInt32-typed)
			r.gpuType = strings.TrimPrefix(r.gpuType+","+name[len("gres/gpu:"):], ",")
		case name == "mem":
			r.memory = memoryBytes(value)
		case name == "energy":
			r.energy = joules(value)
		case strings.HasPrefix(name, "license/"):
			r.licenses = true
		case strings.HasPrefix(name, "bb/"):
			r.burstBuffer = true
		}
	}
	if r.cpus != job.Unknown && namesGPUs || typed > 0 {
		r.gpus = max(r.gpus, typed)
	}
	return r
}

// parseGRES returns the GPUs in a list such as "gpu:a100:2,mic:1", which sacct wrote up to
// Slurm 20.02. A count that is left out is 1.
func parseGRES(list string) (gpus int32, gpuType string) {
	for entry := range strings.SplitSeq(list, ",") {
		entry, _, _ = strings.Cut(entry, "(") // gpu:2(IDX:0-1)
		parts := strings.Split(strings.TrimPrefix(entry, "PER_NODE:"), ":")
		if parts[0] != "gpu" {
			continue
		}

		count := int32(1)
		if last := parts[len(parts)-1]; isDigits(last) {
			count = max(positiveCount(last), 0)
			parts = parts[:len(parts)-1]
		}
		gpus += min(count, math.MaxInt32-gpus)
		if len(parts) > 1 {
			gpuType = parts[1]
		}
	}
	return gpus, gpuType
}

// readResources fills in the nodes, GPUs, memory and energy that no column of their own gave.
func (p *row) readResources(allocated, requested resources) {
	r := &p.record
	d := &r.Details
	d.RequestedNodes = firstKnown(d.RequestedNodes, requested.nodes)
	d.Nodes = firstKnown(d.Nodes, allocated.nodes, d.RequestedNodes)
	d.GPUs = firstKnown(d.GPUs, allocated.gpus, requested.gpus)
	d.Energy = firstKnown(d.Energy, allocated.energy)

	gpuType := cmp.Or(allocated.gpuType, requested.gpuType)
	if d.GPUs <= 0 && !p.has(fGPUs) && (p.has(fAllocGRES) || p.has(fReqGRES)) {
		d.GPUs, gpuType = p.gresGPUs()
	}
	if gpuType != "" && d.GPUType == job.Unknown {
		d.GPUType = p.intern(gpuType)
	}

	if width := r.Width(); width != job.Unknown {
		procs := float64(cmp.Or(max(r.RequestedProcs, 0), int32(width)))
		r.RequestedMemory = firstKnown(p.requestedMemory(procs), r.RequestedMemory,
			requested.memory/1024/procs, p.databaseMemory(procs), allocated.memory/1024/procs)
	}
}

// gresGPUs reads AllocGRES, which counts for the whole job, or else ReqGRES, which counts for each node.
func (p *row) gresGPUs() (gpus int32, gpuType string) {
	allocated := p.present(fAllocGRES)
	requested := p.present(fReqGRES)
	gpus, gpuType = parseGRES(allocated)
	perNode, requestedType := parseGRES(requested)
	gpuType = cmp.Or(gpuType, requestedType)
	nodes := p.record.Details.Nodes

	switch {
	case p.shortened(allocated) || gpus == 0 && p.shortened(requested):
		p.record.AddProblem(job.Shortened)
		return job.Unknown, ""
	case gpus > 0 || perNode == 0:
		return gpus, gpuType
	case nodes == job.Unknown:
		return job.Unknown, gpuType
	}
	return int32(min(int64(perNode)*int64(nodes), math.MaxInt32)), gpuType
}

// firstKnown returns the first value that is not negative, or else job.Unknown.
func firstKnown[T int32 | float64](values ...T) T {
	for _, v := range values {
		if v >= 0 {
			return v
		}
	}
	return job.Unknown
}

// positiveCount reads a count such as 16 or 2K. It returns job.Unknown for 0, and for other text.
func positiveCount(text string) int32 {
	n, scaled := slurmCount(text)
	if !scaled {
		n = float64(atoi(text))
	}
	if n <= 0 || n > math.MaxInt32 {
		return job.Unknown
	}
	return int32(n)
}

// memoryBytes reads an amount of memory such as 1.5G. A plain number is in mebibytes.
func memoryBytes(text string) float64 {
	if isDigits(text) {
		text += "M"
	}
	if bytes, ok := binaryAmount(text); ok && bytes > 0 {
		return bytes
	}
	return job.Unknown
}

// joules reads an energy such as 1500 or 1.50K: here sacct's letters stand for powers of 1000.
// Slurm writes 0, or a number near 2⁶⁴, if it measured none.
func joules(text string) float64 {
	number := strings.TrimRight(text, "KMGTP")
	v, err := lines.ParseNumber(number)
	if letter := text[len(number):]; letter != "" {
		v *= math.Pow(1000, float64(1+strings.Index("KMGTP", letter)))
	}
	if err != nil || v <= 0 || v >= 1e18 {
		return job.Unknown
	}
	return v
}

// slurmCount reads a count such as 2K, which is 2048.
func slurmCount(text string) (float64, bool) {
	if text == "" || text[len(text)-1] != 'K' && text[len(text)-1] != 'M' {
		return 0, false
	}
	v, ok := binaryAmount(text)
	return math.Round(v), ok
}

// binaryAmount reads a number with one of the letters K, M, G, T and P: 1.5K is 1536.
func binaryAmount(text string) (float64, bool) {
	number := strings.TrimRight(text, "KMGTP")
	v, err := lines.ParseNumber(number)
	if err != nil || v < 0 || v > 1e15 || len(text) != len(number)+1 {
		return 0, false
	}
	return math.Ldexp(v, 10+10*strings.Index("KMGTP", text[len(number):])), true
}

// requestedMemory reads ReqMem, which is for the whole job unless it ends in c for
// each CPU or n for each node, and returns kilobytes per processor.
func (p *row) requestedMemory(procs float64) float64 {
	text := p.text(fReqMem)
	bytes, ok := binaryAmount(strings.TrimRight(text, "cn"))
	nodes := p.record.Details.Nodes
	switch {
	case !ok || bytes == 0:
		return job.Unknown
	case strings.HasSuffix(text, "c"):
		return bytes / 1024
	case !strings.HasSuffix(text, "n"):
		return bytes / 1024 / procs
	case nodes > 0:
		return bytes / 1024 * float64(nodes) / procs
	}
	return job.Unknown
}
