name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - name: Make room for the build cache and the images
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      # The sealed cluster needs root. With no micromamba here, hack/tools.sh takes its other sources.
      - name: make test
        run: sudo env "PATH=$PATH" "GOCACHE=$(go env GOCACHE)" "GOMODCACHE=$(go env GOMODCACHE)" CI=true make test
      - name: Take back what root wrote, to cache or upload it
        if: always()
        run: sudo chown -R "$USER" . "$(go env GOCACHE)" "$(go env GOMODCACHE)"
      - name: Keep the clusters' logs
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: cluster-logs
          path: .lab/*/log/*.log
          include-hidden-files: true
          if-no-files-found: ignore
          retention-days: 7

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # No cache: a release is built from the sources alone.
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - name: Make room for five platforms' build caches
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: make release
        run: make release "VERSION=${GITHUB_REF_NAME#v}"
        env:
          REPOSITORY: ${{ vars.IMAGE_REPOSITORY || 'localhost/gleaner' }}
      - uses: actions/upload-artifact@v4
        with:
          name: gleaner-${{ github.ref_name }}
          path: dist/release/
          if-no-files-found: error
          compression-level: 0
