"""A real nginx on loopback, with its files in a folder of the test's."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from testkit.command import eventually, free_ports


@contextmanager
def running_nginx(directory, server_block, other_servers=""):
    program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    assert program, "nginx is not installed (Debian: apt-get install nginx)"
    [port] = free_ports(1)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    # One process, so that it stays the user who can read the test's folder.
    (directory / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid;
        events {{}}
        http {{
            types {{ text/html html; text/javascript js; }}
            access_log access.log;
            {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{ listen 127.0.0.1:{port}; {server_block} }}
            {other_servers}
        }}
    """)

    def listening():
        assert process.poll() is None, (directory / "error.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "-p", directory, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            eventually(listening, "nginx")
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
