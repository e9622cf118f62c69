package sge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"tracekit/internal/logs/intake"
)

// isJSON reports whether line starts like a record in JSON, which version 9 writes by default.
func isJSON(line string) bool {
	hasKeys := strings.Contains(line, `"job_number"`) && strings.Contains(line, `"exit_status"`)
	return strings.HasPrefix(line, "{") && hasKeys && strings.Contains(line, `"submission_time"`)
}

func parseJSON(line string) (entry, error) {
	var record struct {
		entry
		Usage struct {
			Extended usage `json:"eusage"`
			Early    usage `json:"usage"` // its name up to version 9.0.5
		} `json:"usage"`
	}
	decoder := json.NewDecoder(strings.NewReader(line))
	err := decoder.Decode(&record)
	wrongType, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return entry{}, fmt.Errorf("%w, inside a JSON object", intake.ErrShort)
	case isWrongType:
		key := strings.TrimPrefix(wrongType.Field, "entry.")
		return entry{}, fmt.Errorf("its %s is not of the type that Grid Engine writes", key)
	case err != nil:
		return entry{}, fmt.Errorf("it is not JSON: %w", err)
	case decoder.More():
		return entry{}, errors.New("it goes on after the end of its JSON object")
	case record.Number == 0:
		return entry{}, errors.New("it has no job_number")
	}

	record.usage = cmp.Or(record.Usage.Extended, record.Usage.Early)
	return record.entry, nil
}
