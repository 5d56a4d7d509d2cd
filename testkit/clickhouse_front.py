"""As much of ClickHouse's HTTP interface as the real client uses, in front of the embedded engine.

Run as `python -m testkit.clickhouse_front DIRECTORY PORT PASSWORD [CONFIG]`. It prints its port, and
stops when its standard input closes. With no CONFIG it knows the clusters of testkit.clusters.

Like a server it limits the size of a field, and like a load balancer it keeps nothing between requests.
"""

import base64
import email.policy
import os
import re
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import lz4.frame

from testkit.clusters import LocalCluster, cluster_config

MAX_FIELD_BYTES = 131_072
NOT_SETTINGS = re.compile(
    r"query|query_id|database|.*_structure|beacons_format|param_.*|wait_end_of_query|client_protocol_version|.*http.*"
)


def read_body(handler):
    if "chunked" not in handler.headers.get("transfer-encoding", ""):
        return handler.rfile.read(int(handler.headers.get("content-length", 0)))
    chunks = []
    while size := int(handler.rfile.readline(), 16):
        chunks.append(handler.rfile.read(size + 2)[:-2])
    handler.rfile.readline()
    return b"".join(chunks)


class Connection:
    def __init__(self, location, cluster):
        import chdb

        self.engine, self.cluster = chdb.connect(location), cluster
        self.settings = {}

    def run(self, fields, sql, data, tables):
        database = fields.get("database", "default")
        settings = {name: value for name, value in fields.items() if not NOT_SETTINGS.fullmatch(name)}
        settings = self.cluster.settings(database, settings)
        changes = [f"{name} = DEFAULT" for name in self.settings.keys() - settings.keys()]
        changes += [
            f"{name} = {value if value.startswith('{') else repr(value)}"
            for name, value in settings.items() - self.settings.items()
        ]
        if changes:
            self.engine.query(f"SET {', '.join(changes)}")
            self.settings = settings
        self.engine.query(f"USE {database}")
        parameters = {name[6:]: value for name, value in fields.items() if name.startswith("param_")}
        statement, data_format = re.fullmatch(r"(.*?)(?:\sFORMAT (\w+)\s*)?", sql, re.DOTALL).groups()
        if data:
            self.insert(statement, data, data_format)
            return b""
        try:
            for name, rows in tables.items():
                self.engine.query(f"CREATE TEMPORARY TABLE {name} ({fields[f'{name}_structure']})")
                self.insert(f"INSERT INTO {name}", rows, fields[f"{name}_format"])
            statement = self.cluster.statement(statement)
            return self.engine.query(statement, data_format or "TabSeparated", params=parameters).bytes()
        finally:
            for name in [*tables, *re.findall(r"TEMPORARY TABLE (\w+)", statement)]:
                self.engine.query(f"DROP TEMPORARY TABLE IF EXISTS {name}")

    def insert(self, statement, data, data_format):
        with tempfile.NamedTemporaryFile() as file:
            file.write(data)
            file.flush()
            self.engine.query(f"{statement} FROM INFILE '{file.name}' FORMAT {data_format}")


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
        tables = {}
        if self.headers.get_content_type() == "multipart/form-data":
            form, tables = form_parts(self.headers["content-type"], body)
            fields, body = fields | form, b""
        if any(len(value.encode()) > MAX_FIELD_BYTES for value in fields.values()):
            self.fail("Poco::Exception. Code: 1000, HTML Form Exception: Field value too long")
            return
        if "query" in fields:
            sql, data = fields["query"], body
        elif insert := re.match(rb"(INSERT INTO .* FORMAT \w+)\n", body):
            sql, data = insert[1].decode(), body[insert.end() :]
        else:
            sql, data = body.decode(), b""

        connection = self.server.take_connection()
        try:
            result = connection.run(fields, sql, data, tables)
        except Exception as error:
            result = error
        finally:
            self.server.idle.append(connection)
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


def form_parts(content_type, body):
    """The fields and the files."""
    message = email.message_from_bytes(
        f"Content-Type: {content_type}\r\n\r\n".encode(), policy=email.policy.HTTP
    )
    fields, files = {}, {}
    for part in body.split(b"--" + message.get_boundary().encode())[1:-1]:
        head, _, value = part.partition(b"\r\n\r\n")
        name = re.search(rb'name="([^"]+)"', head)[1].decode()
        if b"filename=" in head:
            files[name] = value[:-2]
        else:
            fields[name] = value[:-2].decode()
    return fields, files


class Front(ThreadingHTTPServer):
    def __init__(self, directory, port, password, config=None):
        super().__init__(("127.0.0.1", int(port)), Handler)
        if not config:
            config = Path(f"{directory}.xml")
            config.parent.mkdir(parents=True, exist_ok=True)
            config.write_text(cluster_config(self.server_port))
        self.location, self.password = f"{directory}?config-file={config}", password
        self.cluster = LocalCluster()
        self.idle = [Connection(self.location, self.cluster)]

    def take_connection(self):
        try:
            return self.idle.pop()
        except IndexError:
            return Connection(self.location, self.cluster)

    def handle_error(self, *_):
        """Clients are killed in the middle of requests here."""


if __name__ == "__main__":
    front = Front(*sys.argv[1:])
    print(front.server_port, flush=True)
    threading.Thread(target=front.serve_forever, daemon=True).start()
    sys.stdin.read()
    os._exit(0)
