package cli

import "tracekit/internal/cli/command"

var within = command.Within
