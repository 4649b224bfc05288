"""A tax firm's set-up: the commands of compose.yaml as plain processes, and a short deadline night."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests import servers
from tests.elster.fake_eric import eventually
from tests.firm import Q3, voran
from tests.gateways import trader
from tests.needs import missing
from voran.elster.folders import gateway_folder
from voran.elster.sandbox import Sandbox

ROOT = Path(__file__).parents[2]
SECRETS = {"DATABASE_PASSWORD": "unchecked", "SECRETS_KEY": "k" * 32, "GATEWAY_TOKEN": "g" * 32}
METRICS_TOKEN = "m" * 32


@pytest.fixture
def _postgresql():
    if not servers.pg_ctl():
        missing("PostgreSQL's programs are not installed")


class Compose:
    """Does an engine's part: fills in the variables, and turns hosts into loopback and volumes into folders."""

    def __init__(self, folder, database):
        self.folder, self.web, self.gateway = folder, servers.free_port(), servers.free_port()
        text = (ROOT / "compose.yaml").read_text()
        text = re.sub(r"\$\{(\w+):?[-?](.*?)\}", lambda found: SECRETS.get(found[1], found[2]), text)
        text = re.sub(r"postgresql://\S+", database.url, text).replace("//gateway:", "//127.0.0.1:")
        text = text.replace("0.0.0.0", "127.0.0.1").replace("8470", str(self.web)).replace("8750", str(self.gateway))
        self.services = yaml.safe_load(text)["services"]

    def environment(self, name):
        image = {"VORAN_HOME": str(self.folder / "data"), "VORAN_GATEWAY_HOME": str(self.folder / name)}
        own = {key: value for key, value in os.environ.items() if not key.startswith("VORAN_")}
        return own | image | self.services[name]["environment"] | {"VORAN_METRICS_TOKEN": METRICS_TOKEN}

    def up(self, stack):
        for name in ("gateway", "web", *["worker"] * self.services["worker"]["scale"]):
            command = [sys.executable, "-m", *shlex.split(self.services[name]["command"])]
            log = stack.enter_context((self.folder / "log").open("ab"))
            process = subprocess.Popen(command, env=self.environment(name), stdout=subprocess.DEVNULL, stderr=log)
            stack.enter_context(process)
            stack.callback(process.terminate)
        for name, port in (("gateway", self.gateway), ("web", self.web)):
            servers.wait_for(port)
            assert json.loads(fetch(self.services[name]["healthcheck"]["test"].split()[-1])) == {"status": "ok"}

    def voran(self, *words):
        return voran(*words, **self.environment("web"))


def fetch(url):
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {METRICS_TOKEN}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return response.read().decode()


@pytest.mark.usefixtures("_postgresql")
def test_a_data_folder_moves_into_the_compose_set_up_which_files_its_approved_return(home, tmp_path):
    firm = trader(channel="sandbox")
    approved = firm.approve()
    voran("backup", tmp_path / "move.zip")
    shutil.copytree(
        gateway_folder(True, home), tmp_path / "gateway" / "sandbox", ignore=shutil.ignore_patterns("*.lock")
    )
    with servers.postgres() as database, ExitStack() as stack:
        compose = Compose(tmp_path, database)
        compose.up(stack)
        compose.voran("restore", tmp_path / "move.zip")
        eventually(lambda: 'state="FILED"} 1.0' in fetch(f"http://127.0.0.1:{compose.web}/metrics"), 60)
        filed = compose.voran("status", Q3, "--json")
        compose.voran("verify")
        compose.voran("doctor")
        with pytest.raises(urllib.error.HTTPError):
            fetch(f"http://127.0.0.1:{compose.web}/link/a-secret/")
    assert Sandbox(tmp_path / "gateway" / "sandbox").returns() == {filed["ticket"]: bytes(approved.payload)}
    log = (tmp_path / "log").read_text()
    events = [json.loads(line) for line in log.splitlines()]
    assert {"run.moved", "operation.accepted", "gateway.answered", "request"} <= {each["event"] for each in events}
    assert {each["level"] for each in events} == {"INFO"}
    assert not [
        word for word in ("a-secret", firm.company.name, firm.company.tax_number, *SECRETS.values()) if word in log
    ]


@pytest.mark.usefixtures("_postgresql")
def test_each_return_arrives_once_while_workers_are_killed_and_the_database_crashes():
    options = ["--companies", "15", "--workers", "2", "--kill-every", "4", "--limit", "200"]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.night", *options], cwd=ROOT, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    told = json.loads(done.stdout)
    assert (told["FILED"], told["crashes"], told["kills"] > 0) == (15, 1, True)
