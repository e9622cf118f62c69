package evaluator

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"tracekit/netcap/capture"
)

var rowStart = regexp.MustCompile(`<tr><td>10\.[\d.]+\.(\d+)<`)

func TestThePageFiltersAndSorts(t *testing.T) {
	h := cluster(t).handler(loopback, "")
	for query, want := range map[string]string{
		"?sort=cpus":                       "42135",
		"?state=available&sort=memory":     "213",
		"?match=N02&min_cpus=&state=":      "2",
		"?min_cpus=8&sort=address&count=2": "12",
		"?sort=mood":                       "",
		"?min_cpus=many":                   "",
	} {
		code, body := call(h, http.MethodGet, "/"+query, "")
		got := ""
		for _, row := range rowStart.FindAllStringSubmatch(body, -1) {
			got += row[1]
		}
		if got != want || (code == http.StatusBadRequest) != (want == "") {
			t.Errorf("%s: got %d and the rows %s", query, code, got)
		}
	}

	_, body := call(h, http.MethodGet, "/?min_cpus=8&class=&sort=name", "")
	if !strings.Contains(body, `href="v1/hostfile?min_cpus=8"`) {
		t.Errorf("the host file lacks the page's filter: %s", body)
	}
}

func TestALongPageBeginsWithTheFreeNodes(t *testing.T) {
	var registered []Facts
	for i := range maxOnPage {
		registered = append(registered, Facts{Address: address(fmt.Sprintf("9.0.%d.%d", i/250, 1+i%250))})
	}
	table := newTable(t, Options{}, registered...)
	feed(t, table, nodeAt(1).Send(capture.UDP, size, 10))
	_, body := call(table.handler(loopback, ""), http.MethodGet, "/", "")
	_, rows, _ := strings.Cut(body, "<tr><td>")
	if !strings.HasPrefix(rows, "10.0.0.1<") || !strings.Contains(rows, "And 1 more.") {
		t.Errorf("the rows begin with %.100s", rows)
	}
}
