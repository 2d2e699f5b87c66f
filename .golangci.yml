version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      # Imports run one way. Each rule lists the folders of this module that a folder may import.
      rules:
        casestudies:
          files: ["${base-path}/casestudies/**", "!$test"]
          list-mode: lax
          deny: [{pkg: asbefore, desc: see the layout in CONTRIBUTING.md}]
          allow: [asbefore/casestudies, asbefore/relational/prover, asbefore/internal, asbefore/tools/devserver]
        reports:
          files: ["${base-path}/reports/**", "!$test"]
          list-mode: lax
          deny: [{pkg: asbefore, desc: see the layout in CONTRIBUTING.md}]
          allow: [asbefore/reports, asbefore/internal/result]
        relational:
          files: ["${base-path}/relational/**", "!$test"]
          list-mode: lax
          deny: [{pkg: asbefore, desc: see the layout in CONTRIBUTING.md}]
          allow: [asbefore/relational, asbefore/encode, asbefore/history, asbefore/internal]
        witness:
          files: ["${base-path}/witness/**", "!$test"]
          list-mode: lax
          deny: [{pkg: asbefore, desc: see the layout in CONTRIBUTING.md}]
          allow: [asbefore/witness, asbefore/encode, asbefore/history, asbefore/internal]
        encode:
          files: ["${base-path}/encode/**", "!$test"]
          list-mode: lax
          deny: [{pkg: asbefore, desc: see the layout in CONTRIBUTING.md}]
          allow: [asbefore/encode, asbefore/history, asbefore/internal]
        history:
          files: ["${base-path}/history/**", "!$test"]
          list-mode: lax
          deny: [{pkg: asbefore, desc: see the layout in CONTRIBUTING.md}]
          allow: [asbefore/history, asbefore/internal]
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          deny: [{pkg: asbefore, desc: see the layout in CONTRIBUTING.md}]
          allow: [asbefore/internal]
        certain:
          files:
            - "${base-path}/encode/**"
            - "${base-path}/internal/analysis/**"
            - "!${base-path}/internal/analysis/likely/**"
          deny: [{pkg: asbefore/internal/analysis/likely, desc: no proof may rest on a guess}]
    lll:
      line-length: 120
      tab-width: 4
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
