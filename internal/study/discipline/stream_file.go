package discipline

import (
	"cmp"
	"errors"
	"fmt"
	"io"
)

const (
	maxStreams  = 1000
	streamsHelp = `each [[stream]] needs a match, such as "queue=1", and may have a name, order, max_wait and min_delay`
)

type streamsFile struct {
	Stream []streamEntry
}

type streamEntry struct {
	Name, Match, Order string
	MaxWait            scalar `toml:"max_wait"`
	MinDelay           scalar `toml:"min_delay"`
}

// ReadStreams reads a TOML file of streams, highest rank first.
func ReadStreams(r io.Reader) ([]Stream, error) {
	file, err := decode[streamsFile](r, streamsHelp)
	if err != nil {
		return nil, err
	}
	if n := len(file.Stream); n == 0 || n > maxStreams {
		return nil, fmt.Errorf("the file has %d streams, but must have 1 to %d; %s", n, maxStreams, streamsHelp)
	}

	streams := make([]Stream, len(file.Stream))
	for i, entry := range file.Stream {
		streams[i], err = entry.stream()
		if err != nil {
			return nil, fmt.Errorf("stream %d: %w", i+1, err)
		}
	}
	return streams, nil
}

func (e streamEntry) stream() (Stream, error) {
	if e.Match == "" {
		return Stream{}, errors.New(streamsHelp)
	}
	s, err := newStream(e.Match)
	if err != nil {
		return s, err
	}
	s.Name = cmp.Or(e.Name, s.Name)

	settings := []struct{ key, value string }{
		{key: "order", value: e.Order},
		{key: "max-wait", value: string(e.MaxWait)},
		{key: "min-delay", value: string(e.MinDelay)},
	}
	for _, setting := range settings {
		if setting.value == "" {
			continue
		}
		if err := s.set(setting.key, setting.value); err != nil {
			return s, err
		}
	}
	return s, nil
}
