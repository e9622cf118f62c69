package netcapview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/nodes"
	"tracekit/internal/view"
	"tracekit/netcap"
)

// Sources shows who sent the packets of a capture.
type Sources struct {
	Capture Capture
	Census  nodes.Census
}

// Notices warns if the list is not complete.
func (r Sources) Notices() []string {
	if r.Census.Unlisted == 0 {
		return nil
	}
	return []string{fmt.Sprintf(
		"too many addresses to keep: the quietest were dropped with their %s, so counts may be too low",
		units.Plural(r.Census.Unlisted, "packet"))}
}

type sourceJSON struct {
	Address netip.Addr       `json:"address"`
	Packets int              `json:"packets"`
	First   int64            `json:"first_ns"`
	Last    int64            `json:"last_ns"`
	UDP     int              `json:"udp"`
	ICMP    int              `json:"icmp"`
	TCP     int              `json:"tcp"`
	Enough  []netcap.Traffic `json:"enough_for"`
}

// WriteJSON implements view.Result.
func (r Sources) WriteJSON(e *json.Encoder, p view.Provenance) error {
	sources := make([]sourceJSON, len(r.Census.Sources))
	for i, s := range r.Census.Sources {
		sources[i] = sourceJSON{
			Address: s.Address,
			Packets: s.Packets,
			First:   s.First,
			Last:    s.Last,
			UDP:     s.Count(netcap.UDP),
			ICMP:    s.Count(netcap.ICMP),
			TCP:     s.Count(netcap.TCP),
			Enough:  append([]netcap.Traffic{}, s.Enough...), // never null
		}
	}
	return e.Encode(struct {
		Sources  []sourceJSON `json:"sources"`
		Unlisted int          `json:"unlisted_packets"`
		Capture  captureJSON  `json:"capture"`
		view.Provenance
	}{Sources: sources, Unlisted: r.Census.Unlisted, Capture: r.Capture.toJSON(), Provenance: p})
}

// CSV implements view.Result.
func (r Sources) CSV() *table.Table {
	t := &table.Table{
		Columns: table.Columns(0, "address", "packets", "first_ns", "last_ns", "udp", "icmp", "tcp", "enough_for"),
	}
	for _, s := range r.Census.Sources {
		t.Row(
			table.Text(s.Address.String()),
			table.Int(s.Packets),
			nanosecondsCell(s.First),
			nanosecondsCell(s.Last),
			table.Int(s.Count(netcap.UDP)),
			table.Int(s.Count(netcap.ICMP)),
			table.Int(s.Count(netcap.TCP)),
			table.Text(strings.Join(words.Strings(s.Enough), " ")),
		)
	}
	return t
}

// Doc implements view.Result.
func (r Sources) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(r.headline())
	if len(r.Census.Sources) > 0 {
		d.Table(r.table())
		noteUnlisted(d, len(r.Census.Sources), "source")
		d.Paragraph(r.footnote())
	}
	return d
}

func (r Sources) headline() string {
	name := r.Capture.name()
	if len(r.Census.Sources) == 0 {
		return fmt.Sprintf("%s: no IP packets among %s.", name, units.Plural(r.Capture.Counts.Records, "record"))
	}
	sources := units.Plural(len(r.Census.Sources), "source")
	if r.Census.Unlisted > 0 {
		sources = "more than " + sources
	}
	return fmt.Sprintf("%s: %s from %s, of which %s sent enough to classify.",
		name, units.Plural(r.Census.Packets, "packet"), sources, units.Count(r.Census.Judgeable))
}

func (r Sources) table() *table.Table {
	columns := table.Columns(1, "source", "packets", "udp", "icmp", "tcp", "span")
	t := &table.Table{
		Caption: "The sources of " + r.Capture.name() + ".",
		Columns: append(columns, table.Column{Title: "enough to classify"}),
	}
	for _, s := range listed(r.Census.Sources) {
		enough := strings.Join(words.Strings(s.Enough), ", ")
		t.Row(
			table.Text(s.Address.String()),
			countCell(s.Packets),
			countCell(s.Count(netcap.UDP)),
			countCell(s.Count(netcap.ICMP)),
			countCell(s.Count(netcap.TCP)),
			table.Number(units.Duration(float64(s.Last-s.First)/1e9)),
			table.Text(cmp.Or(enough, "no")),
		)
	}
	return t
}

func (r Sources) footnote() string {
	note := "Enough is 1,024 udp or tcp packets, or 520 echo replies (icmp)."
	if r.Census.Window > 0 {
		note = fmt.Sprintf("Enough is %s packets of one kind; icmp counts echo replies.", units.Count(r.Census.Window))
	}
	note += " They must also keep a steady pace."
	if r.Capture.Counts.NotIP > 0 {
		note += " Not counted: " + units.Plural(r.Capture.Counts.NotIP, "frame") + " without IP."
	}
	return note
}
