package netcapcmd

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/files/lines"
	"tracekit/netcap"
)

// methodFlags say how to classify, besides --calibration.
func methodFlags(category string) []cli.Flag {
	return []cli.Flag{
		command.Choice([]string{"idle", "energy", "profile"}, &cli.StringFlag{
			Category: category,
			Name:     "method",
			Usage:    "idle|energy|profile: idle reads netcap beacon, and needs no calibration",
		}),
		&cli.StringFlag{
			Category: category,
			Name:     "busy-at",
			Usage:    "PERCENT: for idle, the load from which a node is unavailable; by default 70",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "port",
			Usage:    "N: for idle, count only the senders to this udp port",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "false-free-cost",
			Usage:    "X: a wrong \"available\" is X times as bad as a wrong \"unavailable\"",
		},
	}
}

// method is what the method's flags say.
type method struct {
	name    netcap.Method  // or "" for that of the calibration
	traffic netcap.Traffic // the kind that a calibration must be for, or "" for any
	idle    netcap.IdleOptions
	cost    float64 // of a false "available", or 0 if none is given
}

func readMethodFlags(f *command.Flags) method {
	m := method{
		name: netcap.Method(f.Choice("method")),
		idle: netcap.IdleOptions{
			BusyAt: command.Parsed(f, "busy-at", command.Above0(parseCPULoad)),
			Port:   uint16(command.Parsed(f, "port", command.WholeNumber(1, math.MaxUint16))),
		},
		cost: command.Parsed(f, "false-free-cost", parseCost),
	}
	switch {
	case m.name == netcap.Idle:
		f.Exclude("method", "the idle method needs none", "calibration", "class")
	case !f.IsSet("calibration"):
		f.Refuse(errors.New("name what netcap calibrate wrote, as in --calibration udp.json, " +
			"or give --method idle for nodes that run netcap beacon"))
	default:
		f.Exclude("calibration", "it is for --method idle", "busy-at", "port")
	}
	return m
}

func parseCost(text string) (float64, error) {
	cost, err := lines.ParseNumber(text)
	if err != nil || cost < 0.01 || cost > 100 {
		return 0, errors.New("it must be a number from 0.01 to 100")
	}
	return cost, nil
}

// load returns the calibration in a file, or what stands in for one with the idle method.
func (m method) load(ctx context.Context, c *command.Console, path string) (*netcap.Calibration, error) {
	var calibration *netcap.Calibration
	var err error
	if m.name == netcap.Idle {
		calibration, err = netcap.NewIdle(m.idle)
	} else {
		calibration, err = command.LoadFile(ctx, c, path, netcap.ReadCalibration)
	}

	switch {
	case err != nil:
		return nil, err
	case m.traffic != "" && m.traffic != calibration.Traffic:
		return nil, command.About(path, fmt.Errorf(
			"the calibration is for %s traffic, not %s; calibrate with --traffic %[2]s",
			calibration.Traffic, m.traffic))
	case m.name != "" && m.name != calibration.Method:
		return nil, command.About(path, fmt.Errorf(
			"the calibration is of the %s method, not %s; calibrate with --method %[2]s", calibration.Method, m.name))
	case m.cost != 0:
		return calibration.WithFalseFreeCost(m.cost)
	}
	return calibration, nil
}

// calibrationFlags are for a command that takes one calibration.
func calibrationFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "calibration", Usage: "FILE: what netcap calibrate wrote"},
		trafficFlag("", "refuse a calibration of another kind"),
	}, methodFlags("")...)
}

// calibrationFile is what those flags say. The idle method has no path.
type calibrationFile struct {
	path   string
	method method
}

func readCalibrationFlags(f *command.Flags) calibrationFile {
	file := calibrationFile{method: readMethodFlags(f)}
	file.method.traffic = netcap.Traffic(f.Choice("traffic"))
	if file.method.name != netcap.Idle {
		file.path = requiredFile(f, "calibration", "what netcap calibrate wrote", "--calibration udp.json")
	} else if file.method.traffic != "" && file.method.traffic != netcap.UDP {
		f.Refuse(errors.New("the idle method reads udp packets; leave --traffic out"))
	}
	return file
}

func (f calibrationFile) load(ctx context.Context, c *command.Console) (*netcap.Calibration, error) {
	return f.method.load(ctx, c, f.path)
}
