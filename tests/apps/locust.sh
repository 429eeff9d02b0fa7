#!/usr/bin/env bash
# Locust 2.8 (old) and 2.40 (new), a load tester. Open /. There is no login.
# Its users only report made-up requests: nothing is sent to the host that the form names.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_pypi locust==2.8.6 'flask<2.3' 'werkzeug<2.3' 'setuptools<80'
else
  app from_pypi locust==2.40.5
fi

cat >locustfile.py <<'PY'
from locust import User, constant, task

class Shopper(User):
    host = "http://shop.test"
    wait_time = constant(0.2)

    @task
    def shop(self):
        for method, name, error in [("GET", "/catalog", None), ("POST", "/checkout", RuntimeError("card declined"))]:
            self.environment.events.request.fire(
                request_type=method, name=name, response_time=40, response_length=512, exception=error, context={})
PY
exec "$DIR/bin/python" -m locust --web-host 127.0.0.1 --web-port "$PORT" --loglevel WARNING
