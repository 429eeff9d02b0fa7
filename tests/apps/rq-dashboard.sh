#!/usr/bin/env bash
# RQ Dashboard 0.5 (old) and 0.9 (new), a dashboard of job queues, on a Redis of its own.
# Open /. There is no login.
set -euo pipefail
source "$(dirname "$0")/common.sh"

REDIS=$("$(dirname "$0")/../tools/outside.sh" redis-server)

if [[ $VERSION == old ]]; then
  app from_pypi rq-dashboard==0.5.2 rq==1.1.0 redis==3.5.3 flask==1.1.4 markupsafe==2.0.1 arrow==0.15.8 six==1.17.0 'setuptools<80'
else
  app from_pypi rq-dashboard==0.9.0 rq==3.1.0 redis==8.2.1 six==1.17.0
fi

REDIS_PORT=$("$DIR/bin/python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
URL=redis://127.0.0.1:$REDIS_PORT
cat >shop.py <<'PY'
def send_email(to): pass
def build_report(name): pass
def resize_image(name): pass
def charge_card(order): raise ValueError(f"card declined for {order}")
PY

trap 'kill $(jobs -p) 2>/dev/null' EXIT
"$REDIS" --bind 127.0.0.1 --port "$REDIS_PORT" --save '' --loglevel warning &

# Every payment has failed. After that only refunds have a worker, so other jobs wait.
# There are enough thumbnails and payments to cancel or requeue one in every run.
"$DIR/bin/python" - "$URL" <<'PY'
import sys, time
import redis, rq

connection = redis.from_url(sys.argv[1])
for _ in range(100):
    try:
        connection.ping()
        break
    except redis.ConnectionError:
        time.sleep(0.1)

def queue(name): return rq.Queue(name, connection=connection)
for n in range(1, 13): queue("emails").enqueue("shop.send_email", f"customer-{n}@example.com", job_id=f"email-{n}")
for name in ("daily-sales", "stock-levels", "year-end"): queue("reports").enqueue("shop.build_report", name, job_id=name)
for n in range(1, 201): queue("thumbnails").enqueue("shop.resize_image", f"photo-{n}.jpg", job_id=f"photo-{n}")
for n in range(1, 5): queue("scratch").enqueue("shop.build_report", f"draft-{n}", job_id=f"draft-{n}")
for n in range(1001, 1101): queue("payments").enqueue("shop.charge_card", f"A-{n}", job_id=f"charge-A-{n}")
worker = rq.SimpleWorker([queue("payments")], name="seed", connection=connection)
worker.subscribe = worker.unsubscribe = lambda: None  # The new version takes a minute to stop listening for commands.
worker.work(burst=True, logging_level="CRITICAL")
PY
"$DIR/bin/rq" worker --quiet --url "$URL" --name billing-worker refunds &
"$DIR/bin/rq-dashboard" --redis-url "$URL" --bind 127.0.0.1 --port "$PORT" &
wait -n
