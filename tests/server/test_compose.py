"""docker-compose.yml, checked as a file and then run without Docker: its own commands, against a real PostgreSQL."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from connector.embedded import TASK_LOCK_SECONDS
from tests.studio_support import api, listening, log_in, sign_up
from tests.support import ROOT, write_conll

WRITTEN = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(WRITTEN)["services"]
SECRETS = {
    "POSTGRES_PASSWORD": "for-the-database",
    "LABEL_STUDIO_PASSWORD": "for-the-owner",
    "LABEL_STUDIO_API_KEY": "0123456789" * 4,
    "SPANMEND_BACKEND_SECRET": "for-the-backend",
}
INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)


def test_no_secret_has_a_default():
    for service in SERVICES.values():
        for name, value in service["environment"].items():
            if re.search("PASSWORD|SECRET|USER_TOKEN|API_KEY", name):
                assert re.fullmatch(r"\$\{\w+:\?[^}]+\}", value), name


def test_images_are_pinned_services_are_checked_and_one_port_is_open_on_loopback():
    pulled = [service["image"] for service in SERVICES.values() if service.get("pull_policy") != "never"]
    (base,) = re.findall(r"^ARG BASE_IMAGE=(\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    for image in [*pulled, base]:
        assert re.search(r":\d+\.\d+", image), image
    assert all(service["healthcheck"]["test"] for service in SERVICES.values())
    (port,) = (port for service in SERVICES.values() for port in service.get("ports", ()))
    assert interpolate(port, {}) == "127.0.0.1:8080:8080"
    assert SERVICES["label-studio"]["environment"]["LABEL_STUDIO_TASK_LOCK_TTL"] == str(TASK_LOCK_SECONDS)


def test_one_image_is_built_and_three_services_share_it():
    (built,) = (service["image"] for service in SERVICES.values() if "build" in service)
    sharing = {name: service["pull_policy"] for name, service in SERVICES.items() if service["image"] == built}
    assert sharing == {"label-studio": "never", "backend": "never", "connector": "never"}


def test_all_that_the_image_takes_in_exists():
    taken = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert taken and [name for name in taken if not (ROOT / name).exists()] == []


@pytest.fixture
def config(tmp_path):
    """Runs `docker compose config` with the variables that it is given."""
    found = (["docker-compose"], ["docker", "compose"])
    usable = (
        c for c in found if shutil.which(c[0]) and not subprocess.run([*c, "version"], capture_output=True).returncode
    )
    compose = next(usable, None) or pytest.skip("Docker Compose is not installed")

    def run(**variables):
        command = [*compose, "--file", ROOT / "docker-compose.yml", "--env-file", os.devnull, "config", "--format=json"]
        environment = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "SPANMEND_CORPUS": str(tmp_path)}
        return subprocess.run(command, env=environment | variables, capture_output=True, text=True)

    return run


def test_compose_accepts_the_file_once_the_secrets_are_set(config):
    assert "required variable" in config().stderr
    assert json.loads(config(**SECRETS).stdout)["services"].keys() == SERVICES.keys()


@pytest.mark.parametrize(
    ("variables", "address"),
    [
        ({}, "http://localhost:8080"),
        ({"SPANMEND_PUBLIC_PORT": "8123"}, "http://localhost:8123"),
        ({"SPANMEND_PUBLIC_PORT": "8123", "SPANMEND_PUBLIC_URL": "https://example.org"}, "https://example.org"),
    ],
)
def test_links_and_logins_follow_the_published_port_unless_an_address_is_given(config, variables, address):
    services = json.loads(config(**SECRETS, **variables).stdout)["services"]
    assert services["connector"]["environment"]["SPANMEND_PUBLIC_URL"] == address
    assert services["label-studio"]["environment"]["LABEL_STUDIO_CSRF_TRUSTED_ORIGINS"] == address


def test_the_server_bans_no_range_that_docker_could_give_the_backend(tmp_path):
    """Label Studio's own check of a backend's address, under the service's settings. Nothing is connected to."""
    program = """
import sys
from importlib.util import find_spec
sys.path.insert(0, find_spec("label_studio").submodule_search_locations[0])
from core.utils.io import validate_ip
for address in sys.argv[1:]:
    validate_ip(address)
    print(address)
"""
    addresses = ["10.0.1.5", "172.18.0.3", "192.168.16.3", "fd00::3"]
    own = {name: interpolate(value, SECRETS) for name, value in SERVICES["label-studio"]["environment"].items()}
    here = {"LABEL_STUDIO_BASE_DATA_DIR": str(tmp_path), "HOME": str(tmp_path), "PYTHONPATH": str(ROOT)}
    environment = own | here | {"GIT_DIR": os.devnull}
    done = subprocess.run([sys.executable, "-c", program, *addresses], env=environment, capture_output=True, text=True)
    assert done.stdout.splitlines()[-len(addresses) :] == addresses, done.stderr


