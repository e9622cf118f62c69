package capture

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gopacket/gopacket/afpacket"
	"golang.org/x/net/bpf"
)

const (
	// liveSnapLength holds the headers of a packet in two tunnels.
	liveSnapLength = 256
	// The kernel hands over a block of the ring when it is full or old, so the ring holds the
	// packets of five seconds, or about 150,000 of them, while the reader stalls.
	blockSize    = 128 << 10
	ringBlocks   = 256
	blockTimeout = 20 * time.Millisecond
)

// socket is an AF_PACKET socket with a ring that it shares with the kernel.
type socket struct {
	ring      *afpacket.TPacket
	link      linkType
	filterSet int64  // when the filter was set; earlier frames have not been through it
	dropped   uint32 // the kernel's count at the last call of drops

	lastInterface uint32 // the index of the one that the latest frame is from
}

// socketSettings are what differs between kinds of interface.
type socketSettings struct {
	device      afpacket.OptInterface // empty for all
	link        linkType
	promiscuous bool
	filter      []bpf.Instruction
}

func settingsFor(name string) (socketSettings, error) {
	if name == anyInterface {
		return socketSettings{link: linkRaw, filter: slices.Concat(onlyIP, onceOnLoopback)}, nil
	}
	device, err := net.InterfaceByName(name)
	if err != nil {
		return socketSettings{}, fmt.Errorf("there is no interface %q; this system has %s", name, interfaceNames())
	}

	loopback := device.Flags&net.FlagLoopback != 0
	settings := socketSettings{
		device:      afpacket.OptInterface(name),
		link:        linkEthernet,
		promiscuous: !loopback,
		filter:      onceOnLoopback,
	}
	if !loopback && len(device.HardwareAddr) != 6 { // InfiniBand or a tunnel
		settings.link = linkRaw
	}
	return settings, nil
}

var (
	// onlyIP starts a filter for frames that come without their link header.
	onlyIP = []bpf.Instruction{
		bpf.LoadExtension{Num: bpf.ExtProto},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: etherIPv4, SkipTrue: 2},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: etherIPv6, SkipTrue: 1},
		bpf.RetConstant{Val: 0},
	}
	// onceOnLoopback drops the outgoing copy of a frame on loopback, and cuts others to the snap length.
	onceOnLoopback = []bpf.Instruction{
		bpf.LoadExtension{Num: bpf.ExtLinkLayerType},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: syscall.ARPHRD_LOOPBACK, SkipFalse: 3},
		bpf.LoadExtension{Num: bpf.ExtType},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: syscall.PACKET_OUTGOING, SkipFalse: 1},
		bpf.RetConstant{Val: 0},
		bpf.RetConstant{Val: liveSnapLength},
	}
)

func openSocket(name string) (*socket, error) {
	settings, err := settingsFor(name)
	if err != nil {
		return nil, err
	}

	s := &socket{link: settings.link}
	kind := afpacket.SocketRaw
	if s.link == linkRaw {
		kind = afpacket.SocketDgram // the kernel takes the link header off
	}
	s.ring, err = afpacket.NewTPacket(
		settings.device,
		kind,
		afpacket.TPacketVersion3,
		afpacket.OptFrameSize(blockSize),
		afpacket.OptBlockSize(blockSize),
		afpacket.OptNumBlocks(ringBlocks),
		afpacket.OptBlockTimeout(blockTimeout),
		afpacket.OptPollTimeout(pollTimeout),
	)
	if errors.Is(err, os.ErrPermission) {
		return nil, fmt.Errorf("no permission to capture on %s; run as root, or grant it with: "+
			`sudo setcap cap_net_raw+ep "$(command -v tracekit)"`, name)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot capture on %s: %w", name, err)
	}

	if err := s.configure(settings); err != nil {
		s.close()
		return nil, fmt.Errorf("cannot capture on %s: %w", name, err)
	}
	s.filterSet = time.Now().UnixNano()
	return s, nil
}

func (s *socket) configure(settings socketSettings) error {
	if settings.promiscuous {
		if err := s.ring.SetPromiscuous(true); err != nil {
			return err
		}
	}
	filter, err := bpf.Assemble(settings.filter)
	if err != nil {
		return err
	}
	return s.ring.SetBPF(filter)
}

func interfaceNames() string {
	devices, _ := net.Interfaces() // the list only helps a message
	var names []string
	for _, device := range devices {
		names = append(names, device.Name)
	}
	return strings.Join(names, ", ")
}

// read returns no frame if none came in time.
func (s *socket) read() (frame []byte, at int64, err error) {
	frame, info, err := s.ring.ZeroCopyReadPacketData()
	at = info.Timestamp.UnixNano()
	switch {
	case errors.Is(err, afpacket.ErrTimeout):
		return nil, 0, nil
	case err != nil:
		return nil, 0, err
	case at < s.filterSet && at > s.filterSet-int64(time.Second):
		return nil, 0, nil
	}
	s.lastInterface = uint32(info.InterfaceIndex)
	return frame, at, nil
}

// drops returns how many packets the kernel has dropped since the last call.
func (s *socket) drops() int {
	_, stats, err := s.ring.SocketStats()
	if err != nil {
		return 0
	}
	before := s.dropped
	s.dropped = uint32(stats.Drops())
	return int(s.dropped - before)
}

func (s *socket) close() { s.ring.Close() }
