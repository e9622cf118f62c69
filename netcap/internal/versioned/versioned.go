// Package versioned reads and writes JSON files that name their format and its version.
package versioned

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"tracekit/internal/files/lines"
)

const maxSize = 64 << 20

// Format is a kind of file, at the newest version that this release knows.
type Format struct {
	Name    string // as the file has it
	Noun    string // as messages have it
	Version int
}

// Header is the start of every such file.
type Header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Header returns the header to write.
func (f Format) Header() Header { return Header{Format: f.Name, Version: f.Version} }

// Write encodes content, which begins with the format's header. It refuses what Read would.
func Write[T any](w io.Writer, f Format, content T) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(content); err != nil {
		return err
	}
	if text.Len() > maxSize {
		return fmt.Errorf("the %s would have over %d MiB, the most that can be read", f.Noun, maxSize>>20)
	}
	_, err := text.WriteTo(w)
	return err
}

// Read decodes a file of the format. It checks the header first, because the rest of a newer
// version may have any shape.
func Read[T any](r io.Reader, f Format) (T, error) {
	var content T
	text, err := io.ReadAll(io.LimitReader(lines.Decode(r), maxSize+1))
	if err != nil {
		return content, err
	}
	if len(text) > maxSize {
		return content, fmt.Errorf("this is not a %s: it has over %d MiB", f.Noun, maxSize>>20)
	}
	if err := f.checkHeader(text); err != nil {
		return content, err
	}

	err = json.Unmarshal(text, &content)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return content, fmt.Errorf("the %s is damaged: %w", f.Noun, err)
	}
	return content, nil
}

func (f Format) checkHeader(text []byte) error {
	var h Header
	err := json.Unmarshal(text, &h) // a value of the wrong type leaves its field empty
	switch {
	case errors.As(err, new(*json.SyntaxError)):
		return fmt.Errorf("this is not a %s, or it is damaged or cut off (%w)", f.Noun, err)
	case h.Format != f.Name:
		return fmt.Errorf(`this is not a %s: it lacks "format": %q`, f.Noun, f.Name)
	case h.Version > f.Version:
		return fmt.Errorf("the %s has version %d, and this release reads up to %d; use a newer tracekit",
			f.Noun, h.Version, f.Version)
	case h.Version < 1:
		return fmt.Errorf("the %s is damaged: its version is not a whole number from 1 up", f.Noun)
	}
	return nil
}
