#!/bin/sh
# Installs the pinned vendor CLIs into an ignored folder. Once they are there it needs no network.
set -eu
PINNED='@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0'
cache="$(cd "$(dirname "$0")/../.." && pwd)/.cache/vendors"

[ "$(cat "$cache/installed" 2>/dev/null)" != "$PINNED" ] || exit 0
echo "Installing $PINNED" >&2
rm -rf "$cache"
mkdir -p "$cache"
echo '{ "private": true }' >"$cache/package.json"
npm install --prefix "$cache" --save-exact --ignore-scripts --no-audit --no-fund $PINNED >&2
# The one install script that is needed: it puts Claude's native program in place.
env -i PATH="$PATH" HOME="$cache" node "$cache/node_modules/@anthropic-ai/claude-code/install.cjs"
echo "$PINNED" >"$cache/installed"
