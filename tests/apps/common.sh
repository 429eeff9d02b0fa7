# Sourced by each app's script, whose arguments are: old|new [PORT]
# The script installs that version. Given a port, it then seeds fresh data in the current folder,
# which must be empty, and serves on 127.0.0.1.
source "$(dirname "${BASH_SOURCE[0]}")/../tools/common.sh"

VERSION=${1:-}
PORT=${2:-}
[[ $VERSION =~ ^(old|new)$ && $PORT =~ ^[0-9]*$ ]] || die "usage: $0 old|new [PORT]"

from_pypi() {
  python3 -m venv "$DIR"
  "$DIR/bin/pip" install --quiet --disable-pip-version-check "$@"
}

from_npm() {
  mkdir -p "$DIR"
  echo '{"private":true}' >"$DIR/package.json"
  npm_quietly install --prefix "$DIR" "$@"
}

# app COMMAND...: installs into $DIR, and ends the script unless there is a port to serve on.
app() {
  install_once "$(basename "$0" .sh)-$VERSION" "$@"
  [[ -n $PORT ]] || exit 0
  [[ -z $(ls -A) ]] || die "run this in an empty folder: the app's data goes there"
}
