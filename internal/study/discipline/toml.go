package discipline

import (
	"fmt"
	"io"
	"strings"

	"github.com/BurntSushi/toml"

	"tracekit/internal/files/lines"
)

const maxFileBytes = 16 << 20

// scalar is a TOML string or number, as text.
type scalar string

func (s *scalar) UnmarshalText(text []byte) error {
	*s = scalar(text)
	return nil
}

// decode reads a TOML file, and refuses keys that it has no place for. The errors
// end in help, which says what the file should hold.
func decode[T streamsFile | sharesFile](r io.Reader, help string) (T, error) {
	var file T
	text, err := io.ReadAll(io.LimitReader(lines.Decode(r), maxFileBytes+1))
	if err != nil {
		return file, err
	}
	if len(text) > maxFileBytes {
		return file, fmt.Errorf("the file is larger than the limit of %d MiB; %s", maxFileBytes>>20, help)
	}

	meta, err := toml.Decode(string(text), &file)
	if err != nil {
		return file, fmt.Errorf("%s; %s", strings.TrimPrefix(err.Error(), "toml: "), help)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return file, fmt.Errorf("unknown key %s; %s", lines.Quote(unknown[0].String()), help)
	}
	return file, nil
}
