version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - funlen
    - gocognit
    - gocritic
    - lll
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Closing what was only read, cleaning up, and writing to standard error cannot usefully fail.
      exclude-functions:
        - (*os.File).Close
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (*tracekit/netcap/capture.Reader).Close
        - (*tracekit/netcap/capture.Live).Close
        - os.RemoveAll
        - fmt.Fprintln
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|print|println|panic|os\.Exit|log\.(Fatal|Print|Panic).*)$
          msg: library code returns errors; it never prints, exits or panics
    # Only a function that is really hard to follow exceeds these two bounds.
    funlen:
      lines: -1
      statements: 60
    gocognit:
      min-complexity: 35
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${base-path}/internal/tools/lint/rules.go
          failOn: all
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Data flows one way: file → job.Table → logstat, fit, synth or replay → study → view and plots → cli.
      rules:
        foundations:
          files: ["${base-path}/job/*.go", "${base-path}/fit/*.go", "!$test"]
          deny:
            - { pkg: tracekit, desc: job and fit import nothing else of ours }
        plumbing:
          files: ["**/internal/files/**", "**/internal/render/**", "**/internal/stats/**", "!$test"]
          deny:
            - { pkg: tracekit/trace, desc: plumbing knows no analysis }
            - { pkg: tracekit/logstat, desc: plumbing knows no analysis }
            - { pkg: tracekit/fit, desc: plumbing knows no analysis }
            - { pkg: tracekit/synth, desc: plumbing knows no analysis }
            - { pkg: tracekit/replay, desc: plumbing knows no analysis }
            - { pkg: tracekit/netcap, desc: plumbing knows no analysis }
            - { pkg: tracekit/plots, desc: plumbing knows no analysis }
            - { pkg: tracekit/internal/logs, desc: plumbing knows no analysis }
            - { pkg: tracekit/internal/study, desc: plumbing knows no analysis }
            - { pkg: tracekit/internal/view, desc: plumbing knows no analysis }
        readers:
          files: ["${base-path}/swf/**", "${base-path}/trace/**", "**/internal/logs/**", "!**/internal/logs/schedule/**", "!$test"]
          deny:
            - { pkg: tracekit/logstat, desc: readers only make job tables }
            - { pkg: tracekit/fit, desc: readers only make job tables }
            - { pkg: tracekit/synth, desc: readers only make job tables }
            - { pkg: tracekit/replay, desc: readers only make job tables }
            - { pkg: tracekit/plots, desc: readers only make job tables }
            - { pkg: tracekit/internal/study, desc: readers only make job tables }
            - { pkg: tracekit/internal/view, desc: readers only make job tables }
        analyses:
          files: ["${base-path}/logstat/**", "${base-path}/replay/**", "${base-path}/synth/**", "${base-path}/netcap/**", "!$test"]
          deny:
            - { pkg: tracekit/swf, desc: analyses take tables and know no files }
            - { pkg: tracekit/trace, desc: analyses take tables and know no files }
            - { pkg: tracekit/internal/logs, desc: analyses take tables and know no files }
            - { pkg: tracekit/internal/study, desc: studies build on analyses }
        values:
          files: ["${base-path}/logstat/**", "${base-path}/replay/**", "${base-path}/synth/**", "${base-path}/netcap/**", "**/internal/study/**", "**/internal/slurm/**", "!$test"]
          deny:
            - { pkg: tracekit/plots, desc: only views draw and print }
            - { pkg: tracekit/internal/view, desc: only views draw and print }
            - { pkg: tracekit/internal/render/table, desc: only views draw and print }
        command-line:
          files: ["!**/internal/cli/**"]
          deny:
            - { pkg: github.com/urfave/cli, desc: only internal/cli knows the command line }
        commands:
          files: ["!**/internal/cli/**", "!**/internal/tools/**", "!${base-path}/main.go", "!$test"]
          deny:
            - { pkg: tracekit/internal/cli, desc: a result must be computable without the command line }
        figures:
          files: ["!${base-path}/plots/**"]
          deny:
            - { pkg: gonum.org/v1/plot, desc: only plots draws }
  exclusions:
    rules:
      - path: (_test|main)\.go$
        linters: [forbidigo]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
