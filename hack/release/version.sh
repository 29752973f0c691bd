#!/usr/bin/env bash
# Prints the version of this checkout: its tag without the v, or else one that names its commit.
set -euo pipefail
if version=$(git describe --tags --match 'v[0-9]*' --exact-match --dirty 2>/dev/null); then
  echo "${version#v}"
else
  version=$(git describe --always --exclude '*' --dirty)
  echo "0.0.0-g$version"
fi
