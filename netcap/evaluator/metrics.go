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
	registry.MustRegister(collector{table: t}, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
}

// collector reads the table at each scrape, so that metrics add no work for a packet.
type collector struct{ table *Table }

// Describe says nothing, which leaves the metrics to Collect.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	c.collectCounts(out)
	c.collectNodes(out)
}

func (c collector) collectCounts(out metricSink) {
	t := c.table
	var from source
	var judges []judge
	var forgotten int
	var s status
	t.locked(func() {
		from = t.source
		s = t.status()
		forgotten = t.forgotten
		for _, j := range t.judges {
			judges = append(judges, *j)
		}
		if t.meter != nil {
			judges[0].cutter.Leftover = t.meter.Dropped
		}
	})

	counts := from.counts
	undecodable := counts.Undecodable + counts.UnsupportedLink + counts.Untimed
	up := from.status == capturing || from.status == reading
	out.gauge("capture_up", "Whether packets can arrive.").send(oneIf(up))
	out.gauge("capture_stalled", "Whether packets can arrive, and none has for seconds.").send(oneIf(s.Stalled))
	out.gauge("capture_ended", "Whether a file or a pipe was read to its end.").send(oneIf(s.Source == ended))
	out.gauge("capture_silence_seconds", "The time since the last packet came.").sendFloat(s.Silence)
	out.counter("packets_total", "Frames captured.").send(counts.Records)
	out.counter("packets_dropped_total", "Frames that the kernel dropped.").send(counts.Dropped)
	out.counter("packets_undecodable_total", "Frames that could not be decoded.").send(undecodable)
	out.counter("packets_duplicate_total", "Frames that showed a packet again.").send(counts.Duplicates)
	out.counter("nodes_forgotten_total", "Addresses dropped from a full table.").send(forgotten)
	out.counter("pings_total", "Echo requests sent.").send(int(t.pings.Load()))
	out.counter("ping_errors_total", "Failures to send an echo request.").send(int(t.failedPings.Load()))

	windows := out.counter("windows_total",
		"Windows, by their state; spoiled ones lost packets.", "traffic", "verdict")
	unused := out.counter("packets_unused_total",
		"Packets in no window: left over, or too far out of order.", "traffic")
	for _, j := range judges {
		traffic := string(j.Traffic)
		windows.send(j.verdicts.Available, traffic, string(netcap.Available))
		windows.send(j.verdicts.Unavailable, traffic, string(netcap.Unavailable))
		windows.send(j.verdicts.Unknown, traffic, string(netcap.Unknown))
		windows.send(j.spoiled, traffic, "spoiled")
		unused.send(j.cutter.Leftover+j.cutter.Late, traffic)
	}
}

// collectNodes gives a series only to nodes with a state, so stray addresses make none.
func (c collector) collectNodes(out metricSink) {
	states := map[netcap.State]int{netcap.Available: 0, netcap.Unavailable: 0, netcap.Unknown: 0}
	known, _ := c.table.snapshot(func(n *Node) bool {
		states[n.State]++
		return n.State != netcap.Unknown
	})

	available := out.gauge("node_available",
		"1 if a node is available and 0 if not; absent while it is unknown.", "address", "name")
	load := out.gauge("node_cpu_percent", "A node's load, by the idle method.", "address", "name")
	free := out.gauge("node_free_cpus", "A node's free CPUs, by the idle method.", "address", "name")
	for _, n := range known {
		available.send(oneIf(n.State == netcap.Available), n.Address.String(), n.Name)
		if n.Load != nil {
			load.sendFloat(*n.Load, n.Address.String(), n.Name)
			free.send(*n.FreeCPUs, n.Address.String(), n.Name)
		}
	}
	nodes := out.gauge("nodes", "Nodes in the table, by state.", "state")
	for state, count := range states {
		nodes.send(count, string(state))
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// metricSink takes the metrics of one scrape.
type metricSink chan<- prometheus.Metric

func (out metricSink) counter(name, help string, labels ...string) family {
	return out.family(prometheus.CounterValue, name, help, labels)
}

func (out metricSink) gauge(name, help string, labels ...string) family {
	return out.family(prometheus.GaugeValue, name, help, labels)
}

func (out metricSink) family(kind prometheus.ValueType, name, help string, labels []string) family {
	return family{out: out, kind: kind, description: prometheus.NewDesc("tracekit_"+name, help, labels, nil)}
}

// family is the series of one name.
type family struct {
	out         metricSink
	kind        prometheus.ValueType
	description *prometheus.Desc
}

func (f family) send(value int, labelValues ...string) { f.sendFloat(float64(value), labelValues...) }

func (f family) sendFloat(value float64, labelValues ...string) {
	metric, err := prometheus.NewConstMetric(f.description, f.kind, value, labelValues...)
	if err != nil {
		metric = prometheus.NewInvalidMetric(f.description, err)
	}
	f.out <- metric
}
