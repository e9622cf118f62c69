package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"
)

// arrange puts a command line into the one order that urfave/cli reads correctly:
// command, flags, files. It also catches mistyped commands and flags.
func arrange(root *cli.Command, args []string) ([]string, error) {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	command, path, args := descend(root, args)
	name := strings.Join(append([]string{root.Name}, path...), " ")
	var flags, files []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			files = append(files, args[i+1:]...)
			break
		}
		if !isFlag(arg) {
			if len(command.Subcommands) > 0 {
				return nil, fmt.Errorf("unknown command %q; %s", arg, suggest(arg, commandNames(command)))
			}
			files = append(files, arg)
			continue
		}
		flagName, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if flagName == "help" || flagName == "h" {
			return append(path, "--help"), nil
		}
		flag := findFlag(command, flagName)
		if flag == nil {
			return nil, fmt.Errorf("unknown flag %s; did you mean %s? See %q", dashed(flagName),
				nearest("--"+flagName, flagNames(command)), name+" --help")
		}
		flags = append(flags, arg)
		if takesValue(flag) && !hasValue {
			if i++; i == len(args) || strings.HasPrefix(args[i], "--") {
				return nil, fmt.Errorf("%s needs a value; see %q", arg, name+" --help")
			}
			flags = append(flags, args[i])
		}
	}
	if len(command.Subcommands) > 0 {
		if len(flags) == 0 {
			flags = []string{"--help"}
		}
		return append(path, flags...), nil
	}
	return slices.Concat(path, flags, []string{"--"}, files), nil
}

// descend finds the command that args name, and returns it with its path and the
// other arguments. Flags may stand before it.
func descend(command *cli.Command, args []string) (_ *cli.Command, path, rest []string) {
	for len(args) > 0 {
		i := slices.IndexFunc(args, func(arg string) bool { return command.Command(arg) != nil })
		if i < 0 || i > 0 && !isFlag(args[0]) {
			break
		}
		command, path = command.Command(args[i]), append(path, args[i])
		args = slices.Concat(args[:i], args[i+1:])
	}
	return command, path, args
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func findFlag(command *cli.Command, name string) cli.Flag {
	if i := slices.IndexFunc(command.Flags, hasName(name)); i >= 0 {
		return command.Flags[i]
	}
	return nil
}

func hasName(name string) func(cli.Flag) bool {
	return func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) }
}

func takesValue(flag cli.Flag) bool {
	f, ok := flag.(cli.DocGenerationFlag)
	return ok && f.TakesValue()
}

func flagNames(command *cli.Command) []string {
	var names []string
	for _, flag := range command.VisibleFlags() {
		names = append(names, dashed(flag.Names()[0]))
	}
	return append(names, "--help")
}

func commandNames(command *cli.Command) []string {
	var names []string
	for _, sub := range command.VisibleCommands() {
		names = append(names, sub.Name)
	}
	return names
}

// suggest ends the message about a name that is not among the valid ones.
func suggest(name string, valid []string) string {
	return fmt.Sprintf("did you mean %q? The choices are %s", nearest(name, valid), strings.Join(valid, ", "))
}

func nearest(name string, valid []string) string {
	name = strings.ToLower(name)
	// Jaro and Winkler's measure forgives swapped letters, and favours a common start.
	likeness := func(candidate string) float64 {
		a, b := strings.TrimLeft(name, "-"), strings.TrimLeft(candidate, "-")
		return smetrics.JaroWinkler(a, b, 0.7, 4) - float64(smetrics.WagnerFischer(a, b, 1, 1, 2))/float64(len(a)+len(b))
	}
	best := valid[0]
	for _, candidate := range valid {
		if likeness(candidate) > likeness(best) {
			best = candidate
		}
	}
	return best
}
