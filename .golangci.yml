version: "2"
run:
  tests: true
  timeout: 8m
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert]
  settings:
    errcheck:
      # A tool cannot report that its own output streams are closed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    misspell:
      # The original's diagnostics, which the snapshots compare.
      ignore-rules: [adress, delcared]
    nolintlint:
      require-explanation: true
      require-specific: true
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
