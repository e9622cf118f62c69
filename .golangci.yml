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
      # Data flows one way: file → job.Table → fit, synth or replay → results → tables and plots.
      rules:
        foundations:
          files: ["**/job/*.go", "**/fit/*.go", "!$test"]
          deny:
            - { pkg: tracekit, desc: job and fit import nothing else of ours }
        readers:
          files: ["**/swf/*.go", "**/trace/*.go", "!$test"]
          deny:
            - { pkg: tracekit/fit, desc: readers only make job tables }
            - { pkg: tracekit/synth, desc: readers only make job tables }
            - { pkg: tracekit/replay, desc: readers only make job tables }
            - { pkg: tracekit/plots, desc: readers only make job tables }
        analyses:
          files: ["**/replay/*.go", "**/synth/*.go", "**/netcap/*.go", "**/netcap/**/*.go", "!$test"]
          deny:
            - { pkg: tracekit/swf, desc: analyses take tables and know no files }
            - { pkg: tracekit/trace, desc: analyses take tables and know no files }
            - { pkg: tracekit/plots, desc: analyses return values and draw nothing }
            - { pkg: tracekit/internal/table, desc: analyses return values and print nothing }
        command-line:
          files: ["!**/internal/cli/*.go"]
          deny:
            - { pkg: github.com/urfave/cli, desc: only internal/cli knows the command line }
        figures:
          files: ["!**/plots/**"]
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
