package evaluator

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"

	"tracekit/internal/files/lines"
	"tracekit/internal/probe/ping"
	"tracekit/internal/render/units"
	"tracekit/netcap/internal/csvfile"
)

// Facts are what is registered about a node. All but the address may be left out, as zero.
type Facts struct {
	Address  netip.Addr `json:"address"`
	Name     string     `json:"name,omitempty"`
	CPUs     int        `json:"cpus,omitempty"`
	MHz      float64    `json:"mhz,omitempty"`
	MemoryGB float64    `json:"memory_gb,omitempty"`
	DiskGB   float64    `json:"disk_gb,omitempty"`
	System   string     `json:"system,omitempty"`
	// Class chooses among a calibration's models.
	Class string `json:"class,omitempty"`
}

const (
	maxText = 255
	maxCPUs = 1 << 20
)

var factNames = []string{"name", "cpus", "mhz", "memory_gb", "disk_gb", "system", "class"}

// canonical gives an address the form that it has in packets.
func canonical(a netip.Addr) netip.Addr { return a.WithZone("").Unmap() }

func (f *Facts) check() error {
	if !f.Address.IsValid() {
		return errors.New("a node has no address")
	}
	if err := ping.CheckAddress(f.Address); err != nil {
		return fmt.Errorf("%s: %w", f.Address, err)
	}
	for _, text := range []string{f.Name, f.System, f.Class} {
		if len(text) > maxText || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("%s: %s is not one line of UTF-8 text, of up to %d bytes",
				f.Address, lines.Quote(text), maxText)
		}
	}
	for _, v := range []float64{float64(f.CPUs), f.MHz, f.MemoryGB, f.DiskGB} {
		if !(v >= 0) || math.IsInf(v, 0) {
			return fmt.Errorf("%s: a number must be finite and from 0 up, not %g", f.Address, v)
		}
	}
	if f.CPUs > maxCPUs {
		return fmt.Errorf("%s: a node has at most %s CPUs", f.Address, units.Count(maxCPUs))
	}
	return nil
}

// strictFacts refuses keys that it does not know, so that a mistyped fact is not lost.
type strictFacts Facts

func (f *strictFacts) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	// JSON has one kind of number, and many programs write 32 as 32.0.
	node := struct {
		*Facts
		CPUs float64 `json:"cpus"`
	}{Facts: (*Facts)(f)}
	if err := decoder.Decode(&node); err != nil {
		cause := strings.TrimPrefix(err.Error(), "json: ")
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			cause = strings.TrimSpace(strings.TrimPrefix(wrong.Field, "Facts.") + " cannot be a JSON " + wrong.Value)
		}
		return fmt.Errorf("%s; a node is an object with the keys address, %s", cause, strings.Join(factNames, ", "))
	}

	if node.CPUs != math.Trunc(node.CPUs) || math.Abs(node.CPUs) > math.MaxInt32 {
		return fmt.Errorf("cpus must be a whole number of at most %s, not %g", units.Count(maxCPUs), node.CPUs)
	}
	f.CPUs = int(node.CPUs)
	return nil
}

// ReadFacts reads a CSV file with the column address, and any of name, cpus, mhz, memory_gb,
// disk_gb, system and class. It also returns the titles of the other columns, which it ignores.
func ReadFacts(r io.Reader) (nodes []Facts, ignored []string, err error) {
	columns := csvfile.Columns{
		Required: []string{"address"},
		Optional: factNames,
		Ignored:  func(title string) { ignored = append(ignored, title) },
	}
	var rows []csvfile.Row
	err = csvfile.Read(r, columns, func(row csvfile.Row) error {
		if len(rows) == maxRegistered {
			return errRegistryFull
		}
		for _, column := range numberFacts {
			_, _ = row.Number(column, column == "cpus") // it may show the decimal mark of the rows above it
		}
		rows = append(rows, row)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}

	seen := map[netip.Addr]bool{}
	for _, row := range rows {
		f, err := parseFacts(row)
		if err == nil && seen[f.Address] {
			err = fmt.Errorf("%s is listed twice", f.Address)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		nodes = append(nodes, f)
		seen[f.Address] = true
	}
	return nodes, ignored, nil
}

var numberFacts = []string{"cpus", "mhz", "memory_gb", "disk_gb"}

func parseFacts(row csvfile.Row) (Facts, error) {
	address, err := row.Address("address")
	if err != nil {
		return Facts{}, err
	}

	numbers := map[string]float64{}
	for _, column := range numberFacts {
		numbers[column], err = row.Number(column, column == "cpus")
		if err != nil {
			return Facts{}, err
		}
	}

	f := Facts{
		Address:  address,
		Name:     row.Text("name"),
		CPUs:     int(numbers["cpus"]),
		MHz:      numbers["mhz"],
		MemoryGB: numbers["memory_gb"],
		DiskGB:   numbers["disk_gb"],
		System:   row.Text("system"),
		Class:    row.Text("class"),
	}
	if float64(f.CPUs) != numbers["cpus"] {
		return Facts{}, row.Invalid("cpus", "is not a whole number")
	}
	return f, f.check()
}
