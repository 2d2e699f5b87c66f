version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    forbidigo:
      forbid:
        - pattern: ^os\.(WriteFile|Create|OpenFile)$
          msg: use wholefile.Write, so that a failure leaves what was there
    revive:
      # The defaults, less redefines-builtin-id: the two sides are always called old and new.
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    presets:
      - std-error-handling
    rules:
      - linters: [forbidigo]
        path: _test\.go$|^tools/|^internal/wholefile/
      # These write only into folders that are temporary, or that are put in place once they are whole.
      - linters: [forbidigo]
        path: ^(history|casestudies/internal/(work|synthetic)|internal/proc)/|^relational/prover/lean/(library|process)\.go$

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
