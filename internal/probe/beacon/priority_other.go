//go:build !linux

package beacon

import "errors"

func lowerPriority() error { return errors.ErrUnsupported }
