VERSION ?= dev
REPOSITORY ?= localhost/gleaner
IMAGE ?= $(REPOSITORY):$(VERSION)
SAMPLE_IMAGE ?= localhost/sample-app:dev
ARCH ?= $(shell go env GOHOSTARCH)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DURATION ?= 20m

export CGO_ENABLED := 0
BIN := $(CURDIR)/.tools/bin
STAMP = -s -w -X gleaner.dev/gleaner/internal/version.Version=$(VERSION) -X gleaner.dev/gleaner/internal/workload.DefaultImage=$(IMAGE)
BUILD = go build -ldflags '$(STAMP)'
PACK := go run ./hack/image -arch $(ARCH)
CLUSTER := hack/lab/cluster.sh

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: help build image release push-release generate tools lab demo demo-stop clean \
	test lint vet check-generated test-short test-race test-e2e soak bench bench-go bench-collector bench-logs bench-operator bench-discovery \
	bench-traits bench-nodes bench-gateway bench-cli bench-e2e

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  make %-16s %s\n", $$1, $$2}' Makefile

demo: ## Run the quick start in a sealed cluster and query its stores
	@$(CLUSTER) check || { echo "docs/install.md has the few steps for kind or an existing cluster."; exit 1; }
	@$(MAKE) lab
	@hack/lab/demo.sh

demo-stop: ## Stop the demo's cluster
	$(CLUSTER) down demo

build: ## Build the programs into bin/
	$(BUILD) -o bin/ ./cmd/...

