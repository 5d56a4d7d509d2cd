"""A light page and one that blocks and jumps, on loopback, and the Lighthouse that the tests pin."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

LIGHTHOUSE = Path(__file__).parent / "npm/node_modules/.bin/lighthouse"

_PAGE = "<!doctype html><meta name=viewport content='width=device-width'><h1>Inbox</h1><p>No new mail.</p>"
# A busy machine makes any page block, but only this one shifts its layout.
_BLOCKING = """<div style="height: 100vh; background: silver"></div><script>
function block() {
  document.body.style.paddingTop = "80vh";
  for (const end = Date.now() + 600; Date.now() < end; );
}
new PerformanceObserver(() => setTimeout(block, 50)).observe({type: "largest-contentful-paint"});
</script>"""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = (_PAGE + (_BLOCKING if self.path == "/blocking" else "")).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving_pages():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
