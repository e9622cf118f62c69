package export

import (
	"errors"
	"io/fs"
	"strings"

	"tracekit/internal/files/lines"
)

// The files of an export.
const (
	confFile             = "slurm.conf"
	gresFile             = "gres.conf"
	configFile           = "scontrol-config.txt"
	nodesFile            = "scontrol-nodes.txt"
	partitionsFile       = "scontrol-partitions.txt"
	reservationsFile     = "scontrol-reservations.txt"
	associationsFile     = "sacctmgr-assoc.txt"
	qosFile              = "sacctmgr-qos.txt"
	pastReservationsFile = "sacctmgr-reservations.txt"
	eventsFile           = "sacctmgr-events.txt"
	usageFile            = "sshare-start.txt"
	dateFile             = "date.txt"
)

var commands = map[string]string{
	configFile:       "scontrol show config",
	nodesFile:        "scontrol --all show nodes",
	partitionsFile:   "scontrol --all show partitions",
	reservationsFile: "scontrol show reservations",
	associationsFile: "sacctmgr -P show assoc format=Cluster,Account,User,ParentName,Partition,Share,Priority,QOS," +
		"GrpJobs,GrpTRES,MaxJobs,MaxTRES,MaxWall,MaxJobsAccrue,GrpJobsAccrue,GrpSubmit,GrpWall,GrpTRESMins," +
		"GrpTRESRunMins,MaxTRESPerNode,MaxSubmit,MaxTRESMins,MinPrioThreshold",
	qosFile: "sacctmgr -P show qos format=Name,Priority,Flags,UsageFactor,GrpJobs,GrpTRES,MaxTRES,MaxWall," +
		"MaxJobsPU,MaxTRESPU,MaxJobsPA,MaxTRESPA,MaxJobsAccruePU,MaxJobsAccruePA,GrpJobsAccrue,GrpSubmit,GrpWall," +
		"GrpTRESMins,GrpTRESRunMins,MaxTRESPerNode,MaxTRESMins,MaxSubmitPU,MaxSubmitPA,MinPrioThreshold," +
		"UsageThres,LimitFactor",
	pastReservationsFile: "sacctmgr -P show reservation Start=YYYY-MM-DD " +
		"format=Cluster,Name,Start,End,TRES,Flags,NodeNames",
	eventsFile: "sacctmgr -P show event Start=YYYY-MM-DD format=Cluster,NodeName,Start,End,State",
	usageFile:  "sshare -a -P",
	dateFile:   "date +%FT%T",
}

// Command returns the shell command that makes a file of an export.
func Command(file string) string { return commands[file] + " > " + file }

// line is a line of text that is not blank.
type line struct {
	text       string
	at         Place
	isIndented bool
}

// readLines returns nil if the file is missing or blank, as a command that failed leaves it.
func (r *reader) readLines(name string) []line {
	file, err := r.fsys.Open(name)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			r.fail(Place{}, "%v", err)
		}
		return nil
	}
	defer file.Close() //nolint:errcheck // it is only read

	var read []line
	scanner := lines.NewScanner(file)
	for scanner.Scan() {
		at := Place{File: name, Line: scanner.Number()}
		if lines.IsBinary(scanner.Bytes()) {
			r.fail(at, "%v", lines.ErrBinary)
			return nil
		}
		if text := strings.TrimSpace(string(scanner.Bytes())); text != "" {
			read = append(read, line{text: text, at: at, isIndented: scanner.Bytes()[0] != text[0]})
			scanner.Record()
		}
	}
	if err := scanner.Err(); err != nil {
		r.fail(Place{File: name}, "%v", err)
	}
	return read
}

// readTable reads what sacctmgr or sshare print with -P or -p. It returns the header too, as a
// record without values, and reports whether the file is there.
func (r *reader) readTable(name string, needed ...string) (header record, rows []record, found bool) {
	text := r.readLines(name)
	if text == nil {
		return header, nil, false
	}
	columns := strings.Split(text[0].text, "|")
	header.at = text[0].at
	for i, column := range columns {
		columns[i] = strings.NewReplacer("Par Name", "ParentName", " ", "").Replace(column)
		header.set(field{key: columns[i]})
	}
	for _, column := range needed {
		if _, has := header.field(column); !has {
			r.fail(header.at, "there is no column %s between | signs; make the file with: %s", column, Command(name))
			return header, nil, true
		}
	}

	for _, l := range text[1:] {
		cells := strings.Split(l.text, "|")
		if len(cells) != len(columns) {
			r.fail(l.at, "the line has %d fields, but the header has %d; make the file again with: %s",
				len(cells), len(columns), Command(name))
			return header, nil, true
		}
		row := record{at: l.at}
		for i, cell := range cells {
			cell = strings.TrimSpace(cell)
			if cell != "" {
				row.set(field{key: columns[i], value: cell, at: l.at})
			}
		}
		if row.fields != nil {
			rows = append(rows, row)
		}
	}
	return header, rows, true
}

// ofCluster keeps the rows of the export's cluster, since one database may serve several.
func (r *reader) ofCluster(c config, rows []record) []record {
	cluster := c.settings.text("ClusterName")
	var kept []record
	for _, row := range rows {
		if name := row.text("Cluster"); name == "" || cluster == "" || strings.EqualFold(name, cluster) {
			kept = append(kept, row)
		}
	}
	return kept
}
