package ping

import (
	"bytes"
	"net/netip"
	"testing"

	"golang.org/x/net/icmp"
	"golang.org/x/net/ipv4"
)

func TestRequestsAgainstPackageICMP(t *testing.T) {
	for _, id := range []uint16{0, 1, 0xf7ff, 0xffff} {
		for sequence := range 1 << 16 {
			message := icmp.Message{
				Type: ipv4.ICMPTypeEcho,
				Body: &icmp.Echo{ID: int(id), Seq: sequence, Data: make([]byte, 56)},
			}
			want, err := message.Marshal(nil)
			got := echoRequest(netip.AddrFrom4([4]byte{192, 0, 2, 1}), id, uint16(sequence))
			if err != nil || !bytes.Equal(got, want) {
				t.Fatalf("got %x, want %x, error %v", got, want, err)
			}
		}
	}
}
