#!/bin/sh
# Runs the tests of the real gh and glab where they can reach nothing but the mock. Arguments go to vitest.
set -eu
cd "$(dirname "$0")/../.."
sh test/forge/install.sh

fail() {
  echo "test:forge: $1" >&2
  exit 1
}

PATH="$PWD/.cache/forge/bin:$PATH:/usr/sbin:/sbin"
for program in gh glab; do
  command -v "$program" >/dev/null ||
    fail "$program is not on PATH. Install it, or install micromamba, with which this script gets it from conda-forge."
done
for program in unshare ip openssl; do
  command -v "$program" >/dev/null ||
    fail "$program is not on PATH. These tests need Linux, with util-linux, iproute2 and openssl."
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
mkdir "$scratch/home"

if unshare --net ip link set lo up 2>/dev/null; then
  offline() { unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"; }
else
  # Only a namespace's root can bring loopback up, and open its port 443 to the mock: neither CLI takes a port with a
  # host's name. A second namespace then gives the user's own id back.
  offline() {
    unshare --user --map-root-user --net \
      sh -c 'ip link set lo up && echo 443 >/proc/sys/net/ipv4/ip_unprivileged_port_start && exec "$@"' sh \
      unshare --user --map-user="$(id -u)" --map-group="$(id -g)" "$@"
  }
fi
offline true ||
  fail "cannot make a network namespace, and the CLIs are never run outside one. Run as root, or allow user namespaces (with util-linux 2.38 or later)."

offline env -i PATH="$PATH" HOME="$scratch/home" TMPDIR="$scratch" LANG=C.UTF-8 ${NO_COLOR:+NO_COLOR=1} \
  node node_modules/vitest/vitest.mjs run --project forge "$@"
