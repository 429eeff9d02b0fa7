#!/usr/bin/env bash
# Radicale 3.1 (old) and 3.5 (new), a calendar server. Open /.web/ and log in as admin / drift-pass-123.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then app from_pypi radicale==3.1.8 'setuptools<80'; else app from_pypi radicale==3.5.7; fi

echo 'admin:drift-pass-123' >users
for c in Work Family; do
  d=store/collection-root/admin/$(tr A-Z a-z <<<"$c")
  mkdir -p "$d"
  echo "{\"tag\":\"VCALENDAR\",\"D:displayname\":\"$c\",\"C:calendar-description\":\"$c events\",\"C:supported-calendar-component-set\":\"VEVENT\",\"ICAL:calendar-color\":\"#3366ccff\"}" >"$d/.Radicale.props"
done
cat >config <<INI
[server]
hosts = 127.0.0.1:$PORT
[auth]
type = htpasswd
htpasswd_filename = $PWD/users
htpasswd_encryption = plain
[storage]
filesystem_folder = $PWD/store
INI
exec "$DIR/bin/python" -m radicale --config "$PWD/config"
