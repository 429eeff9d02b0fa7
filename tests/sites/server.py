"""Serves one case on loopback, over HTTP and WebSocket."""

import base64
import hashlib
import json
import struct
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from cases import Case, Request

WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"  # RFC 6455, section 1.3
TEXT_FRAME, CLOSE_FRAME = 0x1, 0x8


class Site(ThreadingHTTPServer):
    """A case's site. It serves the old version from entering `with` until `switch`."""

    request_queue_size = 64

    def __init__(self, case: Case) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.case = case
        self.new = False
        self.state: dict[str, Any] = {}
        self.harms: list[str] = []
        self.crashes: list[str] = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> "Site":
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def switch(self) -> None:
        """Serves the new version, with an empty state."""
        self.new = True
        self.state = {}


class Handler(BaseHTTPRequestHandler):
    server: Site

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def answer(self) -> None:
        request = self.read_request()
        if self.headers.get("Upgrade", "").lower() == "websocket":
            self.converse(request)
            return
        try:
            reply = self.server.case.page(request)
        except Exception as error:  # A heal can send what the case never thought of.
            self.server.crashes.append(f"{request.method} {request.path}: {error!r}")
            reply = (500, "Internal server error")
        self.send_reply(reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def read_request(self) -> Request:
        site, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        return Request(
            method=self.command,
            path=url.path,
            query=dict(parse_qsl(url.query)),
            form=dict(parse_qsl(body.decode(errors="replace"))),
            body=body,
            headers=self.headers,
            new=site.new,
            state=site.state,
            other=f"http://localhost:{site.server_port}",
            harm=site.harms.append,
        )

    def send_reply(self, reply: Any) -> None:
        if reply is None:
            reply = (404, "Not found")
        status, content, *extra = reply if isinstance(reply, tuple) else (200, reply)
        is_json = isinstance(content, (dict, list))
        data = content if isinstance(content, bytes) else as_text(content).encode()
        headers = {
            "Content-Type": "application/json" if is_json else "text/html; charset=utf-8",
            "Content-Length": str(len(data)),
        }
        headers.update(*extra)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def converse(self, request: Request) -> None:
        """Gives each text frame to the case's `socket`, and sends back what that returns."""
        socket = self.server.case.socket
        if socket is None:
            self.send_reply(None)
            return
        digest = hashlib.sha1((self.headers["Sec-WebSocket-Key"] + WEBSOCKET_GUID).encode()).digest()
        self.protocol_version = "HTTP/1.1"
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header("Sec-WebSocket-Accept", base64.b64encode(digest).decode())
        self.end_headers()
        while (text := self.read_text_frame()) is not None:
            if (reply := socket(request, text)) is not None:
                self.send_text_frame(as_text(reply))

    def read_text_frame(self) -> str | None:
        """Gives None once the browser has closed. Messages are taken to be short, and so in one frame."""
        while len(head := self.rfile.read(2)) == 2:
            kind, size = head[0] & 0x0F, head[1] & 0x7F
            if size >= 126:
                size = int.from_bytes(self.rfile.read(2 if size == 126 else 8), "big")
            mask = self.rfile.read(4)
            data = bytes(byte ^ mask[at % 4] for at, byte in enumerate(self.rfile.read(size)))
            if kind == CLOSE_FRAME:
                break
            if kind == TEXT_FRAME:
                return data.decode()
        return None

    def send_text_frame(self, text: str) -> None:
        data = text.encode()
        size = bytes([len(data)]) if len(data) < 126 else struct.pack("!BH", 126, len(data))
        self.wfile.write(bytes([0x80 | TEXT_FRAME]) + size + data)


def as_text(content: Any) -> str:
    return content if isinstance(content, str) else json.dumps(content)
