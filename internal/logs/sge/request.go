package sge

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// category is what a job requested.
type category struct {
	resources   []string // name=value
	slots       string   // a count, or a range such as 4-16
	interactive bool
}

// parseCategory reads a text such as "-U staff -l h_rt=3600,h_vmem=2G -pe smp 4". Soft requests
// are only wishes, and are passed over.
func parseCategory(text string) (c category) {
	words := strings.Fields(text)
	soft := false
	for i, word := range words {
		arguments := words[i+1:]
		switch {
		case word == "-soft" || word == "-hard":
			soft = word == "-soft"
		case word == "-l" && len(arguments) > 0 && !soft:
			c.resources = slices.AppendSeq(c.resources, strings.SplitSeq(arguments[0], ","))
		case word == "-pe" && len(arguments) > 1:
			c.slots = arguments[1]
		case word == "-I" && len(arguments) > 0:
			c.interactive = arguments[0] == "y"
		}
	}
	return c
}

// first returns the value of the first of these resources that was requested.
func (c category) first(names ...string) string {
	for _, name := range names {
		for _, resource := range c.resources {
			if key, value, _ := strings.Cut(resource, "="); key == name {
				return value
			}
		}
	}
	return ""
}

// apply sets what r requested. Its processors must have been read.
func (c category) apply(log *intake.Log, r *intake.Record) {
	fewest, _, _ := strings.Cut(c.slots, "-")
	if n, err := strconv.ParseInt(fewest, 10, 32); err == nil && n > 0 {
		r.RequestedProcs = int32(n)
	}

	// read returns the value of a resource, or 0 if it is missing or no limit.
	read := func(text string, parse func(string) (float64, error)) float64 {
		if text == "" || strings.EqualFold(text, "INFINITY") {
			return 0
		}
		v, err := parse(text)
		if err != nil || v < 0 || v > 1e18 {
			r.AddProblem(job.OddValue)
			return 0
		}
		return v
	}
	if seconds := read(c.first("h_rt", "s_rt"), parseSeconds); seconds > 0 {
		r.RequestedTime, _ = job.FromSeconds(seconds)
	}
	memory := c.first("m_mem_free", "h_rss", "mem_free", "h_vmem", "h_data", "virtual_free", "mem", "memory")
	if bytes := read(memory, parseBytes); bytes > 0 {
		r.RequestedMemory = bytes / 1024 // a request is for each slot
	}
	if gpus := c.first("gpu", "gpus", "ngpus", "num_gpus", "gpu_card"); gpus != "" {
		setGPUs(log, r, read(gpus, parseCount))
	}
}

// setGPUs takes the number of GPUs that r requested. A site decides whether that is for the job or
// for each slot, and the record does not tell. Only a fraction is surely for each slot.
func setGPUs(log *intake.Log, r *intake.Record, gpus float64) {
	slots := float64(max(r.Width(), 1))
	if gpus != math.Trunc(gpus) {
		gpus = max(math.Round(gpus*slots), 1)
	} else if gpus > 0 && slots > 1 {
		log.Note("Grid Engine does not record whether GPUs were requested for each slot; " +
			"a whole number of GPUs is read as that of the whole job")
	}
	r.Details.GPUs = int32(min(gpus, math.MaxInt32))
}

// options returns the requests that [job.Details] keeps in its Options.
func (c category) options() string {
	var options []string
	if n, _ := parseCount(c.first("exclusive", "excl")); n > 0 {
		options = append(options, "exclusive")
	}
	if c.interactive {
		options = append(options, "interactive")
	}
	return strings.Join(options, " ")
}

// parseCount reads a number, or true or false.
func parseCount(text string) (float64, error) {
	switch strings.ToLower(text) {
	case "true":
		return 1, nil
	case "false":
		return 0, nil
	}
	return lines.ParseNumber(text)
}

// parseSeconds reads seconds, or hours:minutes:seconds, of which an empty part is 0.
func parseSeconds(text string) (float64, error) {
	if strings.Count(text, ":") != 2 {
		return lines.ParseNumber(text)
	}
	seconds := 0.0
	for part := range strings.SplitSeq(text, ":") {
		v, err := lines.ParseNumber("0" + part)
		if err != nil {
			return 0, err
		}
		seconds = 60*seconds + v
	}
	return seconds, nil
}

// parseBytes reads an amount such as 2G. A capital is a power of 1024, and a small letter of 1000.
func parseBytes(text string) (float64, error) {
	unit := strings.IndexByte("KMGTkmgt", text[len(text)-1])
	if unit < 0 {
		return lines.ParseNumber(text)
	}
	base := 1024.0
	if unit >= 4 {
		base = 1000
	}
	v, err := lines.ParseNumber(text[:len(text)-1])
	return v * math.Pow(base, float64(unit%4+1)), err
}

// dependency returns the -hold_jid of a submit command in Slurm's notation.
func dependency(log *intake.Log, command string) string {
	_, rest, held := strings.Cut(command, " -hold_jid ")
	if !held {
		return ""
	}
	list, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	if list == "" || strings.Trim(list, "0123456789,") != "" {
		log.NoteOddDependency()
		return ""
	}
	return "afterany:" + strings.ReplaceAll(list, ",", ":")
}
