#!/usr/bin/env bash
# usage: debian.sh base|machine|released
# Prints the path of a folder with one of these, and makes it first if need be:
#   base      a bare Debian root, as an image begins with
#   machine   one that can boot, with what the package depends on
#   released  the package of the first release
set -euo pipefail
source "$(dirname "$0")/common.sh"
project=$(realpath "$(dirname "$0")/../..")

base() { debootstrap --variant=minbase "$1" "$DIR"; }

machine() {
  cp -a "$("$0" base)" "$DIR"
  local in_it=(systemd-nspawn --quiet --register=no --keep-unit --pipe --directory "$DIR")
  "${in_it[@]}" apt-get update
  "${in_it[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"
}

released() {
  mkdir -p "$DIR/source"
  git -C "$project" archive "$1" | tar --extract --directory "$DIR/source"
  # Under another name, so that it does not replace the program under test.
  printf '\n[[bin]]\nname = "released"\npath = "src/main.rs"\n' >>"$DIR/source/Cargo.toml"
  (cd "$DIR/source" && CARGO_TARGET_DIR=$project/target cargo build --locked --bin released)
  "$DIR/source/deploy/deb/build.sh" "$project/target/debug/released" "$DIR"
  rm -r "$DIR/source"
}

case $1 in
base) install_once debian-base base bookworm ;;
machine)
  install_once debian-machine machine systemd adduser ca-certificates chromium-headless-shell \
    fonts-liberation git procps
  ;;
released) install_once debian-released released d36a34f ;;
*) die "unknown: $1" ;;
esac
echo "$DIR"
