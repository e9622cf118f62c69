package ping

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"syscall"
)

// Dial returns a socket that is connected to one node, and never blocks. A node that does not
// answer ARP fills its socket's buffer, so each has its own. The interface is needed only for a
// link-local IPv6 address.
//
// Package net would allow broadcasts on it.
func Dial(to netip.Addr, device string) (io.WriteCloser, error) {
	if err := CheckAddress(to); err != nil {
		return nil, fmt.Errorf("cannot ping %s: %w", to, err)
	}
	family := syscall.AF_INET6
	protocol := syscall.IPPROTO_ICMPV6
	var address syscall.Sockaddr
	if to.Is4() {
		family = syscall.AF_INET
		protocol = syscall.IPPROTO_ICMP
		address = &syscall.SockaddrInet4{Addr: to.As4()}
	} else {
		v6 := &syscall.SockaddrInet6{Addr: to.As16()}
		if link, err := net.InterfaceByName(device); err == nil && to.IsLinkLocalUnicast() {
			v6.ZoneId = uint32(link.Index)
		}
		address = v6
	}
	fd, err := syscall.Socket(family, syscall.SOCK_RAW|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, protocol)
	if errors.Is(err, os.ErrPermission) {
		return nil, errors.New(
			"no permission to ping; run as root, or grant it with: sudo setcap cap_net_raw+ep \"$(command -v tracekit)\"",
		)
	}
	if err == nil {
		err = syscall.Connect(fd, address)
		if err != nil {
			_ = syscall.Close(fd) // nothing was sent
		}
	}
	switch {
	case errors.Is(err, syscall.EACCES):
		return nil, fmt.Errorf("cannot ping %s: it is a broadcast address, or its route is prohibited", to)
	case err != nil:
		return nil, fmt.Errorf("cannot ping %s: %w", to, err)
	}
	return socket(fd), nil
}

type socket int

func (s socket) Write(b []byte) (int, error) {
	n, err := syscall.Write(int(s), b)
	return max(n, 0), err
}

func (s socket) Close() error { return syscall.Close(int(s)) }
