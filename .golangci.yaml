version: "2"

run:
  build-tags: [e2e, soak]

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
          files: ["**/internal/{metrics,logs,daemon,gateway}/**", "!$test"]
          deny:
            - &controller {pkg: gleaner.dev/gleaner/internal/controller, desc: &downwards imports point downwards only}
        cli:
          files: ["**/internal/{cli,ui}/**", "!$test"]
          deny:
            - *controller
            - &metrics {pkg: gleaner.dev/gleaner/internal/metrics, desc: *downwards}
            - &logs {pkg: gleaner.dev/gleaner/internal/logs, desc: *downwards}
            - &daemon {pkg: gleaner.dev/gleaner/internal/daemon, desc: *downwards}
            - &gateway {pkg: gleaner.dev/gleaner/internal/gateway, desc: *downwards}
        inspection:
          files: ["**/internal/{inspect,migrate,manifest}/**", "!$test"]
          deny:
            - *controller
            - *metrics
            - *logs
            - *daemon
            - *gateway
            - &cli {pkg: gleaner.dev/gleaner/internal/cli, desc: *downwards}
            - &ui {pkg: gleaner.dev/gleaner/internal/ui, desc: *downwards}
        meaning:
          files: ["**/internal/{hierarchy,exporter,takeover,translate,workload}/**", "!$test"]
          deny:
            - *controller
            - *metrics
            - *logs
            - *daemon
            - *gateway
            - *cli
            - *ui
            - &inspect {pkg: gleaner.dev/gleaner/internal/inspect, desc: *downwards}
            - &migrate {pkg: gleaner.dev/gleaner/internal/migrate, desc: *downwards}
            - &manifest {pkg: gleaner.dev/gleaner/internal/manifest, desc: *downwards}
        foundations:
          files: ["**/internal/{plan,collectorapi,pipeline,kubemeta,queue,kube,delivery,dial,cloud,flagvalue,logging,yamlhint}/**", "!$test"]
          deny:
            - *controller
            - *metrics
            - *logs
            - *daemon
            - *gateway
            - *cli
            - *ui
            - *inspect
            - *migrate
            - *manifest
            - {pkg: gleaner.dev/gleaner/internal/hierarchy, desc: *downwards}
            - {pkg: gleaner.dev/gleaner/internal/exporter, desc: *downwards}
            - {pkg: gleaner.dev/gleaner/internal/takeover, desc: *downwards}
            - {pkg: gleaner.dev/gleaner/internal/translate, desc: *downwards}
            - {pkg: gleaner.dev/gleaner/internal/workload, desc: *downwards}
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
