# Shared by the scripts that install outside programs. Source it; do not run it.

# Outside the tree, so that neither `cargo clean` nor a fresh clone means downloading again.
CACHE=${SKILLWATCH_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/skillwatch-tests}
mkdir -p "$CACHE"
CACHE=$(cd "$CACHE" && pwd)

have() { command -v "$1" >/dev/null; }

die() {
  echo "error: $*" >&2
  exit 1
}

# install_once NAME COMMAND...: runs COMMAND to fill $DIR, which is $CACHE/NAME, unless the same
# command already has. The marker is written last, so a broken install is done again.
install_once() {
  DIR=$CACHE/$1
  shift
  (
    # Tests start in parallel. macOS has no flock.
    if have flock; then flock 9; fi
    [[ $(cat "$DIR/.installed" 2>/dev/null) == "$*" ]] && exit 0
    echo "installing $DIR" >&2
    rm -rf "$DIR"
    "$@" >&2
    echo "$*" >"$DIR/.installed"
  ) 9>"$DIR.lock"
}

npm_quietly() {
  npm "$@" --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
}
