#!/usr/bin/env bash
# sqlite-web 0.3 (old) and 0.6 (new), a database browser. Open / and log in with drift-pass-123.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_pypi sqlite-web==0.3.8 'Flask<2.1' 'Werkzeug<2.1' 'peewee<3.18'
else
  app from_pypi sqlite-web==0.6.8 'peewee<4'
fi

"$DIR/bin/python" -c "import sqlite3, sys; sqlite3.connect('shop.db').executescript(sys.stdin.read())" <"$(dirname "$0")/shop.sql"
export SQLITE_WEB_PASSWORD=drift-pass-123
exec "$DIR/bin/sqlite_web" --no-browser --password --host 127.0.0.1 --port "$PORT" shop.db
