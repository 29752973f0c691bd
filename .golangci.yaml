version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - misspell
    - nolintlint
    - nosprintfhostport
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign

  settings:
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point downwards only. docs/architecture.md draws the layers.
    depguard:
      rules:
        everywhere:
          files: [$all]
          list-mode: lax
          allow:
            - github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring
          deny:
            - pkg: github.com/prometheus-operator/prometheus-operator
              desc: only its pkg/apis/monitoring module is a dependency
        controllers:
          files: ["**/internal/controller/**", "!$test"]
          deny:
            - pkg: gleaner.dev/gleaner/internal/controller
              desc: controllers never import each other; move what they share to a lower layer
        programs:
          files:
            - "**/internal/{metrics,logs,daemon,gateway,cli,ui}/**"
            - "!$test"
          deny:
            - &controller
              pkg: gleaner.dev/gleaner/internal/controller
              desc: imports point downwards only
        meaning:
          files: ["**/internal/{hierarchy,exporter,takeover,translate,workload}/**", "!$test"]
          deny:
            - *controller
            - &metrics {pkg: gleaner.dev/gleaner/internal/metrics, desc: imports point downwards only}
            - &logs {pkg: gleaner.dev/gleaner/internal/logs, desc: imports point downwards only}
            - &daemon {pkg: gleaner.dev/gleaner/internal/daemon, desc: imports point downwards only}
            - &gateway {pkg: gleaner.dev/gleaner/internal/gateway, desc: imports point downwards only}
            - &cli {pkg: gleaner.dev/gleaner/internal/cli, desc: imports point downwards only}
            - &ui {pkg: gleaner.dev/gleaner/internal/ui, desc: imports point downwards only}
        foundations:
          files: ["**/internal/{plan,pipeline,kubemeta,queue,kube,delivery,dial,cloud}/**", "!$test"]
          deny:
            - *controller
            - *metrics
            - *logs
            - *daemon
            - *gateway
            - *cli
            - *ui
            - {pkg: gleaner.dev/gleaner/internal/hierarchy, desc: imports point downwards only}
            - {pkg: gleaner.dev/gleaner/internal/exporter, desc: imports point downwards only}
            - {pkg: gleaner.dev/gleaner/internal/translate, desc: imports point downwards only}
            - {pkg: gleaner.dev/gleaner/internal/workload, desc: imports point downwards only}
        api:
          files: ["**/api/**", "!**/internal/**", "!$test"]
          deny:
            - pkg: gleaner.dev/gleaner/internal
              desc: the API types are the lowest layer
            - pkg: github.com/prometheus/
              desc: every client of the API types would inherit Prometheus's libraries

  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [gleaner.dev/gleaner]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
