package delimited

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/jobtable"
)

// sacctFields are sacct's fields with their default widths. An abbreviation stands for the first
// of them that starts with it.
const sacctFields = `
Account%10 AdminComment%15 AllocCPUS%10 AllocNodes%10 AllocTRES%10 AssocID%7 AveCPU%10 AveCPUFreq%10
AveDiskRead%14 AveDiskWrite%14 AvePages%10 AveRSS%10 AveVMSize%10 BlockID%16 Cluster%10 Comment%14
Constraints%19 ConsumedEnergy%14 ConsumedEnergyRaw%17 Container%19 CPUTime%10 CPUTimeRAW%10 DBIndex%10
DerivedExitCode%15 Elapsed%10 ElapsedRaw%10 Eligible%19 End%19 ExitCode%8 Flags%19 GID%6 Group%9 JobID%12
JobIDRaw%12 JobName%10 Layout%9 MaxDiskRead%12 MaxDiskReadNode%15 MaxDiskReadTask%15 MaxDiskWrite%12
MaxDiskWriteNode%16 MaxDiskWriteTask%16 MaxPages%8 MaxPagesNode%12 MaxPagesTask%14 MaxRSS%10 MaxRSSNode%10
MaxRSSTask%10 MaxVMSize%10 MaxVMSizeNode%14 MaxVMSizeTask%14 McsLabel%12 MinCPU%10 MinCPUNode%10 MinCPUTask%10
NCPUS%10 NNodes%8 NodeList%15 NTasks%8 Partition%10 Planned%10 PlannedCPU%10 PlannedCPURAW%10 Priority%10 QOS%10
QOSRAW%6 Reason%22 ReqCPUFreq%10 ReqCPUFreqGov%13 ReqCPUFreqMax%13 ReqCPUFreqMin%13 ReqCPUS%8 ReqMem%10
ReqNodes%8 ReqTRES%10 Reservation%20 ReservationId%8 Reserved%10 ResvCPU%10 ResvCPURAW%10 Start%19 State%10
Submit%19 SubmitLine%20 Suspended%10 SystemComment%15 SystemCPU%10 Timelimit%10 TimelimitRaw%10 TotalCPU%10
TRESUsageInAve%14 TRESUsageInMax%14 TRESUsageInMaxNode%18 TRESUsageInMaxTask%18 TRESUsageInMin%14
TRESUsageInMinNode%18 TRESUsageInMinTask%18 TRESUsageInTot%14 TRESUsageOutAve%15 TRESUsageOutMax%15
TRESUsageOutMaxNode%19 TRESUsageOutMaxTask%19 TRESUsageOutMin%15 TRESUsageOutMinNode%19 TRESUsageOutMinTask%19
TRESUsageOutTot%15 UID%6 User%9 UserCPU%10 WCKey%10 WCKeyID%10 WorkDir%20`

// sacctField returns the full name and the width of an entry of sacct's --format, such as
// "jobname%30" or "part". The width is 0 if it is not known.
func sacctField(entry string) (name string, width int, err error) {
	name, stated, hasWidth := strings.Cut(entry, "%")
	if jobtable.Fold(name) == "" {
		return "", 0, fmt.Errorf("%s is not a field of sacct", lines.Quote(entry))
	}
	if strings.EqualFold(name, "ALL") {
		return "", 0, errors.New("ALL differs between versions of Slurm; list the fields, which sacct -e prints")
	}

	for field := range strings.FieldsSeq(sacctFields) {
		full, usual, _ := strings.Cut(field, "%")
		if strings.HasPrefix(strings.ToLower(full), strings.ToLower(name)) {
			name = full
			width, _ = strconv.Atoi(usual)
			break
		}
	}
	if hasWidth {
		n, err := strconv.ParseUint(strings.TrimPrefix(stated, "-"), 10, 16) // a minus aligns to the left
		if err != nil {
			return "", 0, fmt.Errorf("%s has no width after its %%", lines.Quote(entry))
		}
		width = int(n)
	}
	return name, width, nil
}

// SacctHeader returns the header of sacct's output that has none, given its first lines and
// the list that was passed to sacct's --format.
func SacctHeader(firstLines []string, format string) (Header, error) {
	h := Header{Dialect: jobtable.Dialect{Sacct: true}, absent: true}
	var columns ruler
	start := 0
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' }
	for entry := range strings.FieldsFuncSeq(format, isSeparator) {
		name, width, err := sacctField(entry)
		if err != nil {
			return Header{}, fmt.Errorf("--sacct-format: %w", err)
		}
		h.Names = append(h.Names, name)
		columns = append(columns, span{start: start, end: start + width})
		start += width + 1
	}
	if len(h.Names) == 0 {
		return Header{}, errors.New("--sacct-format names no field")
	}

	// A row with too many cells passes for one with a bar in a name. So some row must have just as
	// many as the list, or a list that lacks a field would shift the others.
	for _, delimiter := range "|,;\t" {
		for _, line := range firstLines {
			cells := splitPlain(strings.TrimSpace(line), delimiter, nil)
			endsInDelimiter := len(cells) == len(h.Names)+1 && cells[len(h.Names)] == "" // as under sacct -p
			if strings.TrimSpace(line) != "" && (len(cells) == len(h.Names) || endsInDelimiter) {
				h.Delimiter = delimiter
				return h, nil
			}
		}
	}
	for _, line := range firstLines {
		line = strings.TrimRight(line, " ")
		if line != "" && !strings.Contains(line, "|") && fits(columns, []byte(line)) {
			h.Fixed = true
			h.ruler = columns
			return h, nil
		}
	}
	return Header{}, fmt.Errorf("no row has the %d columns of --sacct-format; "+
		"give it the same list as sacct's --format, with any widths", len(h.Names))
}
