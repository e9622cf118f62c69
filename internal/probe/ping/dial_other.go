//go:build !linux

package ping

import (
	"errors"
	"io"
	"net/netip"
)

// Dial needs Linux.
func Dial(netip.Addr, string) (io.WriteCloser, error) { return nil, errors.New("pinging needs Linux") }
