"""docs/guide.md, step by step, with its paths moved to a folder and its ports to free ones.

Rumline is installed from a built wheel. The service is started as the unit says, without systemd.
"""

import re
import shlex
import shutil
import subprocess
import zipfile

import pytest
import trustme

from rumline_core.chromium import launch_chromium
from testkit.apps.proxy import static_site
from testkit.command import eventually, free_ports, running_command
from testkit.installing import built_wheel, install, work_tree_files
from testkit.manual import blocks
from testkit.nginx import running_nginx
from testkit.service import clean_environment
from testkit.shared import ROOT
from testkit.snippet.site import Reply, Server

GUIDE = ROOT / "docs/guide.md"
# Headless browsers are bots.
VISITOR = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return built_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def venv(wheel, tmp_path):
    install(wheel, tmp_path / "venv")
    yield tmp_path / "venv"
    shutil.rmtree(tmp_path / "venv")  # most of a gigabyte where uv cannot link from its cache


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    packages = (
        "cli/rumline",
        *(f"{part}/rumline_{part}" for part in ("core", "collector", "aggregator", "gate")),
    )
    wanted = {name.partition("/")[2] for name in work_tree_files(*packages)}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_the_unit_closes_the_data_to_other_users():
    """systemd makes the directory before Rumline can, and by default lets everyone read it."""
    [unit] = blocks(GUIDE, "ini")
    assert "StateDirectoryMode=0700" in unit.splitlines()


def test_the_guide_leads_to_figures_a_reader_a_message_and_a_backup(tmp_path, venv):
    port, admin_port, tls_port = free_ports(3)
    messages = []
    chat = Server(lambda _, body: messages.append(body) or Reply("ok"))
    etc, shop = tmp_path / "etc", tmp_path / "shop"
    for folder in (etc, shop):
        folder.mkdir()
    certificate = trustme.CA().issue_cert("rum.example.com", "rumline.example.com", "shop.example.com")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "example.com.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "example.com.key")
    moved = {
        "/etc/rumline": etc,
        "/etc/ssl": tmp_path,
        "/var/lib/rumline": tmp_path / "data",
        "/usr/local/bin": venv / "bin",
        "listen 443": f"listen 127.0.0.1:{tls_port}",
        ":8470": f":{port}",
        ":8471": f":{admin_port}",
        "https://hooks.slack.com": f"slack+{chat.url}",
    }

    def steps(language):
        pattern = "|".join(map(re.escape, moved))
        return [re.sub(pattern, lambda found: str(moved[found[0]]), text) for text in blocks(GUIDE, language)]

    env = clean_environment(
        RUMLINE_PORT=str(port),
        RUMLINE_ADMIN_PORT=str(admin_port),
        RUMLINE_URL=f"http://127.0.0.1:{admin_port}",
    )
    env["PATH"] = f"{moved['/usr/local/bin']}:{env['PATH']}"

    def shell(*lines):
        done = subprocess.run(
            ["bash", "-ec", "\n".join(lines)],
            cwd=tmp_path,
            env=env,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    _, write_secrets, load_and_check, report, notify, back_up = steps("sh")
    load = load_and_check.splitlines()[0]
    (etc / "rumline.toml").write_text(*steps("toml"))
    shell(write_secrets, load_and_check)
    secrets = dict(word.split("=", 1) for word in shlex.split((etc / "secrets").read_text()))
    serve = re.search("ExecStart=(.*)", *steps("ini"))[1].split()
    (shop / "index.html").write_text(
        f"<!doctype html><head>{steps('html')[0]}</head><h1>Kettles and toasters</h1>"
    )
    [servers] = steps("nginx")
    shop_server = re.sub(r":\d+;", ":SHOP;", servers[servers.rindex("server {") :]).replace(
        "rumline.", "shop."
    )
    hosts = (
        f"--host-resolver-rules=MAP *.example.com 127.0.0.1:{tls_port}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    )

    with (
        running_command(serve, tmp_path, until="<script", env=env | secrets),
        static_site(shop) as shop_url,
        running_nginx(tmp_path, "", servers + shop_server.replace("SHOP", shop_url.rpartition(":")[2])),
        launch_chromium(
            arguments=[hosts, f"--user-agent={VISITOR}", "--ignore-certificate-errors"]
        ) as browser,
    ):
        visitor = browser.new_page()
        with visitor.expect_response(lambda answer: '"load"' in (answer.request.post_data or "")) as sent:
            visitor.goto("https://shop.example.com/")
        assert (sent.value.status, sent.value.header_value("rumline-dropped")) == (204, None)
        eventually(lambda: "load" in shell(load, report), "the load in the report")

        stranger = browser.new_page()
        stranger.goto("https://rumline.example.com/healthz")
        assert (
            stranger.evaluate("fetch('/api/status', {credentials: 'omit'}).then((answer) => answer.status)")
            == 401
        )
        reader = browser.new_page(
            http_credentials={"username": "ada", "password": secrets["RUMLINE_READ_TOKEN"]}
        )
        assert reader.goto("https://rumline.example.com/").status == 200
        assert "APDEX" in reader.inner_text("body")

        shell(load, notify, back_up)
    chat.close()
    assert len(messages) == 1
    assert zipfile.ZipFile(tmp_path / "rumline.zip").testzip() is None
