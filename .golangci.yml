version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - rowserrcheck
    - unconvert
    - unparam
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
    errcheck:
      # A report that can't be printed has nowhere else to go, and a failed close of what was only read loses nothing.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.Closer).Close
        - (io.ReadCloser).Close
    depguard:
      # Imports go downward only. docs/architecture.md has the layers.
      rules:
        vocabulary:
          list-mode: lax
          files: ["**/internal/limits/*", "**/internal/transcript/*", "**/internal/jsonspan/*", "**/internal/content/*", "**/internal/marker/*", "!$test"]
          allow:
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/gobstopper/gobstopper/internal/jsonspan
            - github.com/gobstopper/gobstopper/internal/marker
          deny:
            - {pkg: github.com/gobstopper/gobstopper, desc: layer 0 imports only layer 0}
        pure:
          files: ["**/internal/plan/*", "**/internal/admit/*", "**/internal/splice/*", "!$test"]
          deny:
            - {pkg: os, desc: the planner and the gate are pure}
            - {pkg: net, desc: the planner and the gate are pure}
            - {pkg: github.com/gobstopper/gobstopper/internal/format, desc: the planner and the gate know no format}
        parts:
          files: ["**/internal/format/**", "**/internal/plan/*", "**/internal/admit/*", "**/internal/splice/*", "**/internal/archive/**", "**/internal/config/*", "**/internal/engine/judge/*", "!$test", "!**/internal/format/formattest/*"]
          deny:
            - {pkg: github.com/gobstopper/gobstopper/internal/engine, desc: the engine is above this layer}
            - {pkg: github.com/gobstopper/gobstopper/internal/session, desc: the ends are above this layer}
            - {pkg: github.com/gobstopper/gobstopper/internal/proxy, desc: the ends are above this layer}
        engine:
          files: ["**/internal/engine/*", "!$test"]
          deny:
            - {pkg: os, desc: the road has no files in its middle}
            - {pkg: github.com/gobstopper/gobstopper/internal/archive, desc: the engine stores through an interface}
            - {pkg: github.com/gobstopper/gobstopper/internal/session, desc: the ends are above the engine}
            - {pkg: github.com/gobstopper/gobstopper/internal/proxy, desc: the ends are above the engine}
        library:
          files: ["**/internal/session/*", "**/internal/format/**", "!$test", "!**/internal/format/formattest/*"]
          deny:
            - {pkg: modernc.org/sqlite, desc: the library links no SQLite}
            - {pkg: github.com/gobstopper/gobstopper/internal/session/devinstore, desc: the command plugs it in}
        commands:
          files: ["**/internal/**", "!$test"]
          deny:
            - {pkg: github.com/spf13/cobra, desc: flags belong to cmd/gobstopper}
            - {pkg: github.com/gobstopper/gobstopper$, desc: the library is above the internal packages}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
