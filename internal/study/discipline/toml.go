package discipline

import (
	"fmt"
	"io"
	"strings"

	"tracekit/internal/files/tomlfile"
)

// scalar is a TOML string or number, as text.
type scalar string

// UnmarshalText drops the underscores that TOML allows in a number, as in 604_800.
func (s *scalar) UnmarshalText(text []byte) error {
	*s = scalar(strings.ReplaceAll(string(text), "_", ""))
	return nil
}

// decode reads a TOML file. The errors end in help, which says what the file should hold.
func decode[T streamsFile | sharesFile](r io.Reader, help string) (T, error) {
	file, err := tomlfile.Decode[T](r)
	if err != nil {
		err = fmt.Errorf("%w; %s", err, help)
	}
	return file, err
}
