package service

import "testing"

func TestParseServer(t *testing.T) {
	for text, want := range map[string]string{
		"monitor":               "http://monitor:7470",
		"monitor:80":            "http://monitor:80",
		"8000":                  "http://127.0.0.1:8000",
		"192.0.2.9":             "http://192.0.2.9:7470",
		"::1":                   "http://[::1]:7470",
		"[::1]":                 "http://[::1]:7470",
		"[::1]:80":              "http://[::1]:80",
		"https://monitor/nodes": "https://monitor/nodes",
		"monitor:80/nodes":      "http://monitor:80/nodes",
		"":                      "",
		"ftp://monitor":         "",
	} {
		got, err := ParseServer(text)
		if got.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %s and %v, want %q", text, got, err, want)
		}
	}
}
