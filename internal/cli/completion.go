package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	shared "tracekit/internal/cli/command"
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

func completionCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that lets your shell complete commands and flags",
		ArgsUsage: "bash|zsh|fish",
		Description: `source <(tracekit completion bash)   # in ~/.bashrc
source <(tracekit completion zsh)    # in ~/.zshrc, after compinit
tracekit completion fish | source    # in ~/.config/fish/config.fish`,
		Action: func(ctx *cli.Context) error {
			if ctx.NArg() != 1 {
				return usageError{errors.New("name one shell: tracekit completion bash|zsh|fish")}
			}
			shell, err := oneOf(slices.Sorted(maps.Keys(completionScripts)))(ctx.Args().First())
			if err != nil {
				return usageError{fmt.Errorf("unknown shell %q; %w", ctx.Args().First(), err)}
			}
			_, err = io.WriteString(c.stdout, completionScripts[shell])
			return err
		},
	}
}

// complete prints the words that may follow args, one on a line.
func (c *console) complete(root *cli.Command, args []string) error {
	command, _, args := descend(root, args)
	offers := commandNames(command)
	if len(args) > 0 && strings.HasPrefix(args[len(args)-1], "-") {
		switch flag := findFlag(command, strings.TrimLeft(args[len(args)-1], "-")).(type) {
		case nil:
			offers = flagNames(command)
		case shared.ChoiceFlag:
			offers = flag.Choices
		case choiceFlag:
			offers = flag.choices
		}
	}
	for _, offer := range offers {
		if _, err := fmt.Fprintln(c.stdout, offer); err != nil {
			return err
		}
	}
	return nil
}