def interpolate(value, variables):
    """Fill in Compose's variables, the innermost first."""
    while found := re.search(r"\$\{(\w+):([-?])([^{}]*)\}", value):
        name, kind, default = found.groups()
        value = value.replace(found[0], variables[name] if kind == "?" else variables.get(name, default))
    return value


class Deployment:
    """The services as processes. Only what a container would give them changes: host names, ports and mounts."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        with ExitStack() as held:
            free = [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(3)]
        self.ports = dict(zip(("5432", "8080", "9090"), map(str, free), strict=True))

    def native(self, name, value):
        value = re.sub(r"\b(5432|8080|9090)\b", lambda port: self.ports[port[0]], interpolate(value, SECRETS))
        value = re.sub(r"^0\.0\.0\.0$|(?<=//)(backend|label-studio)(?=:)", "127.0.0.1", value)
        value = "localhost" if value == "postgres" else value  # still a name, which the server must be let look up
        return {"/corpus": str(self.folder / "corpus"), "/data": str(self.folder / name)}.get(value, value)

    def surroundings(self, name):
        (self.folder / name).mkdir(exist_ok=True)
        path = os.pathsep.join([str(Path(sys.executable).parent), str(Path(INITDB).parent), os.environ["PATH"]])
        # GIT_DIR: in a checkout, Label Studio would take that for its own version and write it into its package.
        base = {"PATH": path, "HOME": str(self.folder / name), "PYTHONUNBUFFERED": "1", "GIT_DIR": os.devnull}
        base["PYTHONPATH"] = str(ROOT)  # this checkout's code, even if the environment was installed from another
        own = {key: self.native(name, value) for key, value in SERVICES[name]["environment"].items()}
        return {"cwd": self.folder / name, "env": base | own}

    def start(self, name, command=None, **options):
        command = [self.native(name, part) for part in command or SERVICES[name]["command"]]
        log = self.folder / f"{name}.log"
        output = self.stack.enter_context(log.open("w"))
        process = subprocess.Popen(command, stdout=output, stderr=output, **self.surroundings(name) | options)
        self.stack.callback(self.stop, name, process)
        return SimpleNamespace(name=name, process=process, log=log)

    def stop(self, name, process):
        process.send_signal(
            signal.Signals[SERVICES[name].get("stop_signal", "SIGINT" if name == "postgres" else "SIGTERM")]
        )
        try:
            return process.wait(120)
        finally:
            process.kill()

    def wait_until_healthy(self, service):
        kind, *check = (self.native(service.name, part) for part in SERVICES[service.name]["healthcheck"]["test"])
        check = ["sh", "-c", *check] if kind == "CMD-SHELL" else check
        options = self.surroundings(service.name)
        wait_for(lambda: not subprocess.run(check, capture_output=True, **options).returncode, service)

    @contextmanager
    def postgres(self):
        """What the postgres image does with its three variables. PostgreSQL refuses to run as root."""
        settings = self.surroundings("postgres")["env"]
        with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
            options = {"cwd": folder, "user": "nobody" if os.geteuid() == 0 else None}
            Path(folder, "password").write_text(settings["POSTGRES_PASSWORD"])
            for path in (folder, f"{folder}/password") if options["user"] else ():
                shutil.chown(path, options["user"])
            create = [INITDB, "data", "-U", settings["POSTGRES_USER"], "--pwfile=password", "-A", "scram-sha-256"]
            subprocess.run(
                [*create, "-E", "UTF8", "--locale=C", "--no-sync"], check=True, capture_output=True, **options
            )
            command = [
                str(Path(INITDB).with_name("postgres")),
                "-D",
                "data",
                "-p",
                "5432",
                "-h",
                "127.0.0.1",
                "-k",
                "",
                "-F",
            ]
            database = self.start("postgres", command, **options)
            running.callback(self.stop, "postgres", database.process)
            self.wait_until_healthy(database)
            createdb = ["createdb", "-h", "127.0.0.1", "-p", self.ports["5432"], "-U", settings["POSTGRES_USER"]]
            password = {"PGPASSWORD": settings["POSTGRES_PASSWORD"]}
            subprocess.run([*createdb, settings["POSTGRES_DB"]], env=settings | password, check=True)
            yield


def wait_for(condition, service):
    deadline = time.monotonic() + 600
    while not (found := condition()):
        assert service.process.poll() is None and time.monotonic() < deadline, service.log.read_text()
        time.sleep(1)
    return found


@pytest.mark.studio
@pytest.mark.skipif(not (INITDB and shutil.which("flock")), reason="needs PostgreSQL's server and flock")
def test_the_services_carry_a_fix_from_the_corpus_to_the_corrected_copy(tmp_path):
    lines = ["He left [the United States]GPE on [Monday]DATE .", "[Ada]PERSON likes the [United States]GPE ."]
    original = write_conll(tmp_path / "corpus" / "train.conll", *lines).read_text()
    with ExitStack() as stack:
        deployment = Deployment(tmp_path, stack)
        stack.enter_context(deployment.postgres())
        for service in [deployment.start("label-studio"), deployment.start("backend")]:
            deployment.wait_until_healthy(service)
        connector = deployment.start("connector")
        deployment.wait_until_healthy(connector)

        studio = SimpleNamespace(
            url=f"http://127.0.0.1:{deployment.ports['8080']}", token=SECRETS["LABEL_STUDIO_API_KEY"]
        )

        def project_with_backend():
            ids = [
                project["id"] for project in api(studio, "GET", "/api/projects/")["results"] if project["task_number"]
            ]
            return next((id for id in ids if api(studio, "GET", f"/api/ml/?project={id}")), None)

        project = wait_for(project_with_backend, connector)
        assert [backend["state"] for backend in api(studio, "GET", f"/api/ml/?project={project}")] == ["CO"]
        with listening() as target:
            reviewer, theirs = sign_up(studio), {"project": project, "url": target.url}
            assert reviewer.post(f"{studio.url}/api/ml/", json=theirs).status_code == 403
            for url in (target.url, f"http://localhost:{deployment.ports['5432']}"):
                refusal = reviewer.post(f"{studio.url}/api/projects/{project}/import", data={"url": url})
                assert "connects only to its owner's ML backend" in refusal.text
        assert target.connections == 0
        invitation = api(studio, "GET", "/api/invite")["token"]
        owner = log_in(studio.url, "admin@localhost", SECRETS["LABEL_STUDIO_PASSWORD"])
        task = owner.get(f"{studio.url}/api/projects/{project}/next/").json()
        (prediction,) = task["predictions"]
        accept = {"from_name": "verdict", "to_name": "text", "type": "choices", "value": {"choices": ["accept"]}}
        answer = {"result": [*prediction["result"], accept], "parent_prediction": prediction["id"]}
        assert owner.post(f"{studio.url}/api/tasks/{task['id']}/annotations/", json=answer).ok
        assert deployment.stop("connector", connector.process) == 0, connector.log.read_text()

    corrected = (tmp_path / "connector" / "corrected" / "train.conll").read_text()
    assert corrected == original.replace("the\tB-GPE\nUnited\tI-GPE", "the\tO\nUnited\tB-GPE") != original
    assert not list((tmp_path / "label-studio").glob("*.sqlite3"))
    logs = "".join(log.read_text() for log in tmp_path.glob("*.log"))
    assert [name for name, secret in (SECRETS | {"invitation": invitation}).items() if secret in logs] == []
    assert "A verdict is one key, then Enter." in connector.log.read_text()
