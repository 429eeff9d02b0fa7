#!/usr/bin/env bash
# JupyterHub 1.5 (old) and 5.3 (new). Log in as admin / drift-pass-123.
set -euo pipefail
source "$(dirname "$0")/common.sh"

with_proxy() {
  from_pypi "$@"
  from_npm configurable-http-proxy@4.6.3
}

if [[ $VERSION == old ]]; then
  app with_proxy jupyterhub==1.5.1 SQLAlchemy==1.4.54 alembic==1.13.3 tornado==6.2 'setuptools<80'
else
  app with_proxy jupyterhub==5.3.0
fi

# The hub and the proxy's API each need a port of their own.
read -r HUB_PORT API_PORT < <("$DIR/bin/python" -c '
import socket
print(*(s.getsockname()[1] for s in [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]))')
export CONFIGPROXY_AUTH_TOKEN=drift-test-only

cat >jupyterhub_config.py <<PY
from jupyterhub.spawner import Spawner
from tornado import httpserver, netutil, web

class Workspace(web.RequestHandler):
    def get(self): self.write("<!doctype html><title>Workspace</title><h1>Workspace</h1>")

# A user's server is one page, served by the hub's own process: it starts at once, and cannot outlive the hub.
class PageSpawner(Spawner):
    http = None
    async def start(self):
        sockets = netutil.bind_sockets(0, "127.0.0.1")
        self.http = httpserver.HTTPServer(web.Application([(".*", Workspace)]))
        self.http.add_sockets(sockets)
        return sockets[0].getsockname()
    async def poll(self): return None if self.http else 0
    async def stop(self, now=False):
        if self.http: self.http.stop()
        self.http = None

c.JupyterHub.spawner_class = PageSpawner
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = "drift-pass-123"
c.Authenticator.admin_users = {"admin"}
c.Authenticator.allowed_users = {"analyst", "intern", "teacher"}
c.JupyterHub.allow_named_servers = True
c.JupyterHub.default_url = "/hub/home"
c.JupyterHub.bind_url = "http://127.0.0.1:$PORT"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:$HUB_PORT"
c.JupyterHub.log_level = "WARN"
c.ConfigurableHTTPProxy.should_start = False
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:$API_PORT"
PY

# The hub would start the proxy in a session of its own, where it would outlive this process group.
"$DIR/node_modules/.bin/configurable-http-proxy" --ip 127.0.0.1 --port "$PORT" \
  --api-ip 127.0.0.1 --api-port "$API_PORT" --default-target "http://127.0.0.1:$HUB_PORT" --log-level warn &
exec "$DIR/bin/jupyterhub"
