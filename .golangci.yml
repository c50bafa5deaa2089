version: "2"

run:
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofumpt]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - forbidigo
    - gocritic
    - misspell # with no locale, British spelling passes
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars

  exclusions:
    presets: [comments, std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^aggregates/
      - linters: [forbidigo]
        path: _test\.go$

  settings:
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback # deferred, and an error after a commit
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true

    # What the standard packages that aggregates may import still offer of clocks and I/O.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTicker|NewTimer|Local|LoadLocation)$
          pkg: ^time$
          msg: aggregates are pure, so time arrives as an input
        - pattern: ^fmt\.(Print|Scan)
          msg: aggregates do no I/O
        - pattern: ^print(ln)?$
          msg: aggregates do no I/O

    # Imports run one way: cmd → internal/app → api → services → projections → aggregates, with
    # eventstore beneath. Tests may import what they need. A name is a prefix unless it ends in $.
    depguard:
      rules:
        app:
          files: ["${base-path}/**", "!$test", "!${base-path}/cmd/**", "!${base-path}/internal/**"]
          deny:
            - { pkg: example.com/till/internal/app, desc: the wiring is above everything but cmd }
        test-support:
          files: ["!$test", "!${base-path}/**test/*.go"]
          deny:
            - { pkg: example.com/till/internal/pgtest, desc: it is for tests }
        cmd:
          files: ["!$test", "!${base-path}/cmd/**"]
          deny:
            - { pkg: example.com/till/cmd, desc: nothing imports the command line }
        below-api:
          files: ["${base-path}/services/**", "${base-path}/projections/**", "!$test"]
          deny:
            - { pkg: example.com/till/api, desc: "api calls services, never the reverse" }
        services:
          files: ["${base-path}/services/*/**", "!$test"]
          deny:
            - { pkg: example.com/till/services/, desc: only events pass between services }
        projections:
          files: ["${base-path}/projections/**", "!$test"]
          deny:
            - { pkg: example.com/till/services, desc: "services use projections, never the reverse" }
        eventstore:
          files: ["${base-path}/eventstore/**", "${base-path}/migrations/**", "${base-path}/internal/database/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/till/eventstore
            - example.com/till/internal/database
            - example.com/till/internal/pgtest # where the test-support rule permits
            - example.com/till/migrations
          deny:
            - { pkg: example.com/till/, desc: the store knows no business }
        outside-services:
          files: ["${base-path}/examples/shipping/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/rabbitmq/amqp091-go]
        events:
          files: ["${base-path}/aggregates/events/**", "${base-path}/aggregates/value/**", "!$test"]
          list-mode: lax
          allow: [example.com/till/aggregates/value]
          deny:
            - { pkg: example.com/till/, desc: events depend on values alone }
        pure-aggregates:
          files: ["${base-path}/aggregates/**", "!$test", "!${base-path}/**test/*.go"]
          list-mode: strict
          allow:
            - example.com/till/aggregates/
            - github.com/shopspring/decimal
            - bytes
            - cmp
            - crypto/sha256
            - encoding
            - errors
            - fmt
            - iter
            - maps
            - math$
            - math/big
            - math/bits
            - reflect
            - regexp
            - slices
            - sort
            - strconv
            - strings
            - time$
            - unicode
