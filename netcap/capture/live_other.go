//go:build !linux

package capture

import "errors"

type socket struct {
	link          linkType
	lastInterface uint32
}

func openSocket(string) (*socket, error) {
	return nil, errors.New("live capture needs Linux; elsewhere, read the output of tcpdump -U -w - from a pipe")
}

func (*socket) read() ([]byte, int64, error) { return nil, 0, errors.ErrUnsupported }
func (*socket) drops() int                   { return 0 }
func (*socket) close()                       {}
