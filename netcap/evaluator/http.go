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

// routes is the HTTP interface, without the checks of access.
func (t *Table) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", t.servePage)
	mux.HandleFunc("GET /healthz", t.serveHealth)
	mux.Handle("GET /metrics", t.metrics())
	mux.HandleFunc("GET /v1/available", serveList(t.available))
	mux.HandleFunc("GET /v1/hostfile", t.serveHosts(Hostfile))
	mux.HandleFunc("GET /v1/machinefile", t.serveHosts(Machinefile))
	mux.HandleFunc("GET /v1/nodes", serveList(t.matching))
	mux.HandleFunc("POST /v1/nodes", t.registerMany)
	mux.HandleFunc("GET /v1/nodes/{address}", withAddress(t.serveNode))
	mux.HandleFunc("PUT /v1/nodes/{address}", withAddress(t.registerOne))
	mux.HandleFunc("DELETE /v1/nodes/{address}", withAddress(t.unregister))
	return mux
}

func writeJSON[T any](w http.ResponseWriter, code int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}

func writeError(w http.ResponseWriter, code int, err error) {
	writeJSON(w, code, map[string]string{"error": err.Error()})
}

func withAddress(handle func(http.ResponseWriter, *http.Request, netip.Addr)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text := r.PathValue("address")
		address, err := netip.ParseAddr(text)
		if err != nil {
			writeError(w, http.StatusBadRequest, fmt.Errorf("%s is not an IP address", lines.Quote(text)))
			return
		}
		handle(w, r, canonical(address))
	}
}

// serveList answers with the nodes that list gives for the request's filter.
func serveList(list func(filter) ([]Node, status)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f, err := parseFilter(r.URL.RawQuery)
		if err != nil {
			writeError(w, http.StatusBadRequest, err)
			return
		}
		nodes, s := list(f)
		writeJSON(w, http.StatusOK, struct {
			Nodes []Node `json:"nodes"`
			status
		}{Nodes: nodes, status: s})
	}
}

func (t *Table) matching(f filter) ([]Node, status) {
	nodes, s := t.snapshot(f.matches)
	return f.limit(nodes), s
}

// available puts first the nodes with the lowest load, or else the lowest probability of being busy.
func (t *Table) available(f filter) ([]Node, status) {
	nodes, s := t.snapshot(func(n *Node) bool { return n.State == netcap.Available && f.matches(n) })
	slices.SortStableFunc(nodes, func(a, b Node) int {
		return cmp.Compare(valueOr(a.Load, a.Forecast.Busy), valueOr(b.Load, b.Forecast.Busy))
	})
	return f.limit(nodes), s
}

func (t *Table) serveNode(w http.ResponseWriter, _ *http.Request, address netip.Addr) {
	nodes, _ := t.snapshot(func(n *Node) bool { return n.Address == address })
	if len(nodes) == 0 {
		writeError(w, http.StatusNotFound, fmt.Errorf("%s is not in the table", address))
		return
	}
	writeJSON(w, http.StatusOK, nodes[0])
}

// readNodes reads a request's body. If it cannot, it answers with the error, and returns false.
func readNodes(w http.ResponseWriter, r *http.Request) ([]Facts, bool) {
	nodes, err := decodeNodes(http.MaxBytesReader(w, r.Body, maxBody))
	if errors.As(err, new(*http.MaxBytesError)) {
		err = fmt.Errorf("the body has over %d MiB; register fewer nodes at once", maxBody>>20)
		writeError(w, http.StatusRequestEntityTooLarge, err)
		return nil, false
	}
	if err != nil {
		writeError(w, http.StatusBadRequest, err)
		return nil, false
	}
	return fromStrict(nodes), true
}

// decodeNodes reads one node, or a list of them.
func decodeNodes(r io.Reader) ([]strictFacts, error) {
	body, err := io.ReadAll(lines.Decode(r))
	if err != nil {
		return nil, err
	}
	body = bytes.TrimSpace(body)
	if !json.Valid(body) {
		return nil, errors.New(`the body is not JSON; send {"address": "192.0.2.1", "cpus": 8}, or a list of such`)
	}
	if body[0] == '[' {
		return decodeList(body)
	}
	var one strictFacts
	err = json.Unmarshal(body, &one)
	return []strictFacts{one}, err
}

// decodeList stops at the limit, since a body of 1 MiB can hold 350,000 empty nodes.
func decodeList(list []byte) ([]strictFacts, error) {
	decoder := json.NewDecoder(bytes.NewReader(list))
	if _, err := decoder.Token(); err != nil { // the opening bracket
		return nil, err
	}
	var nodes []strictFacts
	for decoder.More() {
		if len(nodes) == maxRegistered {
			return nil, errRegistryFull
		}
		var next strictFacts
		if err := decoder.Decode(&next); err != nil {
			return nil, err
		}
		nodes = append(nodes, next)
	}
	return nodes, nil
}

func (t *Table) registerMany(w http.ResponseWriter, r *http.Request) {
	if nodes, ok := readNodes(w, r); ok {
		t.answerChange(w, t.options.Registry.Register(r.Context(), nodes...))
	}
}

func (t *Table) registerOne(w http.ResponseWriter, r *http.Request, address netip.Addr) {
	nodes, ok := readNodes(w, r)
	if !ok {
		return
	}
	if len(nodes) != 1 || nodes[0].Address.IsValid() && canonical(nodes[0].Address) != address {
		writeError(w, http.StatusBadRequest, fmt.Errorf("the body must describe %s alone", address))
		return
	}
	nodes[0].Address = address
	t.answerChange(w, t.options.Registry.Register(r.Context(), nodes[0]))
}

func (t *Table) unregister(w http.ResponseWriter, r *http.Request, address netip.Addr) {
	t.answerChange(w, t.options.Registry.Remove(r.Context(), address))
}

// answerChange answers a change to the registry.
func (t *Table) answerChange(w http.ResponseWriter, err error) {
	switch {
	case err == nil:
		writeJSON(w, http.StatusOK, map[string]int{"registered": len(t.options.Registry.entries())})
	case errors.Is(err, errNotRegistered):
		writeError(w, http.StatusNotFound, err)
	case errors.As(err, new(invalidChange)):
		writeError(w, http.StatusBadRequest, err)
	default:
		t.options.Notice("a registration failed: " + err.Error())
		writeError(w, http.StatusInternalServerError, err)
	}
}
