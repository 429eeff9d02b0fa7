#!/usr/bin/env bash
# usage: build.sh PROGRAM FOLDER
# Packs a built skillwatch with its unit into FOLDER, and prints the package's path.
set -euo pipefail
program=$1
deploy=$(dirname "$0")/..
version=$("$program" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
libc=$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)
package=$2/skillwatch_${version}_$architecture.deb

umask 022
root=$(mktemp -d)
trap 'rm -r "$root"' EXIT
chmod 755 "$root"
install -Ds "$program" "$root/usr/bin/skillwatch"
install -Dm644 -t "$root/lib/systemd/system" "$deploy/systemd/skillwatch.service"
install -Dm644 -t "$root/etc/skillwatch" "$deploy/systemd/skillwatch.yaml"
install -dm700 "$root"/etc/skillwatch/{tokens,secrets}
install -Dm644 -t "$root/usr/share/doc/skillwatch" "$deploy"/../{LICENSE-*,docs/*.md}
install -D -t "$root/DEBIAN" "$deploy"/deb/{postinst,prerm,postrm}
# In `control`, the version after chromium rules out Ubuntu's stub for a snap, which a service cannot
# start. An older systemd cannot load a folder of credentials.
sed "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@LIBC@/$libc/" \
  "$deploy/deb/control" >"$root/DEBIAN/control"
echo /etc/skillwatch/skillwatch.yaml >"$root/DEBIAN/conffiles"
dpkg-deb --root-owner-group -Zxz -z1 --build "$root" "$package" >&2
echo "$package"
