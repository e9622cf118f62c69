package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
)

// A command's Usage is its one-line summary, its UsageText explains it, and its
// Description holds its examples.

const groupHelp = `{{.HelpName}}: {{.Usage}}

Usage:
  {{.HelpName}} COMMAND [flags] [files]

Commands:{{range .VisibleCommands}}
  {{.Name}}{{"\t"}}{{.Usage}}{{end}}

Examples:
{{indent 2 .Description}}

"{{.HelpName}} COMMAND --help" explains a command, and "tracekit --version" gives the version.
`

const commandHelp = `{{.HelpName}}: {{.Usage}}

Usage:
  {{.HelpName}} [flags]{{with .ArgsUsage}} {{.}}{{end}}
{{with .UsageText}}
{{.}}
{{end}}
Examples:
{{indent 2 .Description}}
{{range .VisibleFlagCategories}}
{{or .Name "Flags"}}:{{range .Flags}}
  {{.}}{{end}}
{{else}}{{with .VisibleFlags}}
Flags:{{range .}}
  {{.}}{{end}}
{{end}}{{end}}`

func init() {
	cli.FlagStringer = describeFlag
	cli.HelpFlag = &cli.BoolFlag{Name: "help", Hidden: true} // or only some commands would list it
}

// describeFlag writes a flag's line of the help. The usage of a flag with a value
// starts with a name for that value and a colon.
func describeFlag(flag cli.Flag) string {
	var names []string
	for _, name := range flag.Names() {
		names = append(names, command.Dashed(name))
	}
	line := strings.Join(names, ", ")
	usage := ""
	if f, ok := flag.(cli.DocGenerationFlag); ok {
		usage = f.GetUsage()
		if value, rest, named := strings.Cut(usage, ": "); named && f.TakesValue() {
			line, usage = line+" "+value, rest
		}
		if f.TakesValue() && f.GetValue() != "" {
			usage += " (default " + f.GetValue() + ")"
		}
	}
	return line + "\t" + usage
}
