#!/usr/bin/env bash
# usage: outside.sh gitea|mailpit|github-openapi
# Prints the path of that program or file, installing it first if need be.
set -euo pipefail
source "$(dirname "$0")/common.sh"

from_conda_forge() {
  local client
  for client in micromamba mamba conda; do
    if have "$client"; then
      "$client" create --yes --quiet --prefix "$DIR" --override-channels --channel conda-forge "$@"
      return
    fi
  done
  die "$1 comes from conda-forge: install micromamba, or put ${1%%=*} on PATH"
}

# program NAME VERSION
program() {
  command -v "$1" && return
  install_once "$1" from_conda_forge "$1=$2"
  echo "$DIR/bin/$1"
}

# one_npm_file PACKAGE FILE: the package unpacks to over 400 MB, so only FILE is kept.
one_npm_file() {
  mkdir -p "$DIR"
  (cd "$DIR" && npm_quietly pack "$1" >/dev/null && tar -xzf ./*.tgz "package/$2" && rm ./*.tgz)
}

case ${1:-} in
gitea) program gitea 1.25.5 ;;
mailpit) program mailpit 1.30.1 ;;
github-openapi)
  file=generated/api.github.com.json
  install_once github-openapi one_npm_file @octokit/openapi@24.0.0 $file
  echo "$DIR/package/$file"
  ;;
*) die "usage: $0 gitea|mailpit|github-openapi" ;;
esac
