package evaluator

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"tracekit/netcap"
)

func (t *Table) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{t}, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
}

// collector reads the table at each scrape, so that no packet pays for a metric.
type collector struct{ table *Table }

// Describe says nothing, which leaves the metrics to Collect.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	family := func(kind prometheus.ValueType, name, help string, labels ...string) func(float64, ...string) {
		description := prometheus.NewDesc("tracekit_"+name, help, labels, nil)
		return func(value float64, labels ...string) {
			metric, err := prometheus.NewConstMetric(description, kind, value, labels...)
			if err != nil {
				metric = prometheus.NewInvalidMetric(description, err)
			}
			out <- metric
		}
	}
	counter := func(name, help string, n int) { family(prometheus.CounterValue, name, help)(float64(n)) }
	bit := map[bool]float64{true: 1}

	t := c.table
	var from source
	var judges []judge
	var forgotten int
	t.locked(func() {
		from, forgotten = t.source, t.forgotten
		for _, j := range t.judges {
			judges = append(judges, *j)
		}
	})
	family(prometheus.GaugeValue, "capture_up", "Whether packets can arrive.")(
		bit[from.status == capturing || from.status == reading],
	)
	counter("packets_total", "Frames captured.", from.counts.Records)
	counter("packets_dropped_total", "Frames that the kernel dropped.", from.counts.Dropped)
	counter(
		"packets_undecodable_total",
		"Frames that could not be decoded.",
		from.counts.Undecodable+from.counts.UnsupportedLink+from.counts.Untimed,
	)
	counter("nodes_forgotten_total", "Addresses dropped from a full table.", forgotten)
	counter("pings_total", "Echo requests sent.", int(t.pings.Load()))
	counter("ping_errors_total", "Failures to send an echo request.", int(t.failedPings.Load()))
	windows := family(
		prometheus.CounterValue,
		"windows_total",
		"Windows, by their verdict; spoiled ones lost packets.",
		"traffic",
		"verdict",
	)
	unused := family(
		prometheus.CounterValue,
		"packets_unused_total",
		"Packets in no window: left over, or too far out of order.",
		"traffic",
	)
	for _, j := range judges {
		windows(float64(j.verdicts.Available), string(j.Traffic), string(netcap.Available))
		windows(float64(j.verdicts.Unavailable), string(j.Traffic), string(netcap.Unavailable))
		windows(float64(j.verdicts.Unknown), string(j.Traffic), string(netcap.Unknown))
		windows(float64(j.spoiled), string(j.Traffic), "spoiled")
		unused(float64(j.cutter.Leftover+j.cutter.Late), string(j.Traffic))
	}

	// Only nodes with a state get a series, so a flood of addresses makes none.
	available := family(
		prometheus.GaugeValue,
		"node_available",
		"1 if a node is available and 0 if not; absent while it is unknown.",
		"address",
		"name",
	)
	states := map[netcap.State]float64{netcap.Available: 0, netcap.Unavailable: 0, netcap.Unknown: 0}
	known, _ := t.snapshot(func(n *Node) bool {
		states[n.State]++
		return n.State != netcap.Unknown
	})
	for _, n := range known {
		available(bit[n.State == netcap.Available], n.Address.String(), n.Name)
	}
	nodes := family(prometheus.GaugeValue, "nodes", "Nodes in the table, by state.", "state")
	for state, count := range states {
		nodes(count, string(state))
	}
}
