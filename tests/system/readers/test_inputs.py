"""How a file's format is told, and what a folder's other files do."""

import codecs
import gzip
import io
import json
import tarfile
from pathlib import Path

import pytest
import yaml
from helpers import write
from systems import app, calls, deployment, http, manifests, resources, thing

from decisis import InputError
from decisis.system.readers import folders, inputs

ENCODINGS = {
    "utf-8": str.encode,
    "utf-16": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "utf-16, big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: codecs.BOM_UTF32_LE + text.encode("utf-32-le"),
}


def save(name, raw):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(raw)
    return name


@pytest.mark.parametrize("named", [True, False], ids=["named", "in a folder"])
@pytest.mark.parametrize("zipped", [False, True], ids=["plain", "gzipped"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_json_traces_are_read_however_they_were_saved(offline, encoding, zipped, named):
    raw = ENCODINGS[encoding]("\r\n".join(map(json.dumps, http("web", "cart"))))
    path = save("in/traces.jsonl.gz", gzip.compress(raw)) if zipped else save("in/traces.jsonl", raw)
    observed = offline.observe(path if named else "in", source="app")
    assert (observed.spans, observed.skipped, calls(offline)) == (2, [], {("web", "cart")})


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_folder_gives_its_json_manifests_and_passes_over_other_json(offline, encoding):
    save("in/web.json", ENCODINGS[encoding](json.dumps(deployment("web"))))
    save("in/package.json", ENCODINGS[encoding]('{"name": "shop", "version": '))
    assert offline.observe("in", source="app").skipped == []
    assert set(resources(offline)) == {"web"}


def test_a_folder_passes_over_a_packed_chart_and_hidden_or_vendored_files(offline):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("chart/Chart.yaml"))
    save("in/chart.tar.gz", packed.getvalue())
    manifests(app("web"), "in/web.yaml")
    for name in (".hidden.yaml", ".cache/a.yaml", "vendor/a.yaml", "a.txt"):
        manifests(app("other"), f"in/{name}")
    assert offline.observe("in", source="app").skipped == []
    assert set(resources(offline)) == {"web"}


def test_a_missing_path_and_a_folder_with_nothing_to_read_are_refused(offline):
    with pytest.raises(InputError, match=r"gone\.yaml does not exist"):
        offline.observe("gone.yaml", source="app")
    write("in/values.yaml", "replicas: 2\n")
    with pytest.raises(InputError, match="in holds no Kubernetes objects"):
        offline.observe("in", source="app")


def test_too_many_files_and_too_large_a_manifest_are_refused(offline, monkeypatch):
    monkeypatch.setattr(folders, "MAX_FILES", 1)
    path = manifests(app("web"), "in/web.yaml")
    manifests(app("cart"), "in/cart.yaml")
    with pytest.raises(InputError, match="in holds more than 1 files"):
        offline.observe("in", source="app")
    monkeypatch.setattr(inputs, "MAX_MANIFEST_BYTES", path.stat().st_size)
    assert offline.observe(path, source="app").changes
    monkeypatch.setattr(inputs, "MAX_MANIFEST_BYTES", path.stat().st_size - 1)
    with pytest.raises(InputError, match=r"web\.yaml: it is larger than"):
        offline.observe(path, source="app")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("resources: [../base]", "takes manifests from elsewhere"),
        ("resources: [git.example.test/shop/base]", "takes manifests from elsewhere"),
        ("namespace: shop", "add --namespace shop"),
    ],
)
def test_a_kustomization_that_deploys_something_else_is_refused(offline, text, words):
    manifests(app("web"), "in/web.yaml")
    write("in/kustomization.yaml", text)
    with pytest.raises(InputError, match=words):
        offline.observe("in", source="app")


def test_a_kustomizations_namespace_is_accepted_once_it_is_given(offline):
    manifests(app("web"), "in/web.yaml")
    write("in/kustomization.yaml", "namespace: shop")
    offline.observe("in", source="app", namespace="shop")
    assert set(resources(offline)) == {"shop/web"}


def test_two_compose_projects_with_one_service_name_get_a_warning(offline):
    write("in/a/compose.yaml", "services: {db: {image: x}}")
    write("in/b/compose.yaml", "services: {db: {image: y}, web: {image: z}}")
    assert offline.observe("in", source="app").warnings == [
        "db in in/b/compose.yaml and elsewhere were taken for the same; see --namespace."
    ]


def test_json_with_an_escaped_emoji_is_read_without_lines(offline):
    web = thing(
        "Deployment", "web", "apps/v1", None, {"annotations": {"a": "🚀"}}, spec=deployment("web")["spec"]
    )
    offline.observe(write("web.json", json.dumps(web, indent=2)), source="app")
    assert str(resources(offline)["web"].evidence[0]) == "web.json"


@pytest.mark.parametrize(
    ("text", "name"), [(yaml.safe_dump(deployment("web")), "web"), ('{"resource": "mailer"}', "mailer")]
)
def test_a_text_that_is_sent_may_be_manifests_or_graph_lines(text, name):
    assert [part.resource.id for part in inputs.read_posted_text(text, "shop").declared.parts] == [
        f"shop/{name}"
    ]


@pytest.mark.parametrize("text", ["services: {a: {image: x}}", "", "kind: List\napiVersion: v1\nitems: []"])
def test_a_text_that_is_sent_may_not_be_compose_or_describe_nothing(text):
    with pytest.raises(InputError, match="must be Kubernetes objects or graph lines"):
        inputs.read_posted_text(text, None)


def test_a_graph_line_is_a_store_by_its_name_unless_it_says_otherwise(offline):
    text = '{"resource": "cart-redis"}\n{"resource": "fake-redis", "store": false}'
    offline.observe(write("graph.jsonl", text), source="app")
    assert {key: (each.store, each.attributes) for key, each in resources(offline).items()} == {
        "cart-redis": (True, {"technology": "redis"}),
        "fake-redis": (False, {}),
    }
