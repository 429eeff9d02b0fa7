#!/usr/bin/env bash
# usage: release.sh TAG FOLDER
# Builds what a release publishes into FOLDER: the binary, the package and their checksums.
set -euo pipefail
tag=$1
mkdir -p "$2"
folder=$(realpath "$2")
cd "$(dirname "$0")/.."

version=$(cargo pkgid | sed 's/.*[#@]//')
if [[ $tag != "v$version" ]]; then
  echo "the tag is $tag, and Cargo.toml says $version" >&2
  exit 1
fi
cargo build --release --locked
deploy/deb/build.sh target/release/skillwatch "$folder"
tar --create --gzip --owner=0 --group=0 --file "$folder/skillwatch-$version-linux-$(uname -m).tar.gz" \
  LICENSE-* --directory target/release skillwatch
cd "$folder"
sha256sum -- *.deb *.tar.gz >SHA256SUMS
