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
// answer ARP fills its socket's buffer, so each node has its own. The interface is needed only
// for a link-local IPv6 address.
//
// It uses system calls, because package net would allow broadcasts on the socket.
func Dial(to netip.Addr, device string) (io.WriteCloser, error) {
	if err := CheckAddress(to); err != nil {
		return nil, fmt.Errorf("cannot ping %s: %w", to, err)
	}

	family, protocol := syscall.AF_INET6, syscall.IPPROTO_ICMPV6
	if to.Is4() {
		family, protocol = syscall.AF_INET, syscall.IPPROTO_ICMP
	}
	fd, err := syscall.Socket(family, syscall.SOCK_RAW|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, protocol)
	if errors.Is(err, os.ErrPermission) {
		return nil, errors.New("no permission to ping; run as root, or grant it with: " +
			`sudo setcap cap_net_raw+ep "$(command -v tracekit)"`)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot ping %s: %w", to, err)
	}

	err = syscall.Connect(fd, socketAddress(to, device))
	if err == nil {
		return socket(fd), nil
	}
	_ = syscall.Close(fd) // nothing was sent
	if errors.Is(err, syscall.EACCES) {
		return nil, fmt.Errorf("cannot ping %s: it is a broadcast address, or its route is prohibited", to)
	}
	return nil, fmt.Errorf("cannot ping %s: %w", to, err)
}

func socketAddress(to netip.Addr, device string) syscall.Sockaddr {
	if to.Is4() {
		return &syscall.SockaddrInet4{Addr: to.As4()}
	}
	address := &syscall.SockaddrInet6{Addr: to.As16()}
	link, err := net.InterfaceByName(device)
	if err == nil && to.IsLinkLocalUnicast() {
		address.ZoneId = uint32(link.Index)
	}
	return address
}

type socket int

func (s socket) Write(b []byte) (int, error) {
	n, err := syscall.Write(int(s), b)
	return max(n, 0), err
}

func (s socket) Close() error { return syscall.Close(int(s)) }
