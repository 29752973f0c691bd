// Package e2e tests the real image and chart on a real node. `make test-e2e` starts a sealed cluster,
// installs the quick start and runs these tests inside it.
package e2e
