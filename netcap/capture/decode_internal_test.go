package capture

import (
	"testing"

	"pgregory.net/rapid"
)

func TestTheShortcutAgreesWithTheLayers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			frame := []byte{12: 8, 0, 0x45, 17: 40, 23: protoUDP, 26: 1, 2, 3, 4, 5, 6, 7, 8, 36: 0x12, 9, 59: 0}
			for range rapid.IntRange(0, 3).Draw(t, "changes") {
				frame[rapid.SampledFrom([]int{12, 14, 17, 20, 21, 23, 37}).Draw(t, "at")] =
					rapid.SampledFrom([]byte{0, 1, protoTCP, 19, 20, 0x40, 0x46, 0xb5}).Draw(t, "to")
			}
			frame = frame[:rapid.IntRange(30, 60).Draw(t, "length")]
			got, want := Packet{HasEcho: true}, Packet{HasEcho: true}
			if got.decode(linkEthernet, frame) != want.decodeLayers(linkEthernet, frame) || got != want {
				t.Fatalf("%x: got %+v, want %+v", frame, got, want)
			}
		}
	})
}
