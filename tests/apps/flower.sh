#!/usr/bin/env bash
# Flower 1.0 (old) and 2.0 (new), watching one Celery worker.
set -euo pipefail
source "$(dirname "$0")/common.sh"

REDIS=$("$(dirname "$0")/../tools/outside.sh" redis-server)

if [[ $VERSION == old ]]; then
  app from_pypi flower==1.0.0 celery==5.3.6 redis==5.0.8 kombu==5.3.7 tornado==6.2 'setuptools<80'
else
  app from_pypi flower==2.0.1 celery==5.3.6 redis==5.0.8 kombu==5.3.7 tornado==6.4.2
fi

REDIS_PORT=$("$DIR/bin/python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
cat >shop.py <<PY
from celery import Celery
app = Celery("shop", broker="redis://127.0.0.1:$REDIS_PORT/0")
app.conf.update(worker_send_task_events=True, broker_connection_retry_on_startup=True)

@app.task
def add(a, b): return a + b
@app.task
def send_invoice(order): return f"sent {order}"
@app.task
def charge_card(order): raise ValueError(f"card declined for {order}")
PY

# Flower knows only the tasks that run after it has started, and lists a worker's details only if the
# worker was there first. So its own process starts between the two, and seeds from a thread.
cat >serve.py <<PY
import threading, time
from celery.bin.celery import celery
from flower.events import EventsState
import shop

heard, event = threading.Event(), EventsState.event
def listen(self, message):
    heard.set()
    return event(self, message)
EventsState.event = listen

def seed():
    heard.wait()
    for a, b in [(2, 3), (20, 22), (100, 1)]: shop.add.delay(a, b)
    for order in ("A-1001", "A-1002"): shop.send_invoice.delay(order)
    shop.charge_card.delay("A-1003")

while not shop.app.control.ping(timeout=0.3, limit=1): time.sleep(0.1)
threading.Thread(target=seed, daemon=True).start()
celery(["-A", "shop", "flower", "--address=127.0.0.1", "--port=$PORT", "--logging=warning"])
PY

"$REDIS" --bind 127.0.0.1 --port "$REDIS_PORT" --save '' --loglevel warning &
"$DIR/bin/celery" --quiet -A shop worker --hostname worker@shop --concurrency 2 --loglevel critical --without-mingle --without-gossip &
export FLOWER_UNAUTHENTICATED_API=true
exec "$DIR/bin/python" serve.py
