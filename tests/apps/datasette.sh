#!/usr/bin/env bash
# Datasette 0.40 (old) and 0.65 (new), a data browser. Open /. There is no login.
set -euo pipefail
source "$(dirname "$0")/common.sh"

# The old version pins libraries that Python 3.11 cannot run.
with_newer_libraries() {
  from_pypi "$@"
  "$DIR/bin/pip" install --quiet --disable-pip-version-check --no-warn-conflicts aiofiles==23.2.1 janus==1.0.0 uvicorn==0.16.0
}

if [[ $VERSION == old ]]; then
  app with_newer_libraries datasette==0.40 PyYAML==5.3.1 'markupsafe<2.1' 'setuptools<80'
else
  app from_pypi datasette==0.65.1 'setuptools<80'
fi

"$DIR/bin/python" -c "import sqlite3, sys; sqlite3.connect('shop.db').executescript(sys.stdin.read())" <"$(dirname "$0")/shop.sql"
exec "$DIR/bin/datasette" serve shop.db --host 127.0.0.1 --port "$PORT"
