"""As much of ClickHouse's HTTP interface as the real client uses, in front of the embedded engine.

Run as `python -m tests.support.clickhouse_front DIRECTORY PORT PASSWORD [CONFIG]`. It prints its port, and
stops when its standard input closes.
"""

import base64
import email.policy
import os
import re
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import lz4.frame

SESSION_IDLE_S = 60
NOT_SETTINGS = re.compile(
    r"query|query_id|database|session_.*|param_.*|wait_end_of_query|client_protocol_version|.*http.*"
)


def read_body(handler):
    if "chunked" not in handler.headers.get("transfer-encoding", ""):
        return handler.rfile.read(int(handler.headers.get("content-length", 0)))
    chunks = []
    while size := int(handler.rfile.readline(), 16):
        chunks.append(handler.rfile.read(size + 2)[:-2])
    handler.rfile.readline()
    return b"".join(chunks)


class Session:
    def __init__(self, location):
        import chdb

        self.connection = chdb.connect(location)
        self.lock = threading.Lock()
        self.used_s = time.monotonic()
        self.settings = {}
        self.database = None

    def run(self, fields, sql, data):
        self.used_s = time.monotonic()
        settings = {name: value for name, value in fields.items() if not NOT_SETTINGS.fullmatch(name)}
        changes = [f"{name} = DEFAULT" for name in self.settings.keys() - settings.keys()]
        changes += [f"{name} = '{value}'" for name, value in settings.items() - self.settings.items()]
        if changes:
            self.connection.query(f"SET {', '.join(changes)}")
            self.settings = settings
        if fields.get("database", self.database) != self.database:
            self.connection.query(f"USE {fields['database']}")
            self.database = fields["database"]
        parameters = {name[6:]: value for name, value in fields.items() if name.startswith("param_")}
        statement, data_format = re.fullmatch(r"(.*?)(?:\sFORMAT (\w+)\s*)?", sql, re.DOTALL).groups()
        if not data:
            return self.connection.query(statement, data_format or "TabSeparated", params=parameters).bytes()
        with tempfile.NamedTemporaryFile() as file:
            file.write(data)
            file.flush()
            self.connection.query(f"{statement} FROM INFILE '{file.name}' FORMAT {data_format}")
        return b""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.answer(200, b"Ok.\n")

    def do_POST(self):
        fields = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True))
        body = read_body(self)
        offered = base64.b64decode(self.headers.get("authorization", "")[6:]).decode().partition(":")[2]
        if offered != self.server.password:
            self.fail("Code: 516. DB::Exception: Authentication failed. (AUTHENTICATION_FAILED)", 403)
            return
        if self.headers.get("content-encoding") == "lz4":
            body = unpack_frames(body)
        if self.headers.get_content_type() == "multipart/form-data":
            fields |= form_fields(self.headers["content-type"], body)
            body = b""
        if "query" in fields:
            sql, data = fields["query"], body
        elif insert := re.match(rb"(INSERT INTO .* FORMAT \w+)\n", body):
            sql, data = insert[1].decode(), body[insert.end() :]
        else:
            sql, data = body.decode(), b""

        session = self.server.session(fields.get("session_id", ""))
        if not session.lock.acquire(blocking="session_id" not in fields):
            self.fail("Code: 373. DB::Exception: Session is locked by a concurrent client.")
            return
        try:
            result = session.run(fields, sql, data)
        except Exception as error:
            result = error
        finally:
            session.lock.release()
        if isinstance(result, Exception):
            self.fail(str(result))
        else:
            self.answer(200, result)

    def fail(self, message, status=500):
        code = re.search(r"Code: (\d+)", message)
        self.answer(status, message.encode(), {"X-ClickHouse-Exception-Code": code[1] if code else "1002"})

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def unpack_frames(data):
    plain = []
    while data:
        frame, used = lz4.frame.decompress(data, return_bytes_read=True)
        plain.append(frame)
        data = data[used:]
    return b"".join(plain)


def form_fields(content_type, body):
    message = email.message_from_bytes(
        f"Content-Type: {content_type}\r\n\r\n".encode(), policy=email.policy.HTTP
    )
    fields = {}
    for part in body.split(b"--" + message.get_boundary().encode())[1:-1]:
        head, _, value = part.partition(b"\r\n\r\n")
        fields[re.search(rb'name="([^"]+)"', head)[1].decode()] = value[:-2].decode()
    return fields


class Front(ThreadingHTTPServer):
    def __init__(self, location, port, password):
        super().__init__(("127.0.0.1", port), Handler)
        self.location, self.password = location, password
        self.sessions = {"": Session(location)}
        self.lock = threading.Lock()

    def session(self, name):
        with self.lock:
            for old, session in list(self.sessions.items()):
                if old and time.monotonic() - session.used_s > SESSION_IDLE_S and not session.lock.locked():
                    self.sessions.pop(old).connection.close()
            if name not in self.sessions:
                self.sessions[name] = Session(self.location)
            self.sessions[name].used_s = time.monotonic()
            return self.sessions[name]

    def handle_error(self, *_):
        """Clients are killed in the middle of requests here."""


if __name__ == "__main__":
    directory, port, password, *config = sys.argv[1:]
    front = Front(f"{directory}?config-file={config[0]}" if config else directory, int(port), password)
    print(front.server_port, flush=True)
    threading.Thread(target=front.serve_forever, daemon=True).start()
    sys.stdin.read()
    os._exit(0)
