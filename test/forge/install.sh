#!/bin/sh
# Installs the pinned gh and glab from conda-forge into an ignored folder. Once they are there it needs no network.
# Debian 12 has no glab, and its gh is years old.
set -eu
PINNED='gh=2.102.0 glab=1.91.0'
cache="$(cd "$(dirname "$0")/../.." && pwd)/.cache/forge"

[ "$(cat "$cache/installed" 2>/dev/null)" != "$PINNED" ] || exit 0
for installer in micromamba mamba conda; do
  command -v "$installer" >/dev/null || continue
  echo "Installing $PINNED" >&2
  rm -rf "$cache"
  "$installer" create --yes --quiet --prefix "$cache" --override-channels --channel conda-forge $PINNED >&2
  echo "$PINNED" >"$cache/installed"
  exit 0
done
echo "There is no micromamba, mamba or conda to install $PINNED, so those on PATH are tested." >&2
