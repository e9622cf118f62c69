package evaluator

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"

	"tracekit/internal/files/lines"
	"tracekit/netcap"
)

const maxBody = 1 << 20

// routes is the HTTP interface, without its guards.
func (t *Table) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", t.servePage)
	mux.HandleFunc("GET /healthz", t.serveHealth)
	mux.Handle("GET /metrics", t.metrics())
	mux.HandleFunc("GET /v1/available", func(w http.ResponseWriter, r *http.Request) { t.serveNodes(w, r, true) })
	mux.HandleFunc("GET /v1/nodes", func(w http.ResponseWriter, r *http.Request) { t.serveNodes(w, r, false) })
	mux.HandleFunc("POST /v1/nodes", t.registerMany)
	mux.HandleFunc("GET /v1/nodes/{address}", withAddress(t.serveNode))
	mux.HandleFunc("PUT /v1/nodes/{address}", withAddress(t.registerOne))
	mux.HandleFunc("DELETE /v1/nodes/{address}", withAddress(t.unregister))
	return mux
}

func answer[T any](w http.ResponseWriter, code int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func refuse(w http.ResponseWriter, code int, err error) {
	answer(w, code, map[string]string{"error": err.Error()})
}

func withAddress(handle func(http.ResponseWriter, *http.Request, netip.Addr)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		address, err := netip.ParseAddr(r.PathValue("address"))
		if err != nil {
			refuse(w, http.StatusBadRequest, fmt.Errorf("%s is not an IP address", lines.Quote(r.PathValue("address"))))
			return
		}
		handle(w, r, plain(address))
	}
}

// serveHealth answers 200 even while the interface is down, which a restart would not mend.
func (t *Table) serveHealth(w http.ResponseWriter, _ *http.Request) {
	health := struct {
		Status string `json:"status"`
		status
	}{Status: "ok"}
	t.locked(func() { health.status = t.status() })
	if health.Source == down {
		health.Status = "degraded"
	}
	answer(w, http.StatusOK, health)
}

func (t *Table) serveNodes(w http.ResponseWriter, r *http.Request, available bool) {
	f, err := parseFilter(r.URL.RawQuery)
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	nodes, s := t.snapshot(func(n *Node) bool { return f.matches(n) && (!available || n.State == netcap.Available) })
	if available { // those likeliest to stay so come first
		slices.SortStableFunc(nodes, func(a, b Node) int { return cmp.Compare(a.Forecast.Busy, b.Forecast.Busy) })
	}
	answer(w, http.StatusOK, struct {
		Nodes []Node `json:"nodes"`
		status
	}{Nodes: nodes[:min(len(nodes), cmp.Or(f.count, len(nodes)))], status: s})
}

func (t *Table) serveNode(w http.ResponseWriter, _ *http.Request, address netip.Addr) {
	if nodes, _ := t.snapshot(func(n *Node) bool { return n.Address == address }); len(nodes) > 0 {
		answer(w, http.StatusOK, nodes[0])
	} else {
		refuse(w, http.StatusNotFound, fmt.Errorf("%s is not in the table", address))
	}
}

// readNodes reads a body of one node or a list of them. If it cannot, it answers, and returns false.
func readNodes(w http.ResponseWriter, r *http.Request) ([]Facts, bool) {
	body, err := io.ReadAll(lines.Decode(http.MaxBytesReader(w, r.Body, maxBody)))
	if errors.As(err, new(*http.MaxBytesError)) {
		refuse(
			w,
			http.StatusRequestEntityTooLarge,
			fmt.Errorf("the body has over %d MiB; register fewer nodes at once", maxBody>>20),
		)
		return nil, false
	}
	nodes := make([]strictFacts, 1)
	body = bytes.TrimSpace(body)
	switch {
	case err != nil:
	case !json.Valid(body):
		err = errors.New(`the body is not JSON; send {"address": "192.0.2.1", "cpus": 8}, or a list of such`)
	case body[0] != '[':
		err = json.Unmarshal(body, &nodes[0])
	default:
		nodes, err = decodeList(body)
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
	}
	return fromStrict(nodes), err == nil
}

// decodeList stops at the limit, since a small body can hold a great many empty nodes.
func decodeList(list []byte) (nodes []strictFacts, err error) {
	decoder := json.NewDecoder(bytes.NewReader(list))
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		if len(nodes) == maxRegistered {
			return nil, errRegistryFull
		}
		nodes = append(nodes, strictFacts{})
		err = decoder.Decode(&nodes[len(nodes)-1])
	}
	return nodes, err
}

func (t *Table) registerMany(w http.ResponseWriter, r *http.Request) {
	if nodes, ok := readNodes(w, r); ok {
		t.confirm(w, t.options.Registry.Register(r.Context(), nodes...))
	}
}

func (t *Table) registerOne(w http.ResponseWriter, r *http.Request, address netip.Addr) {
	switch nodes, ok := readNodes(w, r); {
	case !ok:
	case len(nodes) != 1 || nodes[0].Address.IsValid() && plain(nodes[0].Address) != address:
		refuse(w, http.StatusBadRequest, fmt.Errorf("the body must describe %s alone", address))
	default:
		nodes[0].Address = address
		t.confirm(w, t.options.Registry.Register(r.Context(), nodes[0]))
	}
}

func (t *Table) unregister(w http.ResponseWriter, r *http.Request, address netip.Addr) {
	t.confirm(w, t.options.Registry.Remove(r.Context(), address))
}

// confirm answers a change to the registry.
func (t *Table) confirm(w http.ResponseWriter, err error) {
	switch {
	case err == nil:
		answer(w, http.StatusOK, map[string]int{"registered": len(t.options.Registry.roll())})
	case errors.Is(err, errNotRegistered):
		refuse(w, http.StatusNotFound, err)
	case errors.As(err, new(refusal)):
		refuse(w, http.StatusBadRequest, err)
	default:
		t.options.Notice("a registration failed: " + err.Error())
		refuse(w, http.StatusInternalServerError, err)
	}
}
