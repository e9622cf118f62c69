package export

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
)

// maxIncludes is far more files than any site has. It ends a file that includes itself.
const maxIncludes = 1000

// confReader reads slurm.conf and the files that it includes.
type confReader struct {
	*reader
	config
	nodeDefaults, partitionDefaults record

	isNeeded   bool // whether scontrol's files leave anything open
	incomplete bool // whether an included file is missing
	includes   int
}

// readConf reports false if slurm.conf is missing, or lacks a part and is not needed.
func (r *reader) readConf(isNeeded bool) (config, bool) {
	text := r.readLines(confFile)
	c := confReader{reader: r, isNeeded: isNeeded}
	c.read(text)
	return c.config, text != nil && !c.incomplete
}

func (c *confReader) read(text []line) {
	for _, l := range statements(text) {
		if c.err != nil {
			return
		}
		if words := strings.Fields(l.text); strings.EqualFold(words[0], "include") && len(words) > 1 {
			c.include(strings.Trim(strings.TrimSpace(l.text[len(words[0]):]), `"`), l.at)
		} else if fields := c.splitFields(l); len(fields) > 0 {
			c.add(fields)
		}
	}
}

var comment = regexp.MustCompile(`(^|[^\\])#.*`)

// statements drops comments, and joins a line that ends in a backslash to the next.
func statements(text []line) []line {
	var joined []line
	var pending strings.Builder
	var start Place
	for i, l := range text {
		if pending.Len() == 0 {
			start = l.at
		}
		code := strings.TrimSpace(comment.ReplaceAllString(l.text, "$1"))
		code, continues := strings.CutSuffix(code, `\`)
		pending.WriteString(code)
		if continues && i+1 < len(text) && text[i+1].at.Line == l.at.Line+1 {
			if text[i+1].isIndented {
				pending.WriteByte(' ')
			}
			continue
		}
		if whole := strings.TrimSpace(pending.String()); whole != "" {
			joined = append(joined, line{text: whole, at: start})
		}
		pending.Reset()
	}
	return joined
}

// include looks for a file by ever shorter ends of its path, since an export is a copy:
// /etc/slurm/conf.d/a.conf may be conf.d/a.conf or a.conf. The name may be a pattern.
func (c *confReader) include(name string, at Place) {
	name = strings.ReplaceAll(name, "%c", strings.ToLower(c.settings.text("ClusterName")))
	var files []string
	for rest, more := path.Clean(name), true; more && files == nil; _, rest, more = strings.Cut(rest, "/") {
		if fs.ValidPath(rest) {
			files, _ = fs.Glob(c.fsys, rest) // a bad pattern finds nothing
		}
		if strings.Count(rest, "/") == 1 && strings.Contains(rest, "*") {
			break // the pattern alone could match slurm.conf itself
		}
	}

	switch {
	case files == nil && c.isNeeded:
		c.fail(at, "the included file %s is not in the folder; copy it there", lines.Quote(name))
	case files == nil:
		c.incomplete = true
		c.warn(Warning{Kind: MissingInclude, At: at, Name: name})
	}
	for _, file := range files {
		c.includes++
		if c.includes > maxIncludes {
			c.fail(at, "%s includes itself", lines.Quote(name))
			return
		}
		c.read(c.readLines(file))
	}
}

var keyAndValue = regexp.MustCompile(`^([\w.]+)\s*=(?:\s*"([^"]*)"|(\S+)|\s+([^\s=]+(?:=\S*)?)|)\s*`)

// splitFields reads Key=value pairs. A value may be in quotes, and blanks may surround the sign.
func (r *reader) splitFields(l line) []field {
	var fields []field
	for rest := l.text; rest != ""; {
		match := keyAndValue.FindStringSubmatch(rest)
		if match == nil {
			r.fail(l.at, "expected Key=value, but found %s", lines.Quote(rest))
			return nil
		}
		f := field{key: match[1], value: match[2] + match[3] + match[4], at: l.at}
		rest = rest[len(match[0]):]

		// In "Nodes= State=UP", the list of nodes is empty.
		if next, _, isPair := strings.Cut(match[4], "="); isPair && hasName(partitionKeys, next) {
			rest = f.value + " " + rest
			f.value = ""
		}
		fields = append(fields, f)
	}
	return fields
}

func (c *confReader) add(fields []field) {
	switch strings.ToLower(fields[0].key) {
	case "nodename":
		c.nodes = c.addRecord(c.nodes, fields, &c.nodeDefaults, nodeKeys)
	case "partitionname":
		c.partitions = c.addRecord(c.partitions, fields, &c.partitionDefaults, partitionKeys)
	case "nodeset":
		c.nodeSets = c.addRecord(c.nodeSets, fields, new(record), nodeSetKeys)
	case "downnodes":
		c.hasDownNodes = true
	case "frontendname":
	default:
		for _, f := range fields {
			c.checkKey(f, slices.Concat(settingKeys(), recordKeys), otherKeys)
			c.settings.set(f)
		}
	}
}

// newerKeys holds, for an old key, those that win over it on the same line, but not from a DEFAULT line.
var newerKeys = map[string][]string{
	"feature":  {"features"},
	"priority": {"prioritytier", "priorityjobfactor"},
	"procs":    {"cpus"},
	"shared":   {"oversubscribe"},
	"sockets":  {"socketsperboard"},
}

// addRecord adds a node, a partition or a set. One named DEFAULT sets values for later lines.
func (c *confReader) addRecord(records []record, fields []field, defaults *record, valid []string) []record {
	added := record{at: fields[0].at, fields: maps.Clone(defaults.fields)}
	for _, f := range fields {
		for _, replaced := range newerKeys[strings.ToLower(f.key)] {
			delete(added.fields, replaced)
		}
	}
	for _, f := range fields {
		c.checkKey(f, valid, nil)
		added.set(f)
	}
	if strings.EqualFold(fields[0].value, "DEFAULT") {
		*defaults = added
		return records
	}
	return append(records, added)
}
