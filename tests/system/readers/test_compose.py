import pytest
from helpers import holders, write
from systems import calls, public, resources

from decisis import InputError
from decisis.system.readers.compose.variables import Variables
from decisis.system.readers.nodes import Node


def compose(ledger, text, *more, **options):
    return ledger.observe(write("compose.yaml", text), *more, source="app", **options)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$A-${A}", "a-a"),
        ("${EMPTY:-x} ${EMPTY-x} ${NONE-x}", "x  x"),
        ("${A:+x} ${EMPTY:+x} ${EMPTY+x} ${NONE+x}", "x  x "),
        ("${NONE:-${B:-c}}", "a/b"),
        ("$$A $", "$A $"),
        ("$LITERAL $HASH $LATE $COLON", "$A x#y . z"),
    ],
)
def test_interpolation(text, value):
    variables = Variables(lambda _: None)
    variables.load(
        "A=a # note\nexport B=\"$A/b\"\nEMPTY=\nLITERAL='$A'\nHASH=x#y\nLATE=.$COLON\nCOLON: z\n", ".env"
    )
    assert variables.interpolated(Node(text, "f")).text == value


@pytest.mark.parametrize(
    ("setting", "exposed"),
    [
        *[
            (f"ports: [{port}]", True)
            for port in ("2222:22", "6379", "'80-81:80-81/udp'", "'0.0.0.0:1:1'", "{target: 1}")
        ],
        *[(f"ports: ['{port}']", False) for port in ("127.0.0.1:1:1", "127.0.0.1::5000", "[::1]:1:1")],
        ("ports: [{target: 1, host_ip: 127.0.0.1}]", False),
        ("expose: [80]", False),
        ("labels: ['traefik.http.routers.web.rule=Host(`a`)']", True),
        ("network_mode: host", True),
        ("ports: [80], networks: [inside]", False),
    ],
)
def test_what_publishes_a_service(offline, setting, exposed):
    compose(offline, f"services:\n  web: {{image: x, {setting}}}\nnetworks: {{inside: {{internal: true}}}}")
    assert bool(public(offline)) == exposed


def test_calls_come_from_addresses_on_a_shared_network_and_not_from_start_order(
    offline, project, monkeypatch
):
    monkeypatch.setenv("API_ADDR", "other:1")
    write(".env", "API_ADDR=the-api:80\nPASSWORD=canary\n")
    write("web.env", "DB_URL=postgres://u:${PASSWORD}@db/x\nFAR_HOST=far\nCACHE_HOST=other\n")
    compose(
        offline,
        """x-base: &base {image: x}
services:
  web:
    <<: *base
    env_file: web.env
    environment: [API_ADDR, CACHE_HOST=memo]
    links: ["cache:memo"]
    depends_on: [other]
    labels: {backup.command: "mysqldump -uroot -pcanary db"}
  api: {<<: *base, container_name: the-api}
  db: {build: .}
  cache: {image: "docker.io/bitnami/valkey:8"}
  far: {image: x, networks: [back]}
  other: {image: oliver006/redis_exporter}
""",
    )
    assert calls(offline) == {("web", "api"), ("web", "db"), ("web", "cache")}
    assert {key for key, each in resources(offline).items() if each.store} == {"db", "cache"}
    assert [each.to for each in offline.graph().relations if each.kind == "depends_on"] == ["other"]
    assert not holders(project / ".decisis", "canary")


@pytest.mark.parametrize(
    ("ports", "exposed"),
    [("['127.0.0.1:1:1']", True), ("!override ['127.0.0.1:1:1']", False), ("!reset []", False)],
)
def test_a_layer_adds_ports_unless_it_says_otherwise(offline, ports, exposed):
    compose(
        offline,
        "services: {db: {image: x, ports: ['1:1']}}",
        write("more.yaml", f"services: {{db: {{ports: {ports}}}}}"),
    )
    assert bool(public(offline)) == exposed


def test_a_folder_is_read_with_its_override_file_and_no_other(offline):
    write("compose.yaml", "services: {db: {image: x}}")
    write("compose.override.yaml", "services: {db: {ports: [1]}}")
    write("compose.prod.yaml", "services: {extra: {image: x}}")
    assert [each.ref for each in offline.observe(".", source="app").skipped] == ["compose.prod.yaml"]
    assert set(resources(offline)) == public(offline) == {"db"}
    offline.observe("compose.yaml", source="app")
    assert not public(offline)


def test_extends_include_and_profiles(offline):
    write("base/common.yaml", "services: {base: {image: x, environment: {DB_HOST: db}, depends_on: [db]}}")
    write("data/compose.yaml", "services: {db: {image: '${IMAGE}'}}")
    write("data/.env", "IMAGE=postgres")
    text = """include: [data/compose.yaml]
services:
  web: {extends: {file: base/common.yaml, service: base}}
  debug: {extends: web, profiles: [debug]}
"""
    compose(offline, text)
    assert [each.id for each in offline.graph().relations] == ["web calls db"]
    assert resources(offline)["db"].attributes["technology"] == "postgresql"
    compose(offline, text, profiles=["debug"])
    assert calls(offline) == {("web", "db"), ("debug", "db")}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("services: {a: {extends: b}, b: {extends: a}}", "extends itself"),
        ("include: [compose.yaml]", "back to itself"),
        ("services: {a: {image: x, env_file: ../outside.env}}", "outside the project"),
        ("services: {a: {image: x, env_file: gone.env}}", "does not exist"),
        ("services: {a: {image: '${TAG:?needed}'}}", "requires TAG"),
        ("services: {a: {image: x, ports: ['${PORT}']}}", "not a port"),
        ("services: {a: {ports: [1]}}", "no image or build"),
        ("services: {a: {extends: b}}", "a extends b, which is not in compose.yaml"),
        ("services: {a: {image: '{{ image }}'}}", "render it first"),
        ("services: {a: {image: 'x:${}'}}", "holds no variable"),
        ("services: {a: {image: 'x:${TAG'}}", "never closed"),
    ],
)
def test_a_broken_project_is_refused_and_creates_no_ledger(offline, project, text, words):
    with pytest.raises(InputError, match=words):
        compose(offline, text)
    assert not (project / ".decisis").exists()


def test_an_unset_variable_is_named(offline):
    assert "TAG" in compose(offline, "services: {a: {image: 'x:${TAG}'}}").warnings[0]


def test_only_the_first_eight_unset_variables_are_named(offline):
    [warning] = compose(offline, "services: {a: {image: 'x$A$B$C$D$E$F$G$H$I'}}").warnings
    assert warning.endswith(": A, B, C, D, E, F, G, H, ….")


def test_a_services_privileges(offline):
    options = "privileged: true, pid: host, cap_add: [net_admin]"
    volumes = "['/var/run/docker.sock:/docker.sock', './data:/data', {source: /, target: /host}]"
    compose(
        offline,
        f"services: {{a: {{image: x, {options}, volumes: {volumes}}}}}",
    )
    assert resources(offline)["a"].privileges == (
        "capability NET_ADMIN",
        "hostPID",
        "mounts /",
        "mounts /var/run/docker.sock",
        "privileged",
    )


def test_a_service_on_anothers_network_reaches_what_that_one_does(offline):
    compose(
        offline,
        """services:
  vpn: {image: x, networks: [back]}
  db: {image: x, networks: [back]}
  web: {image: x, network_mode: "service:vpn", environment: {DB_HOST: db, PAY_URL: "https://pay.example.com"}}
""",
    )
    assert calls(offline) == {("web", "db"), ("web", "pay.example.com")}
