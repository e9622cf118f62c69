package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
)

// completeFlag ends a command line for which a shell wants the next word. The
// scripts pass the words before the cursor, and then "-" if a flag is being typed.
// When nothing is offered, they complete file names.
const completeFlag = "--generate-bash-completion"

var completionScripts = map[string]string{
	"bash": `_tracekit() {
  local word=${COMP_WORDS[COMP_CWORD]} before=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
  [[ $word == -* ]] && before+=(-)
  COMPREPLY=($(compgen -W "$("$1" "${before[@]}" ` + completeFlag + ` 2>/dev/null)" -- "$word"))
}
complete -o default -F _tracekit tracekit
`,
	"zsh": `#compdef tracekit
_tracekit() {
  local -a before offers
  before=("${(@)words[2,CURRENT-1]}")
  [[ $PREFIX == -* ]] && before+=(-)
  offers=(${(f)"$($words[1] "${before[@]}" ` + completeFlag + ` 2>/dev/null)"})
  compadd -a offers || _files
}
if [[ $funcstack[1] == _tracekit ]]; then _tracekit "$@"; else compdef _tracekit tracekit; fi
`,
	"fish": `function __tracekit_offers
    set -l before (commandline -opc)
    string match -q -- '-*' (commandline -ct); and set -a before -
    $before ` + completeFlag + ` 2>/dev/null; or return
end
complete -c tracekit -n 'count (__tracekit_offers) >/dev/null' -f -a '(__tracekit_offers)'
`,
}

func completionCommand(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that lets your shell complete commands and flags",
		ArgsUsage: "bash|zsh|fish",
		Description: `source <(tracekit completion bash)   # in ~/.bashrc
source <(tracekit completion zsh)    # in ~/.zshrc, after compinit
tracekit completion fish | source    # in ~/.config/fish/config.fish`,
		Action: command.Action(c, readShell, printScript),
	}
}

func readShell(f *command.Flags) string {
	if f.NArg() != 1 {
		f.Refuse(errors.New("name one shell: tracekit completion bash|zsh|fish"))
	}
	shells := slices.Sorted(maps.Keys(completionScripts))
	shell, err := command.OneOf(shells)(f.Args().First())
	if err != nil {
		f.Refuse(fmt.Errorf("unknown shell %q; %w", f.Args().First(), err))
	}
	return shell
}

func printScript(_ context.Context, c *command.Console, shell string) error {
	_, err := io.WriteString(c.Stdout, completionScripts[shell])
	return err
}

// complete prints the words that may follow args, one on a line.
func complete(w io.Writer, root *cli.Command, args []string) error {
	cmd, _, args := findCommand(root, args)
	offers := commandNames(cmd)
	if last := len(args) - 1; last >= 0 && strings.HasPrefix(args[last], "-") {
		switch flag := command.FindFlag(cmd.Flags, strings.TrimLeft(args[last], "-")).(type) {
		case nil:
			offers = flagNames(cmd)
		case command.ChoiceFlag:
			offers = flag.Choices
		}
	}
	for _, offer := range offers {
		if _, err := fmt.Fprintln(w, offer); err != nil {
			return err
		}
	}
	return nil
}
