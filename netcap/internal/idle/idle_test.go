package idle

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tracekit/internal/testkit/testenv"
	"tracekit/netcap/capture"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func beaconAt(time int64) *capture.Packet {
	return &capture.Packet{Time: time, Kind: capture.UDP, UDP: capture.UDPHeader{SourcePort: 61000, Length: 9}}
}

// The obvious way: look at each step of time, and see how long the gap is that it lies in.
func TestAgainstCountingInstants(t *testing.T) {
	const step = int64(100 * time.Microsecond)
	rapid.Check(t, func(t *rapid.T) {
		var busy []bool
		m := Meter{Gone: Gone}
		var n Node
		m.Add(&n, beaconAt(0))
		for _, gap := range rapid.SliceOfN(rapid.IntRange(1, 50), 1, 200).Draw(t, "gaps") {
			for range gap {
				busy = append(busy, gap >= 22) // twice the base of 1.1 ms
			}
			m.Add(&n, beaconAt(int64(len(busy))*step))
		}
		from := rapid.IntRange(0, len(busy)-1).Draw(t, "from")
		to := rapid.IntRange(from+1, len(busy)).Draw(t, "to")
		want := 0.0
		for _, isBusy := range busy[from:to] {
			if isBusy {
				want += 100 / float64(to-from)
			}
		}

		m.Forget(&n, int64(from)*step)
		got, err := m.Measure(&n, int64(from)*step, int64(to)*step)
		if err != nil || math.Abs(got.Loads[0]-want) > 1e-6 {
			t.Fatalf("got %+v and %v, want %g", got, err, want)
		}
		m.Release(&n)
		if m.held != 0 {
			t.Fatalf("%d times are still counted", m.held)
		}
	})
}

func TestMemoryDoesNotGrowWithTime(t *testing.T) {
	m := Meter{Gone: Gone}
	var n Node
	for now := int64(0); now < 60*Window; now += Window / 1000 {
		m.Add(&n, beaconAt(now))
		m.Forget(&n, now-Window)
	}
	if m.held > 1100 {
		t.Errorf("%d times are held", m.held)
	}
}
