#!/usr/bin/env bash
# Redis Commander 0.4 (old) and 0.9 (new), on a Redis with one key of each type.
set -euo pipefail
source "$(dirname "$0")/common.sh"

REDIS=$("$(dirname "$0")/../tools/outside.sh" redis-server)

# Every page would load redis.io in a hidden frame.
without_docs() {
  from_npm "$@"
  find "$DIR/node_modules/redis-commander/web" -name '*.ejs' \
    -exec perl -pi -e 's{src="https?://redis\.io[^"]*"}{src="about:blank"}' {} +
}

if [[ $VERSION == old ]]; then
  app without_docs redis-commander@0.4.5
else
  app without_docs redis-commander@0.9.0
fi

REDIS_PORT=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
"$REDIS" --bind 127.0.0.1 --port "$REDIS_PORT" --save '' --loglevel warning &
cli() { "$(dirname "$REDIS")/redis-cli" -h 127.0.0.1 -p "$REDIS_PORT" "$@" >/dev/null; }
until cli ping 2>/dev/null; do
  kill -0 $! || die "Redis did not start"
  sleep 0.1
done
cli <<'KEYS'
set banner "Free shipping this week"
set motto "Pack light"
hset product:mug name "Trail Mug" price 12
hset product:stove name "Camp Stove" price 45
rpush orders A-1001 A-1002 A-1003
sadd tags camping kitchen
zadd bestsellers 30 mug 11 stove
KEYS

# The old version keeps its connections in the home folder.
HOME=$PWD exec node "$DIR/node_modules/redis-commander/bin/redis-commander.js" --address 127.0.0.1 --port "$PORT" \
  --redis-host 127.0.0.1 --redis-port "$REDIS_PORT" --nosave
