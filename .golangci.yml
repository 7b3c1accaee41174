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
      # All that each folder under internal/ may import. A name stands for the packages below it too, unless it ends in $.
      # Imports go downward only; docs/architecture.md has the layers.
      rules:
        # The vocabulary.
        limits:
          list-mode: strict
          files: ["**/internal/limits/**", "!$test"]
          allow: [$gostd]
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        protocol:
          list-mode: strict
          files: ["**/internal/protocol/**", "!$test"]
          allow: [$gostd]
        progress:
          list-mode: strict
          files: ["**/internal/progress/**", "!$test"]
          allow: [$gostd]
        spelling:
          list-mode: strict
          files: ["**/internal/spelling/**", "!$test"]
          allow: [$gostd, github.com/agnivade/levenshtein]
        platform:
          list-mode: strict
          files: ["**/internal/platform/**", "!$test"]
          allow: [$gostd, golang.org/x/text]
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        marker:
          list-mode: strict
          files: ["**/internal/marker/**", "!$test"]
          allow: [$gostd]
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        transcript:
          list-mode: strict
          files: ["**/internal/transcript/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/limits
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        jsonspan:
          list-mode: strict
          files: ["**/internal/jsonspan/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/go-json-experiment/json
            - golang.org/x/sys/cpu
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        content:
          list-mode: strict
          files: ["**/internal/content/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/client/wording
            - github.com/gobstopper/gobstopper/internal/jsonspan
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/marker
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/zeebo/xxh3
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        # The parts.
        format:
          list-mode: strict
          files: ["**/internal/format/**", "!**/formattest/*", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/client/wording
            - github.com/gobstopper/gobstopper/internal/content
            - github.com/gobstopper/gobstopper/internal/format
            - github.com/gobstopper/gobstopper/internal/jsonspan
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/go-json-experiment/json
            - github.com/google/uuid
          deny: [{pkg: os, desc: it opens no file}]
        plan:
          list-mode: strict
          files: ["**/internal/plan/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/jsonspan
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/marker
            - github.com/gobstopper/gobstopper/internal/plan
            - github.com/gobstopper/gobstopper/internal/transcript
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        admit:
          list-mode: strict
          files: ["**/internal/admit/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/admit
            - github.com/gobstopper/gobstopper/internal/jsonspan
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/marker
            - github.com/gobstopper/gobstopper/internal/platform
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/bmatcuk/doublestar/v4
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        splice:
          list-mode: strict
          files: ["**/internal/splice/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/admit$
            - github.com/gobstopper/gobstopper/internal/transcript
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        fileio:
          list-mode: strict
          files: ["**/internal/fileio/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/platform
            - github.com/gobstopper/gobstopper/internal/process
            - github.com/gobstopper/gobstopper/internal/protocol
            - golang.org/x/sys
            - golang.org/x/text
          deny: [{pkg: net, desc: it opens no socket}]
        tomledit:
          list-mode: strict
          files: ["**/internal/tomledit/**", "!$test"]
          allow:
            - $gostd
            - github.com/pelletier/go-toml/v2
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        process:
          list-mode: strict
          files: ["**/internal/process/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/platform
            - golang.org/x/sys
        archive:
          list-mode: strict
          files: ["**/internal/archive/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/archive/dbfile
            - github.com/gobstopper/gobstopper/internal/content
            - github.com/gobstopper/gobstopper/internal/fileio
            - github.com/gobstopper/gobstopper/internal/jsonspan
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/marker
            - github.com/gobstopper/gobstopper/internal/platform
            - github.com/gobstopper/gobstopper/internal/progress
            - github.com/gobstopper/gobstopper/internal/protocol
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/go-json-experiment/json
            - github.com/klauspost/compress
            - github.com/zeebo/blake3
            - golang.org/x/sync
            - modernc.org/sqlite
          deny: [{pkg: net/http, desc: it has no HTTP}]
        config:
          list-mode: strict
          files: ["**/internal/config/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/admit/protect
            - github.com/gobstopper/gobstopper/internal/engine/judge
            - github.com/gobstopper/gobstopper/internal/fileio
            - github.com/gobstopper/gobstopper/internal/jsonspan
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/plan
            - github.com/gobstopper/gobstopper/internal/spelling
            - github.com/gobstopper/gobstopper/internal/tomledit
            - github.com/pelletier/go-toml/v2
        sample:
          list-mode: strict
          files: ["**/internal/sample/**", "!$test"]
          allow: [$gostd]
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        # The pipeline. Only the judge reaches outside the process.
        engine:
          list-mode: strict
          files: ["**/internal/engine/**", "!**/engine/judge/*", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/admit
            - github.com/gobstopper/gobstopper/internal/client/wording
            - github.com/gobstopper/gobstopper/internal/content
            - github.com/gobstopper/gobstopper/internal/engine
            - github.com/gobstopper/gobstopper/internal/jsonspan
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/marker
            - github.com/gobstopper/gobstopper/internal/plan$
            - github.com/gobstopper/gobstopper/internal/splice
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/zeebo/xxh3
            - golang.org/x/sys/cpu
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        # The uses.
        savings:
          list-mode: strict
          files: ["**/internal/savings/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/archive$
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/plan
            - github.com/gobstopper/gobstopper/internal/transcript
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        live:
          list-mode: strict
          files: ["**/internal/live/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/admit
            - github.com/gobstopper/gobstopper/internal/archive
            - github.com/gobstopper/gobstopper/internal/client/wording
            - github.com/gobstopper/gobstopper/internal/content
            - github.com/gobstopper/gobstopper/internal/engine
            - github.com/gobstopper/gobstopper/internal/format/thinking
            - github.com/gobstopper/gobstopper/internal/jsonspan
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/live
            - github.com/gobstopper/gobstopper/internal/marker
            - github.com/gobstopper/gobstopper/internal/plan
            - github.com/gobstopper/gobstopper/internal/protocol
            - github.com/gobstopper/gobstopper/internal/savings
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/zeebo/xxh3
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        proxy:
          list-mode: strict
          files: ["**/internal/proxy/**", "!**/proxy/detached/*", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/config
            - github.com/gobstopper/gobstopper/internal/engine$
            - github.com/gobstopper/gobstopper/internal/format$
            - github.com/gobstopper/gobstopper/internal/format/sse
            - github.com/gobstopper/gobstopper/internal/format/wire
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/live$
            - github.com/gobstopper/gobstopper/internal/plan$
            - github.com/gobstopper/gobstopper/internal/plan/prices
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/andybalholm/brotli
            - github.com/klauspost/compress
            - golang.org/x/sync
        session:
          list-mode: strict
          files: ["**/internal/session/**", "!**/session/devinstore/*", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/admit$
            - github.com/gobstopper/gobstopper/internal/admit/callinput
            - github.com/gobstopper/gobstopper/internal/archive
            - github.com/gobstopper/gobstopper/internal/client/wording
            - github.com/gobstopper/gobstopper/internal/content
            - github.com/gobstopper/gobstopper/internal/engine
            - github.com/gobstopper/gobstopper/internal/fileio
            - github.com/gobstopper/gobstopper/internal/format
            - github.com/gobstopper/gobstopper/internal/jsonspan
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/live$
            - github.com/gobstopper/gobstopper/internal/marker
            - github.com/gobstopper/gobstopper/internal/plan$
            - github.com/gobstopper/gobstopper/internal/platform
            - github.com/gobstopper/gobstopper/internal/process
            - github.com/gobstopper/gobstopper/internal/progress
            - github.com/gobstopper/gobstopper/internal/protocol
            - github.com/gobstopper/gobstopper/internal/session
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/google/uuid
            - github.com/zeebo/xxh3
            - github.com/klauspost/compress
            - github.com/pelletier/go-toml/v2
            - golang.org/x/sync
            - golang.org/x/sys/unix
            - golang.org/x/text
        client:
          list-mode: strict
          files: ["**/internal/client/**", "!**/client/wording/*", "!**/client/compaction/*", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/client/plugin
            - github.com/gobstopper/gobstopper/internal/engine/judge
            - github.com/gobstopper/gobstopper/internal/fileio
            - github.com/gobstopper/gobstopper/internal/marker
            - github.com/gobstopper/gobstopper/internal/platform
            - github.com/gobstopper/gobstopper/internal/process
            - github.com/gobstopper/gobstopper/internal/protocol
            - github.com/gobstopper/gobstopper/internal/proxy
            - github.com/gobstopper/gobstopper/internal/tomledit
            - github.com/pelletier/go-toml/v2
            - golang.org/x/sys
        doctor:
          list-mode: strict
          files: ["**/internal/doctor/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/archive
            - github.com/gobstopper/gobstopper/internal/client$
            - github.com/gobstopper/gobstopper/internal/fileio
            - github.com/gobstopper/gobstopper/internal/live$
            - github.com/gobstopper/gobstopper/internal/marker
            - github.com/gobstopper/gobstopper/internal/standin
        mcp:
          list-mode: strict
          files: ["**/internal/mcp/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/archive
            - github.com/gobstopper/gobstopper/internal/config
            - github.com/gobstopper/gobstopper/internal/content
            - github.com/gobstopper/gobstopper/internal/marker
            - github.com/gobstopper/gobstopper/internal/plan$
            - github.com/gobstopper/gobstopper/internal/session
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/modelcontextprotocol/go-sdk
        ui:
          list-mode: strict
          files: ["**/internal/ui/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/admit/callinput
            - github.com/gobstopper/gobstopper/internal/config
            - github.com/gobstopper/gobstopper/internal/content
            - github.com/gobstopper/gobstopper/internal/engine$
            - github.com/gobstopper/gobstopper/internal/limits
            - github.com/gobstopper/gobstopper/internal/live/replay
            - github.com/gobstopper/gobstopper/internal/plan
            - github.com/gobstopper/gobstopper/internal/platform
            - github.com/gobstopper/gobstopper/internal/savings
            - github.com/gobstopper/gobstopper/internal/session$
            - github.com/gobstopper/gobstopper/internal/transcript
            - github.com/gobstopper/gobstopper/internal/ui
            - charm.land/lipgloss/v2
            - github.com/charmbracelet/x/ansi
            - github.com/dustin/go-humanize
        standin:
          list-mode: strict
          files: ["**/internal/standin/**", "!$test"]
          allow:
            - $gostd
            - github.com/klauspost/compress
        test:
          list-mode: strict
          files: ["**/internal/test/**", "!$test"]
          allow: [$gostd]
        # Packages that differ from the rest of their folder.
        client-wording:
          list-mode: strict
          files: ["**/internal/client/wording/**", "!$test"]
          allow: [$gostd]
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        client-compaction:
          list-mode: strict
          files: ["**/internal/client/compaction/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/client/wording
            - github.com/gobstopper/gobstopper/internal/engine
            - github.com/gobstopper/gobstopper/internal/format/anthropic
            - github.com/gobstopper/gobstopper/internal/live$
            - github.com/gobstopper/gobstopper/internal/plan$
            - github.com/gobstopper/gobstopper/internal/transcript
          deny: [{pkg: os, desc: it opens no file}, {pkg: net, desc: it opens no socket}]
        proxy-detached:
          list-mode: strict
          files: ["**/internal/proxy/detached/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/process
            - github.com/gobstopper/gobstopper/internal/protocol
            - github.com/gobstopper/gobstopper/internal/proxy$
        engine-judge:
          list-mode: strict
          files: ["**/internal/engine/judge/**", "!$test"]
          allow: [$gostd]
        session-devinstore:
          list-mode: strict
          files: ["**/internal/session/devinstore/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/format/devin
            - github.com/gobstopper/gobstopper/internal/transcript
            - modernc.org/sqlite
        format-formattest:
          list-mode: strict
          files: ["**/internal/format/formattest/**", "!$test"]
          allow:
            - $gostd
            - github.com/gobstopper/gobstopper/internal/engine$
            - github.com/gobstopper/gobstopper/internal/format
            - github.com/gobstopper/gobstopper/internal/sample
            - github.com/gobstopper/gobstopper/internal/session/devinstore
            - github.com/gobstopper/gobstopper/internal/transcript
        library:
          files: ["**/internal/session/*.go", "!$test"]
          deny:
            - {pkg: github.com/gobstopper/gobstopper/internal/archive, desc: the root package imports this one and links no SQLite}
            - {pkg: github.com/gobstopper/gobstopper/internal/live, desc: it links the archive}
            - {pkg: github.com/gobstopper/gobstopper/internal/session/, desc: its subpackages are above it}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