image: ## Build dist/gleaner.tar and the examples' dist/sample-app.tar; PUSH=1 sends it to REPOSITORY
	@echo "==> Building the images; the first build takes several minutes"
	GOOS=linux GOARCH=$(ARCH) $(BUILD) -o dist/$(ARCH)/ ./cmd/... ./examples/sample-app
	$(PACK) -tag $(IMAGE) -version $(VERSION) -output dist/gleaner.tar -entrypoint gleaner-operator $(patsubst cmd/%,dist/$(ARCH)/%,$(wildcard cmd/*))
	$(PACK) -tag $(SAMPLE_IMAGE) -output dist/sample-app.tar -entrypoint sample-app dist/$(ARCH)/sample-app
ifeq ($(PUSH),1)
	go run ./hack/image/push dist/gleaner.tar
	$(if $(filter localhost/%,$(SAMPLE_IMAGE)),,go run ./hack/image/push dist/sample-app.tar)
endif

ifeq ($(VERSION),dev)
release: override VERSION = $(shell hack/release/version.sh)
endif
release: override IMAGE = $(REPOSITORY):$(VERSION)
release: ## Build the images, CLIs, chart and install.yaml of VERSION into dist/release
	@hack/tools.sh release
	go run ./hack/release -version '$(VERSION)' -repository '$(REPOSITORY)' -platforms '$(PLATFORMS)' -ldflags '$(STAMP)'

push-release: ## Push the images in dist/release to REPOSITORY, and the chart beside them
	@hack/tools.sh release
	go run ./hack/image/push -repository '$(REPOSITORY)' dist/release/gleaner-image-*.tar
	"$(BIN)/helm" push dist/release/gleaner-*.tgz 'oci://$(dir $(REPOSITORY))charts' $(HELM_FLAGS)

generate: ## Regenerate the deep-copy code, the CRDs and the generated pages of docs/reference
	hack/generate.sh
	@$(MAKE) build
	hack/reference/flags.sh bin docs/reference
	go test ./internal/exporter -run TestDocs -update

tools: ## Fetch what tests and the demo run into .tools/bin
	@hack/tools.sh lint test $(if $(filter Linux,$(shell uname -s)),cluster)

lab: ## Prepare the programs and images of the sealed cluster
	@hack/tools.sh cluster
	@$(MAKE) image
	hack/lab/images.sh

test: lint vet check-generated test-race test-e2e ## Run every check and all three test tiers

lint: ## Lint the Go code and the chart
	@hack/tools.sh lint
	"$(BIN)/golangci-lint" run --allow-serial-runners ./...
	"$(BIN)/helm" lint --quiet --strict deploy/chart

vet: ## Run go vet
	go vet -tags e2e,soak ./...

check-generated: ## Check that generated files are current
	hack/check-generated.sh

test-short: ## Run the unit tier alone
	@hack/tools.sh test
	go test -short ./...

test-race: ## Run the unit and controller tiers under the race detector
	@hack/tools.sh test
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -vet=off -p 3 -timeout 20m ./...

test-e2e: ## Run the end-to-end tier; RUN=regexp picks tests
	@if $(CLUSTER) check; then $(MAKE) lab && hack/tools.sh browser && hack/lab/e2e.sh $(if $(RUN),-test.run '$(RUN)'); \
	else echo "The end-to-end tier did NOT run."; [ "$$CI" != true ]; fi

soak: ## Run everything under churn and the race detector for DURATION, while killing parts
	@$(CLUSTER) check
	@$(MAKE) lab
	hack/lab/soak.sh $(DURATION)

bench: bench-go bench-collector bench-logs bench-operator bench-discovery bench-traits bench-nodes bench-gateway bench-cli bench-e2e ## Run every benchmark

bench-go: ## Run the packages' own benchmarks
	@hack/tools.sh test
	go test -p 1 -run '^$$' -bench . -benchmem -timeout 60m ./...

bench-collector: ## Measure gleaner-metrics beside its peers; ROWS=a,b and CONTENDERS=a,b pick some
	@echo "==> Building the contenders; the first build takes several minutes"
	go build -C tools/peers -o "$(CURDIR)/.tools/peers/" tool
	$(BUILD) -o .tools/peers/ ./cmd/gleaner-metrics
	go run ./test/peers -bin .tools/peers -rows '$(ROWS)' -contenders '$(CONTENDERS)'

bench-logs: ## Measure gleaner-logs beside vlagent; ROWS=a,b and CONTENDERS=a,b pick some
	@hack/tools.sh test
	go build -C tools/logpeers -o "$(CURDIR)/.tools/peers/" github.com/VictoriaMetrics/VictoriaLogs/app/vlagent
	$(BUILD) -o .tools/peers/ ./cmd/gleaner-logs
	go run ./test/logpeers -bin .tools/peers -rows '$(ROWS)' -contenders '$(CONTENDERS)'

bench-operator: ## Measure gleaner-operator; PEER_OPERATOR=file and PEER_CRDS=folder add prometheus-operator
	@hack/tools.sh test
	$(BUILD) -o .tools/peers/ ./cmd/gleaner-operator
	go run ./test/scale -peer '$(PEER_OPERATOR)' -peer-crds '$(PEER_CRDS)' -contenders '$(CONTENDERS)' $(FLAGS) operator

bench-discovery: ## Measure the discovery of 20,000 endpoints, beside Prometheus's agent
	@hack/tools.sh test
	go build -C tools/peers -o "$(CURDIR)/.tools/peers/" github.com/prometheus/prometheus/cmd/prometheus
	$(BUILD) -o .tools/peers/ ./cmd/gleaner-operator ./cmd/gleaner-metrics
	go run ./test/scale -contenders '$(CONTENDERS)' $(FLAGS) discovery

bench-traits: ## Time 1,000 MetricsTraits, beside the API server's own time for their writes
bench-nodes: ## Count the cloud calls and writes that label 5,000 Nodes
bench-gateway: ## Measure gleaner-gateway beside kubectl proxy
bench-traits bench-nodes bench-gateway:
	@hack/tools.sh test
	$(BUILD) -o .tools/peers/ ./cmd/gleaner-operator ./cmd/gleaner-gateway
	go run ./test/scale $(FLAGS) $(@:bench-%=%)

bench-cli: ## Time gleaner's commands and page with 5,000 monitors and 20,000 targets
	@hack/tools.sh test browser
	$(BUILD) -o .tools/peers/ ./cmd/gleaner ./cmd/gleaner-operator ./cmd/gleaner-metrics ./cmd/gleaner-logs
	go run ./test/scale -trials 3 $(FLAGS) cli

bench-e2e: ## Time a new ServiceMonitor's first sample, in a sealed cluster
	@$(CLUSTER) check
	@$(MAKE) lab
	hack/lab/e2e.sh -test.run '^$$' -test.bench . -test.benchtime 1x

clean: ## Remove what was built
	rm -rf bin dist
