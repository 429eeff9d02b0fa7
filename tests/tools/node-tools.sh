#!/usr/bin/env bash
# Installs tests/package.json into the cache, and links tests/node_modules to it.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh

install_locked() {
  mkdir -p "$DIR"
  cp package.json package-lock.json "$DIR"
  npm_quietly ci --prefix "$DIR"
}

# The checksum makes a changed lock file install again.
install_once node-tools install_locked "$(cat package.json package-lock.json | cksum)"
[[ -L node_modules ]] || rm -rf node_modules
ln -sfn "$DIR/node_modules" node_modules
