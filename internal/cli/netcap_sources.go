package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func netcapSourcesCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "sources",
		Usage:     "list who sent what, and whether it is enough to judge",
		ArgsUsage: "CAPTURE",
		UsageText: "CAPTURE is pcap or pcapng, compressed or not. In a tunnel, the innermost source counts.",
		Description: `tracekit netcap sources mirror.pcap.gz
tcpdump -i eth1 -s 128 -c 1000000 -w - | tracekit netcap sources -`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "window", Usage: "N: packets that are enough; by default 1024, and 520 for icmp"},
		}, outputFlags()...),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			result := sourcesResult{path: f.files(false)[0], window: readWindowSize(f)}
			out := readOutput(f)
			if err := f.err(); err != nil {
				return err
			}
			var err error
			result.counts, err = c.readCapture(ctx.Context, result.path, func(r *capture.Reader) (err error) {
				result.sources, result.unlisted, err = netcap.Sources(r)
				return err
			})
			if err != nil {
				return err
			}
			if result.unlisted > 0 {
				c.noticeAbout(
					result.path,
					fmt.Sprintf(
						"too many addresses to keep: the quietest were forgotten with their %s, so counts may be too low",
						units.Plural(result.unlisted, "packet"),
					),
				)
			}
			return out.print(c.stdout, result)
		},
	}
}

type sourcesResult struct {
	path     string
	window   int
	counts   capture.Counts
	sources  []netcap.Source
	unlisted int
}

// enough returns the kinds of traffic of which s sent a window's worth.
func (r sourcesResult) enough(s *netcap.Source) []string {
	kinds := []string{}
	for _, t := range netcapTraffics {
		if s.Count(t) >= cmp.Or(r.window, t.DefaultWindow()) {
			kinds = append(kinds, string(t))
		}
	}
	return kinds
}

func (r sourcesResult) writeJSON(e *json.Encoder, p provenance) error {
	type sourceJSON struct {
		Address netip.Addr `json:"address"`
		Packets int        `json:"packets"`
		First   int64      `json:"first_ns"`
		Last    int64      `json:"last_ns"`
		UDP     int        `json:"udp"`
		ICMP    int        `json:"icmp"`
		TCP     int        `json:"tcp"`
		Enough  []string   `json:"enough_for"`
	}
	sources := make([]sourceJSON, len(r.sources))
	for i, s := range r.sources {
		sources[i] = sourceJSON{
			Address: s.Address,
			Packets: s.Packets,
			First:   s.First,
			Last:    s.Last,
			UDP:     s.Count(netcap.UDP),
			ICMP:    s.Count(netcap.ICMP),
			TCP:     s.Count(netcap.TCP),
			Enough:  r.enough(&s),
		}
	}
	return e.Encode(struct {
		Sources  []sourceJSON `json:"sources"`
		Unlisted int          `json:"unlisted_packets"`
		Capture  captureJSON  `json:"capture"`
		provenance
	}{Sources: sources, Unlisted: r.unlisted, Capture: captureToJSON(r.path, r.counts), provenance: p})
}

func (r sourcesResult) csv() *table.Table {
	t := &table.Table{
		Columns: table.Columns(0, "address", "packets", "first_ns", "last_ns", "udp", "icmp", "tcp", "enough_for"),
	}
	for _, s := range r.sources {
		t.Row(
			table.Text(s.Address.String()),
			table.Int(s.Packets),
			nanosecondsCell(s.First),
			nanosecondsCell(s.Last),
			table.Int(s.Count(netcap.UDP)),
			table.Int(s.Count(netcap.ICMP)),
			table.Int(s.Count(netcap.TCP)),
			table.Text(strings.Join(r.enough(&s), " ")),
		)
	}
	return t
}

func (r sourcesResult) doc() *table.Doc {
	d := new(table.Doc)
	name := shortName(r.path)
	t := &table.Table{
		Caption: "The sources of " + name + ".",
		Columns: table.Columns(1, "source", "packets", "udp", "icmp", "tcp", "span", "enough to judge"),
	}
	t.Columns[6].Right = false
	packets, judgeable := r.unlisted, 0
	for i, s := range r.sources {
		enough := strings.Join(r.enough(&s), ", ")
		packets += s.Packets
		if enough != "" {
			judgeable++
		}
		if i < mostListed {
			t.Row(
				table.Text(s.Address.String()),
				countCell(s.Packets),
				countCell(s.Count(netcap.UDP)),
				countCell(s.Count(netcap.ICMP)),
				countCell(
					s.Count(netcap.TCP),
				),
				table.Number(units.Duration(float64(s.Last-s.First)/1e9)),
				table.Text(cmp.Or(enough, "no")),
			)
		}
	}
	if len(r.sources) == 0 {
		d.Paragraph(fmt.Sprintf("%s: no IP packets among %s.", name, units.Plural(r.counts.Records, "record")))
		return d
	}
	sources := units.Plural(len(r.sources), "source")
	if r.unlisted > 0 {
		sources = "more than " + sources
	}
	d.Paragraph(
		fmt.Sprintf(
			"%s: %s from %s, of which %s sent enough to judge.",
			name,
			units.Plural(packets, "packet"),
			sources,
			units.Count(judgeable),
		),
	)
	d.Table(t)
	noteUnlisted(d, len(r.sources), "source")
	note := "Enough is 1,024 udp or tcp packets, or 520 echo replies (icmp)."
	if r.window > 0 {
		note = fmt.Sprintf("Enough is %s packets of one kind; icmp counts echo replies.", units.Count(r.window))
	}
	note += " They must also keep a steady pace."
	if r.counts.NotIP > 0 {
		note += " Not counted: " + units.Plural(r.counts.NotIP, "frame") + " without IP."
	}
	d.Paragraph(note)
	return d
}
