#!/usr/bin/env bash
# Packs one of this machine's programs as an image, with the shared libraries that it needs.
#
#   pack.sh TAG ARCHIVE PROGRAM [FLAG of hack/image]...
set -euo pipefail
mapfile -t libraries < <(ldd "$3" 2>/dev/null | grep -o '[[:space:]]/[^ ]*' | sed 's/^./-library=/')
exec "$(dirname "$0")/../../dist/lab/image" -tag "$1" -output "$2" -entrypoint "${3##*/}" "${libraries[@]}" "${@:4}" "$3"
