#!/bin/sh
# Runs the tests of the real vendor CLIs where they can reach nothing but the mock. Arguments go to vitest.
set -eu
cd "$(dirname "$0")/../.."
sh test/vendors/install.sh

fail() {
  echo "test:vendors: $1" >&2
  exit 1
}

PATH="$PATH:/usr/sbin:/sbin"
for program in unshare mount ip bwrap socat curl; do
  command -v "$program" >/dev/null ||
    fail "$program is not on PATH. These tests need Linux, with util-linux, iproute2, bubblewrap, socat and curl."
done

# The sandboxes leave /tmp and /var/tmp writable, so the tests see their folder elsewhere, through a private mount.
scratch=$(mktemp -d /var/tmp/nightq.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
mkdir "$scratch/home"
case $PWD in /srv/*) seen=/mnt ;; *) seen=/srv ;; esac
prepare="ip link set lo up && mount --bind $scratch $seen && exec \"\$@\""

if unshare --net --mount ip link set lo up 2>/dev/null; then
  offline() { unshare --net --mount sh -c "$prepare" sh "$@"; }
else
  # Only a namespace's root can bring loopback up. A second namespace then gives the user's own id back.
  offline() {
    unshare --user --map-root-user --net --mount sh -c "$prepare" sh \
      unshare --user --map-user="$(id -u)" --map-group="$(id -g)" "$@"
  }
fi
offline true ||
  fail "cannot make a network namespace, and the CLIs are never run outside one. Run as root, or allow user namespaces (with util-linux 2.38 or later)."

offline env -i PATH="$PATH" HOME="$seen/home" TMPDIR="$seen" LANG=C.UTF-8 ${NO_COLOR:+NO_COLOR=1} \
  node node_modules/vitest/vitest.mjs run --project vendors "$@"
