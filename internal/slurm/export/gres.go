package export

import (
	"slices"
	"strings"

	"tracekit/internal/logs/hostlist"
)

// gpusOf reads a node's Gres, such as gpu:a100:4(S:0-1),shard:32. The type is empty unless all
// its GPUs are of one.
func (r *reader) gpusOf(n record) (gpus int, gpuType string) {
	f, _ := n.field("Gres")
	var types []string
	for _, entry := range splitOutside(n.text("Gres"), '(', ')') {
		entry, _, isBound := strings.Cut(entry, "(")
		parts := strings.Split(entry, ":")
		if slices.Contains(parts, "no_consume") {
			continue
		}
		if !strings.EqualFold(parts[0], "gpu") {
			r.name("Gres="+strings.ToLower(parts[0]), scope{})
			continue
		}
		r.nameIf(isBound, boundGPUs, scope{})

		count, name := 1, ""
		if len(parts) > 1 {
			last, err := parseCount(parts[len(parts)-1])
			switch {
			case err == nil:
				count = last
				name = strings.Join(parts[1:len(parts)-1], ":")
			case len(parts) == 2:
				name = parts[1]
			default:
				r.failAt(f, err)
			}
		}
		gpus += count
		if count > 0 && !slices.Contains(types, name) {
			types = append(types, name)
		}
	}

	r.nameIf(len(types) > 1, mixedGPUs, scope{})
	if len(types) == 1 {
		gpuType = types[0]
	}
	return gpus, gpuType
}

// readGresConf returns the type of GPU of each node that gres.conf gives just one. How many a
// node has is for slurm.conf to say.
func (r *reader) readGresConf() map[string]string {
	types := map[string]string{}
	for _, l := range statements(r.readLines(gresFile)) {
		if hasName([]string{"include"}, strings.Fields(l.text)[0]) {
			continue
		}
		var gres record
		for _, f := range r.splitFields(l) {
			gres.set(f)
		}
		if !strings.EqualFold(gres.text("Name"), "gpu") {
			continue
		}

		r.nameIf(gres.text("Cores", "CPUs") != "", boundGPUs, scope{})
		for _, name := range parsed(r, gres, hostlist.Expand, nil, "NodeName") {
			if earlier, seen := types[name]; seen && earlier != gres.text("Type") {
				types[name] = ""
			} else {
				types[name] = gres.text("Type")
			}
		}
	}
	return types
}
