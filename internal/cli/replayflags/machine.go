package replayflags

import (
	"fmt"

	"tracekit/internal/render/units"
)

// ParseLoad reads an offered load.
func ParseLoad(text string) (float64, error) {
	const maxLoad = 20 // far above any load that can be meant; it catches 80 for 80%
	load, err := units.ParseRatio(text)
	if err != nil || !(load > 0 && load <= maxLoad) {
		return 0, fmt.Errorf("write a load as 0.8 or 80%%, above 0 and up to %d", maxLoad)
	}
	return load, nil
}
