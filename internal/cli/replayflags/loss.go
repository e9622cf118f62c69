package replayflags

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/replay"
)

// LossFlag is --loss.
func LossFlag() cli.Flag {
	return &cli.StringFlag{
		Name:  "loss",
		Value: "1,1,1",
		Usage: "A,B,C: the weights of waiting, idleness and denial in the loss",
	}
}

// ReadLoss reads LossFlag.
func ReadLoss(f *command.Flags) replay.Weights { return command.Parsed(f, "loss", parseWeights) }

func parseWeights(text string) (replay.Weights, error) {
	invalid := errors.New("write three weights from 0 up, not all 0, such as 1,1,10")
	var weights []float64
	for part := range strings.SplitSeq(text, ",") {
		weight, err := command.Within(0, 1e100)(part)
		if err != nil {
			return replay.Weights{}, invalid
		}
		weights = append(weights, weight)
	}
	if len(weights) != 3 || weights[0]+weights[1]+weights[2] == 0 {
		return replay.Weights{}, invalid
	}
	return replay.Weights{Wait: weights[0], Idle: weights[1], Denied: weights[2]}, nil
}
