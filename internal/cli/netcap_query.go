package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/netcap"
	"tracekit/netcap/evaluator"
)

func netcapQueryCommand(c *console) *cli.Command {
	const category = "Nodes"
	formats := []string{"table", "json", "csv", "markdown", "latex", "hostfile", "machinefile"}
	flags := []cli.Flag{
		&cli.StringFlag{
			Name:  "server",
			Value: defaultListen,
			Usage: "HOST: where netcap serve listens; a port or a URL too",
		},
		&cli.StringFlag{Category: category, Name: "count", Usage: "N: at most so many"},
		&cli.BoolFlag{Category: category, Name: "all", Usage: "unavailable and unknown nodes too"},
		&cli.StringFlag{Category: category, Name: "min-cpus", Usage: "N: with at least so many CPUs"},
		&cli.StringFlag{Category: category, Name: "min-mhz", Usage: "X: at least so fast"},
		&cli.StringFlag{Category: category, Name: "min-memory-gb", Usage: "X: with at least so much memory"},
		&cli.StringFlag{Category: category, Name: "min-disk-gb", Usage: "X: with at least so much disk"},
		&cli.StringFlag{Category: category, Name: "system", Usage: "NAME: with this operating system"},
		&cli.StringFlag{Category: category, Name: "class", Usage: "NAME: of this hardware class"},
	}
	for _, flag := range outputFlags() {
		if format, ok := flag.(choiceFlag); ok && format.Name == "format" {
			format.Usage = "FORMAT: " + strings.Join(formats, ", ")
			format.choices = formats
			flag = format
		}
		flags = append(flags, flag)
	}
	return &cli.Command{
		Name:  "query",
		Usage: "ask a running netcap serve for available nodes",
		UsageText: `The nodes likeliest to stay available come first. A node that has not registered a fact fails a test
of it. A hostfile is for Open MPI's mpirun, and a machinefile for MPICH's and Intel's.`,
		Description: `tracekit netcap query
tracekit netcap query --server monitor:7470 --min-cpus 16 --count 4 --format hostfile > hosts
tracekit netcap query --all --json`,
		Flags: flags,
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			target := readQuery(f)
			count := parsed(f, "count", parseCount)
			out := readOutput(f)
			forMPI := out.format == "hostfile" || out.format == "machinefile"
			if forMPI && f.Bool("all") {
				f.refuse(errors.New("--all cannot go with a host file, which is for available nodes"))
			}
			if err := f.err(); err != nil {
				return err
			}
			result, err := askServer(ctx.Context, target)
			if err != nil {
				return err
			}
			result.all = f.Bool("all")
			c.noticeCurrency(result, count)
			if forMPI {
				return result.writeHosts(c.stdout, out.format)
			}
			return out.print(c.stdout, result)
		},
	}
}

// parseServer takes a URL, or what --listen takes, or a host alone.
func parseServer(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		if listen, err := parseListen(text); err == nil {
			text = listen
		} else if _, _, err := net.SplitHostPort(text); err != nil && text != "" && !strings.Contains(text, "/") {
			text = net.JoinHostPort(strings.Trim(text, "[]"), defaultPort)
		}
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return new(url.URL), errors.New("write a host, a host and port, or a URL such as http://" + defaultListen)
	}
	return u, nil
}

func readQuery(f *flagReader) *url.URL {
	noArguments(f, "the server goes after --server")
	server := parsed(f, "server", parseServer)
	target := server.JoinPath("v1", "available")
	values := url.Values{}
	if f.Bool("all") {
		target = server.JoinPath("v1", "nodes")
	}
	whole := func(least int) func(string) (string, error) {
		return func(text string) (string, error) {
			n, err := wholeNumber(least, math.MaxInt32)(text)
			return strconv.Itoa(n), err
		}
	}
	amount := func(text string) (string, error) {
		if v, err := lines.ParseNumber(text); err != nil || v < 0 {
			return "", errors.New("it must be a number from 0 up")
		}
		return text, nil
	}
	word := func(text string) (string, error) { return text, nil }
	for _, flag := range []struct {
		name  string
		parse func(string) (string, error)
	}{{"count", whole(1)}, {"min-cpus", whole(0)}, {"min-mhz", amount}, {"min-memory-gb", amount}, {"min-disk-gb", amount}, {"system", word}, {"class", word}} {
		if value := parsed(f, flag.name, flag.parse); value != "" {
			values.Set(strings.ReplaceAll(flag.name, "-", "_"), value)
		}
	}
	target.RawQuery = values.Encode()
	return target
}

// queryResult is the server's answer.
type queryResult struct {
	Nodes  []evaluator.Node `json:"nodes"`
	Time   *time.Time       `json:"time"`
	Source string           `json:"source"`
	all    bool
}

func askServer(ctx context.Context, target *url.URL) (queryResult, error) {
	const patience, longest = 15 * time.Second, 64 << 20
	var answer struct {
		queryResult
		Error string
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return answer.queryResult, err
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return answer.queryResult, fmt.Errorf(
			"no answer from %s (%w); start \"tracekit netcap serve\", or name another --server",
			target.Host,
			errors.Unwrap(err),
		)
	}
	defer response.Body.Close()
	err = json.NewDecoder(io.LimitReader(response.Body, longest)).Decode(&answer)
	switch {
	case answer.Error != "":
		err = fmt.Errorf("%s refuses: %s", target.Host, answer.Error)
	case err != nil || response.StatusCode != http.StatusOK || answer.Nodes == nil:
		err = fmt.Errorf(
			"%s answers %q, with no list of nodes; check that --server names a tracekit netcap serve",
			target.Host,
			response.Status,
		)
	}
	return answer.queryResult, err
}

