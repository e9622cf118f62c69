package service

import (
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

const defaultPort = "7470"

// DefaultAddress is where a server listens, unless it is given another address.
const DefaultAddress = "127.0.0.1:" + defaultPort

// ParseListen reads HOST:PORT, or a port alone, which is on loopback.
func ParseListen(text string) (string, error) {
	if !strings.Contains(text, ":") {
		text = "127.0.0.1:" + text
	}
	_, port, _ := net.SplitHostPort(text)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errors.New("write a port, or a host and port such as " + DefaultAddress)
	}
	return text, nil
}

// ParseServer reads a URL, a host alone, or what ParseListen reads.
func ParseServer(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + withHostAndPort(text)
	}
	server, err := url.Parse(text)
	if err != nil || server.Host == "" || server.Scheme != "http" && server.Scheme != "https" {
		return new(url.URL), errors.New("write a host, a host and port, or a URL such as http://" + DefaultAddress)
	}
	return server, nil
}

// withHostAndPort adds the default host to a port, or the default port to a host.
func withHostAndPort(text string) string {
	if address, err := ParseListen(text); err == nil {
		return address
	}
	_, _, err := net.SplitHostPort(text)
	if err != nil && text != "" && !strings.Contains(text, "/") {
		return net.JoinHostPort(strings.Trim(text, "[]"), defaultPort)
	}
	return text
}