// noticeCurrency says when an answer is not of the present, or has fewer nodes than were asked for.
func (c *console) noticeCurrency(r queryResult, count int) {
	switch {
	case r.Source == "down":
		c.notice("the server's interface is down")
	case r.Source == "reading" && r.Time != nil: // if a pipe stalls, so does the clock, and nothing goes stale
		c.notice("the server is reading a capture; these are the states at " + r.Time.Format(time.DateTime) + " UTC")
	case r.Source == "ended" && r.Time != nil:
		c.notice("the server's capture has ended; these are the states at " + r.Time.Format(time.DateTime) + " UTC")
	}
	if len(r.Nodes) < count {
		c.notice(
			fmt.Sprintf(
				"found %s of the %s that were asked for",
				units.Count(len(r.Nodes)),
				units.Plural(count, "node"),
			),
		)
	}
}

// writeHosts names nodes by address, since a registered name need not resolve.
func (r queryResult) writeHosts(w io.Writer, format string) error {
	if len(r.Nodes) == 0 {
		return errors.New(
			`no such node is available, so there is no host file; "tracekit netcap query --all" tells why`,
		)
	}
	var text strings.Builder
	for _, n := range r.Nodes {
		if format == "machinefile" && n.Address.Is6() {
			return fmt.Errorf(
				"a machinefile cannot hold %s, since a colon there begins the count of CPUs; use --format hostfile",
				n.Address,
			)
		}
		text.WriteString(n.Address.WithZone("").String())
		if n.CPUs > 0 {
			text.WriteString(
				map[string]string{"hostfile": " slots=", "machinefile": ":"}[format] + strconv.Itoa(n.CPUs),
			)
		}
		text.WriteString("\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (r queryResult) writeJSON(e *json.Encoder, p provenance) error {
	return e.Encode(struct {
		queryResult
		provenance
	}{queryResult: r, provenance: p})
}

func valueOrNaN(v *float64) float64 { return *cmp.Or(v, new(math.NaN())) }

func registered(fact float64) float64 { return cmp.Or(fact, math.NaN()) }

func (r queryResult) csv() *table.Table {
	t := &table.Table{
		Columns: table.Columns(
			0,
			"address",
			"name",
			"state",
			"confidence",
			"age",
			"traffic",
			"reason",
			"forecast",
			"forecast_p_busy",
			"cpus",
			"mhz",
			"memory_gb",
			"disk_gb",
			"system",
			"class",
		),
	}
	for _, n := range r.Nodes {
		forecast := cmp.Or(n.Forecast, &evaluator.Forecast{Busy: math.NaN()})
		t.Row(
			table.Text(n.Address.String()),
			table.Text(n.Name),
			table.Text(string(n.State)),
			table.Float(valueOrNaN(n.Confidence)),
			table.Float(valueOrNaN(n.Age)),
			table.Text(string(n.Traffic)),
			table.Text(n.Reason),
			table.Text(string(forecast.State)),
			table.Float(forecast.Busy),
			table.Float(registered(float64(n.CPUs))),
			table.Float(registered(n.MHz)),
			table.Float(registered(n.MemoryGB)),
			table.Float(registered(n.DiskGB)),
			table.Text(n.System),
			table.Text(n.Class),
		)
	}
	return t
}

func (r queryResult) doc() *table.Doc {
	d := new(table.Doc)
	known := &table.Table{
		Caption: "The states of nodes.",
		Columns: table.Columns(4, "node", "name", "state", "forecast", "sure", "age", "CPUs", "memory (GB)"),
	}
	unknown := &table.Table{
		Caption: "Nodes that cannot be judged.",
		Columns: table.Columns(3, "unknown", "name", "because"),
	}
	states := map[netcap.State]int{}
	for _, n := range r.Nodes {
		states[n.State]++
		switch {
		case states[n.State] > mostListed:
		case n.State == netcap.Unknown:
			unknown.Row(table.Text(n.Address.String()), table.Text(n.Name), table.Text(n.Reason))
		default:
			known.Row(
				table.Text(n.Address.String()),
				table.Text(n.Name),
				table.Text(string(n.State)),
				table.Text(string(cmp.Or(n.Forecast, new(evaluator.Forecast)).State)),
				chanceCell(valueOrNaN(n.Confidence)),
				table.Number(units.Duration(math.Round(10*valueOrNaN(n.Age))/10)),
				table.Number(
					units.Exact(registered(float64(n.CPUs))),
				),
				table.Number(units.Exact(registered(n.MemoryGB))),
			)
		}
	}
	headline := units.Plural(states[netcap.Available], "node") + " available"
	if r.all {
		headline += fmt.Sprintf(
			", %s unavailable and %s unknown",
			units.Count(states[netcap.Unavailable]),
			units.Count(states[netcap.Unknown]),
		)
	}
	d.Paragraph(headline + ".")
	if len(r.Nodes) > states[netcap.Unknown] {
		d.Table(known)
		noteUnlisted(d, states[netcap.Available], "available node")
		noteUnlisted(d, states[netcap.Unavailable], "unavailable node")
	}
	if states[netcap.Unknown] > 0 {
		d.Table(unknown)
		noteUnlisted(d, states[netcap.Unknown], "unknown node")
	}
	return d
}
