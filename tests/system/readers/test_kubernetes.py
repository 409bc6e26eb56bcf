import json

import pytest
import yaml
from helpers import holders, write
from systems import (
    EXPOSURE,
    app,
    binding,
    calls,
    decide,
    deploy,
    deployment,
    detect,
    manifests,
    pod,
    policy,
    public,
    query,
    resources,
    service,
    shop,
    thing,
    traffic,
)

from decisis import InputError
from decisis.records.system.technology import store_kind
from decisis.system.readers.addresses import addresses_in_setting

GATEWAY = "gateway.networking.k8s.io/v1"


@pytest.mark.parametrize(
    ("key", "value", "hosts"),
    [
        ("CART_ADDR", "cart:7070", ["cart"]),
        ("DB_HOST", "db", ["db"]),
        ("mongo", "user-db:27017", ["user-db"]),
        ("URL", "postgres://app:p@ss/w0rd@db.shop.svc:5432/app?sslmode=disable", ["db.shop.svc"]),
        ("URL", "postgres://app:12/3?x@db/app", ["db"]),
        ("SPRING_DATASOURCE_URL", "jdbc:postgresql://ledger-db:5432/ledger", ["ledger-db"]),
        ("CONNECTION", "Host=db;Username=app;Password=other:1234", ["db"]),
        ("DSN", "app:hunter2@tcp(mysql:3306)/app", ["mysql"]),
        ("BROKERS", "kafka-0:9092,kafka-1:9092", ["kafka-0", "kafka-1"]),
        ("NODES", "http://a:9200,http://b:9200", ["a", "b"]),
        ("TARGET", "dns:///quotes:50051", ["quotes"]),
        ("JAVA_OPTS", "-Xmx1g -Dredis.host=cache", ["cache"]),
        ("CDN_URL", "https://cdn.example.com/@scope/x", ["cdn.example.com"]),
        ("TOKEN_SERVICE_ADDR", "tokens:80", ["tokens"]),
        *[
            ("ADDR", value, [])
            for value in ("0.0.0.0:80", ":8080", "http://*:7070", "localhost:1", "$(UNSET):80")
        ],
        *[(key, "cart:8080", []) for key in ("DB_PASSWORD", "apiKey", "CORS_ORIGIN", "NO_PROXY", "IMAGE")],
        *[(key, "db", ["db"]) for key in ("PGHOST", "DB_HOST_READ", "IMAGE_PROVIDER_HOST")],
        ("AUTH", "http://auth:80", ["auth"]),
        ("DSN", "root:pw@tcp(my)/db", ["my"]),
        ("DSN", "mysql:host=my;dbname=x", ["my"]),
        ("URL", "postgres://u:ab@cd?x@db:5432/x", ["db"]),
        *[
            ("URL", value, [])
            for value in ("slack://token/b/c", "sqlite3:///data.db", "postgresql:///mydb", "none")
        ],
        ("APP_URL", "https://shop.example.com", []),
        ("OTEL_SERVICE_NAME", "cart", []),
        ("POSTGRES_DB", "cart", []),
    ],
)
def test_only_hosts_are_taken_from_a_setting(key, value, hosts):
    assert [each.host for each in addresses_in_setting(key, value)] == hosts


def test_an_address_becomes_a_call_between_workloads_with_its_line(offline):
    path = manifests(
        [deployment("web", {"MAIL_ADDR": "mail:5000"}), deployment("mailer"), service("mail", "mailer")]
    )
    offline.observe(path, source="app")
    [call] = [each for each in offline.graph().relations if each.kind == "calls"]
    [place] = call.evidence
    assert (call.from_, call.to, call.basis, place.ref, place.source) == (
        "web",
        "mailer",
        "declared",
        "k8s.yaml",
        "app",
    )
    assert "mail:5000" in path.read_text().splitlines()[place.line - 1]


def test_a_host_resolves_in_the_callers_namespace_unless_it_names_another(offline):
    env = {"A_URL": "http://db", "B_URL": "http://db.other.svc.cluster.local", "C_HOST": "set-0.set"}
    deploy(
        offline,
        [
            deployment("web", env, "shop"),
            *app("db", None, "shop"),
            *app("db", None, "other"),
            *app("set", None, "shop"),
        ],
    )
    assert calls(offline) == {("shop/web", each) for each in ("shop/db", "other/db", "shop/set")}


def test_a_host_that_nothing_serves_is_outside_and_a_mere_word_is_nothing(offline):
    env = {
        "LEGACY_ADDR": "legacy:80",
        "PAY_URL": "https://api.stripe.com/v1",
        "BACKEND": "memory",
        "OWNER": "app:1000",
    }
    deploy(offline, [deployment("web", env)])
    assert set(resources(offline, "external")) == {"legacy", "api.stripe.com"}


def test_an_external_name_leads_to_its_target(offline):
    alias = thing("Service", "db", spec={"type": "ExternalName", "externalName": "db.vendor.com"})
    deploy(offline, [deployment("web", {"DB_HOST": "db"}), alias])
    assert calls(offline) == {("web", "db.vendor.com")}


def test_config_maps_and_references_are_followed_and_env_wins(offline):
    web = deployment(
        "web",
        {"B_HOST": "c", "NAME": "d", "D_URL": "http://$(NAME):80", "E_URL": "http://$$(NAME)"},
        container={"envFrom": [{"configMapRef": {"name": "m"}}], "args": ["--upstream", "e:80"]},
    )
    deploy(
        offline,
        [
            web,
            thing("ConfigMap", "m", data={"A_HOST": "a", "B_HOST": "b"}),
            *(o for n in "abcde" for o in app(n)),
        ],
    )
    assert calls(offline) == {("web", each) for each in "acde"}


def test_a_missing_namespace_is_the_users_to_give(offline):
    objects = [deployment("web", {"DB_HOST": "db"}, "shop"), *app("db")]
    assert "--namespace shop" in deploy(offline, objects).warnings[0]
    assert not deploy(offline, objects, namespace="shop").warnings
    assert calls(offline) == {("shop/web", "shop/db")}


def route(home=None, parent=None, **backend):
    spec = {
        "parentRefs": [parent or {"name": "edge"}],
        "rules": [{"backendRefs": [{"name": "web", **backend}]}],
    }
    return thing("HTTPRoute", "r", GATEWAY, home, spec=spec)


def gateway(takes="Same", kind="istio"):
    listeners = [{"name": "http", "allowedRoutes": {"namespaces": {"from": takes}}}]
    return thing("Gateway", "edge", GATEWAY, spec={"gatewayClassName": kind, "listeners": listeners})


def ingress(**spec):
    return thing("Ingress", "i", "networking.k8s.io/v1", spec=spec)


FOREIGN = route("other", {"name": "edge", "namespace": "default"}, namespace="default")
GRANT = thing(
    "ReferenceGrant",
    "g",
    GATEWAY,
    spec={"from": [{"kind": "HTTPRoute", "namespace": "other"}], "to": [{"kind": "Service"}]},
)
INTERNAL = {"annotations": {"service.beta.kubernetes.io/aws-load-balancer-scheme": "internal"}}
TO_WEB = {"http": [{"route": [{"destination": {"host": "web"}}]}]}


@pytest.mark.parametrize(
    ("extra", "exposed"),
    [
        ([], False),
        ([service("x", "web", type="NodePort")], True),
        ([service("x", "web", externalIPs=["203.0.113.4"])], True),
        ([service("x", "web", metadata=INTERNAL, type="LoadBalancer")], False),
        ([service("x", "web", "other", type="LoadBalancer")], False),
        ([thing("Service", "x", spec={"type": "LoadBalancer", "selector": {}})], False),
        ([ingress(defaultBackend={"service": {"name": "web"}})], True),
        ([ingress(rules=[{"http": {"paths": [{"backend": {"serviceName": "web"}}]}}])], True),
        ([ingress(ingressClassName="nginx-internal", defaultBackend={"service": {"name": "web"}})], False),
        ([thing("Route", "r", "route.openshift.io/v1", spec={"to": {"name": "web"}})], True),
        ([thing("Route", "r", "route.openshift.io/v1", spec={"to": {"name": "web", "weight": 0}})], False),
        (
            [thing("IngressRoute", "r", "traefik.io/v1", spec={"routes": [{"services": [{"name": "web"}]}]})],
            True,
        ),
        ([gateway(), route()], True),
        ([route()], True),
        ([gateway(kind="gke-l7-rilb"), route()], False),
        ([gateway(), route(weight=0)], False),
        ([route(parent={"kind": "Service", "name": "web"})], False),
        ([gateway(), FOREIGN, GRANT], False),
        ([gateway("All"), FOREIGN], False),
        ([gateway("All"), FOREIGN, GRANT], True),
        ([thing("VirtualService", "v", "networking.istio.io/v1", spec=TO_WEB)], False),
        (
            [thing("VirtualService", "v", "networking.istio.io/v1", spec=TO_WEB | {"gateways": ["edge"]})],
            True,
        ),
    ],
)
def test_what_makes_a_workload_public(offline, extra, exposed):
    deploy(offline, [*app("web"), *extra])
    assert public(offline) == ({"web"} if exposed else set())


def test_one_source_can_expose_and_govern_anothers_workloads(offline):
    deploy(offline, shop())
    deploy(offline, [EXPOSURE, policy("p", "cart-redis", "cart")], source="extras")
    redis = resources(offline)["cart-redis"]
    assert (redis.public, redis.store, redis.isolation) == (True, True, ("ingress",))
    offline.forget("extras")
    assert not public(offline) and len(resources(offline)) == 3


WEB = {"podSelector": {"matchLabels": {"app": "web"}}}
ELSEWHERE = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "other"}}}


@pytest.mark.parametrize(
    ("rules", "isolated", "blocked"),
    [
        ([], True, True),
        ([{}], False, False),
        ([{"from": [WEB]}], True, False),
        ([{"from": [WEB | ELSEWHERE]}], True, True),
        ([{"from": [WEB, ELSEWHERE]}], True, False),
        ([{"from": [{"namespaceSelector": {}}]}], True, False),
        (
            [
                {
                    "from": [
                        {
                            "podSelector": {
                                "matchExpressions": [{"key": "tier", "operator": "NotIn", "values": ["x"]}]
                            }
                        }
                    ]
                }
            ],
            True,
            False,
        ),
        ([{"ports": [{"port": 9090}]}], True, True),
        ([{"ports": [{"port": "http"}]}], False, False),
        ([{"from": [WEB], "ports": [{"port": 8000, "endPort": 8100}]}], True, False),
    ],
)
def test_a_policy_protects_only_as_far_as_its_rules_do(offline, rules, isolated, blocked):
    cart = app("cart", container={"ports": [{"containerPort": 8080, "name": "http"}]})
    deploy(offline, [deployment("web", {"CART_ADDR": "cart:80"}), *cart, policy("p", "cart", ingress=rules)])
    assert resources(offline)["cart"].isolation == (("ingress",) if isolated else ())
    assert bool(offline.graph().blocked) == blocked


def owned(kind, name, owner, owner_name, hashed=None):
    template = pod("web", labels={"pod-template-hash": hashed} if hashed else {})
    metadata = template["metadata"] | {
        "ownerReferences": [{"kind": owner, "name": owner_name, "controller": True}]
    }
    return thing(
        kind, name, metadata=metadata, spec=template["spec"] if kind == "Pod" else {"template": template}
    )


def test_pods_fold_into_their_controller(offline):
    items = [
        owned("Pod", "web-abc-1", "ReplicaSet", "web-abc", "abc"),
        owned("Pod", "web-def-2", "ReplicaSet", "web-def", "def"),
        owned("Pod", "backup-29123456-x", "Job", "backup-29123456"),
        owned("Pod", "etcd-node1", "Node", "node1"),
    ]
    bare = [
        {key: value for key, value in each.items() if key not in ("kind", "apiVersion")} for each in items
    ]
    offline.observe(
        write("pods.json", json.dumps({"apiVersion": "v1", "kind": "PodList", "items": bare}, indent="\t")),
        source="app",
    )
    assert set(resources(offline)) == {"web", "backup", "etcd"}


def test_an_old_replica_set_does_not_speak_for_its_deployment(offline):
    stale = owned("ReplicaSet", "web-old", "Deployment", "web")
    stale["spec"]["template"] = pod("web", {"OLD_ADDR": "old:80"})
    deploy(offline, [thing("List", "", items=[deployment("web"), stale])])
    assert set(resources(offline)) == {"web"} and not calls(offline)


def test_moved_lines_replicas_and_the_default_accounts_spelling_are_no_change(offline):
    deploy(offline, shop())
    again = shop(serviceAccountName="default")
    again[0]["spec"]["replicas"] = 9
    assert deploy(offline, again[::-1]).changes == 0
    assert resources(offline)["web"].evidence[0].line > 20


def test_no_secret_is_stored(offline, project):
    env = {
        "DB_PASSWORD": "canary-one:1234",
        "DB_URL": "postgres://u:canary-two@db/x?token=canary-three",
        "X_URL": "http://$(DB_PASSWORD)/",
    }
    applied = {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "canary-four"}}
    secret = thing("Secret", "s", metadata=applied, stringData={"HOST": "canary-five"})
    web = deployment(
        "web", env, labels={"api-token": "canary-six"}, container={"args": ["--password", "canary-seven:99"]}
    )
    deploy(offline, [web, secret, thing("ConfigMap", "m", data={"password": "canary-eight"})])
    detect(offline)
    assert calls(offline) == {("web", "db")} and not holders(project / ".decisis", "canary")


BOMB = "a: &a0 [x, x]\n" + "".join(f"b{n}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
GOOD = yaml.safe_dump(deployment("web"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "it is empty"),
        ("# nothing was rendered\n---\n", "it is empty"),
        ("a: [1\nb: 2", "not valid YAML"),
        ("title: notes\n", "no Kubernetes objects"),
        (GOOD + "---\napiVersion: apps/v1\n", "cut short"),
        (GOOD[: GOOD.index("spec:")], "no containers"),
        (GOOD.replace("name: web", "name: {{ .Release.Name }}"), "render it first"),
        (GOOD.replace("shop/web:1", "'{{ .Values.image }}'"), "render it first"),
        ("{{- if .Values.on }}\n" + GOOD, "render it first"),
        (GOOD.replace("kind: Deployment", "kind: deployment"), "no kind of object"),
        (GOOD.replace("env: []", "env: 5"), "a list was expected"),
        (GOOD.replace("env: []", "env: [A=b]"), "a mapping was expected"),
        (GOOD.replace("shop/web:1", "[a]"), "a single value was expected"),
        (GOOD.replace("shop/web:1", "*image"), "an alias has no anchor"),
        (GOOD.replace("name: web", "name: ${NAME}"), "render it first"),
        (GOOD.replace("name: web", "title: web"), "this Deployment has no name"),
        (
            yaml.safe_dump(policy("p", "web", podSelector={"matchExpressions": [{"operator": "Is"}]})),
            "operator must be one of",
        ),
        (GOOD.replace("shop/web:1", "${IMAGE}"), "render it first"),
        ('{"apiVersion": "v1", "kind": "List", "items": []}', "decisis forget"),
        pytest.param(BOMB, "aliases expand", id="bomb"),
        pytest.param("a: " + "[" * 200_000, "nest", id="deep"),
        pytest.param(
            "a: &a0 [x]\n" + "".join(f"b{n}: &a{n + 1} [*a{n}]\n" for n in range(500)),
            "nested more than",
            id="chain",
        ),
    ],
)
def test_broken_input_is_refused_whole_and_deletes_nothing(offline, text, words):
    deploy(offline, shop())
    before = offline.graph()
    with pytest.raises(InputError, match=words):
        offline.observe(write("bad.yaml", text), source="app")
    assert offline.graph() == before


def test_a_folder_skips_other_files_but_not_broken_or_unrendered_ones(offline):
    manifests([*shop(), thing("ConfigMap", "m", data={"alert": "{{ .Values.x }}"})], "deploy/a/app.YML")
    write("deploy/values.yaml", "replicas: 2\n")
    write("deploy/kustomization.yaml", "resources: [a/app.YML]\n")
    assert [each.ref for each in offline.observe("deploy", source="app").skipped] == ["deploy/values.yaml"]
    write("deploy/kustomization.yaml", "namePrefix: prod-\n")
    with pytest.raises(InputError, match="kubectl kustomize"):
        offline.observe("deploy", source="app")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_manifests_read_the_same_however_they_were_saved(offline, encoding):
    path = manifests(shop())
    offline.observe(path, source="app")
    path.write_bytes(("# café\n" + path.read_text()).replace("\n", "\r\n").encode(encoding))
    assert offline.observe(path, source="app").changes == 0


@pytest.mark.parametrize("text", ["", "Error: no such chart", "apiVersion: apps/v1", '{"api'])
def test_a_file_that_stops_being_a_manifest_is_no_deletion(offline, text):
    manifests(app("cart"), "deploy/cart.yaml")
    web = manifests(app("web"), "deploy/web.yaml")
    offline.observe("deploy", source="app")
    web.write_text(text)
    with pytest.raises(InputError, match=r"deploy/web\.yaml described part of the system"):
        offline.observe("deploy", source="app")
    web.unlink()
    assert offline.observe("deploy", source="app").changes


def test_a_services_name_stands_for_every_version_behind_it(offline):
    versions = [
        deployment(f"reviews-{v}", {"DB_HOST": "db"}, labels={"app": "reviews"}) for v in ("v1", "v2")
    ]
    deploy(
        offline, [*versions, service("reviews"), *app("db"), deployment("web", {"REVIEWS_HOST": "reviews"})]
    )
    traffic(offline, query("reviews.default", "db"))
    entry = decide(offline, "Reviews are kept apart.")
    assert not offline.guard(entry, only_caller=("reviews", "db")).findings
    assert len(offline.guard(entry, no_call=("web", "reviews")).findings) == 2


def test_a_charts_test_pod_is_not_part_of_the_system(offline):
    deploy(
        offline,
        [*app("web"), thing("Pod", "web-test-connection", spec=pod("web", restartPolicy="Never")["spec"])],
    )
    assert set(resources(offline)) == {"web"}


@pytest.mark.parametrize(
    ("name", "image", "kind"),
    [
        ("sessions", "redis:7-alpine", "redis"),
        ("orders-db", "shop/seeded:1", "database"),
        ("demo-kafka", "demo:1-kafka", "kafka"),
        ("sql", "mcr.microsoft.com/mssql/server:2022", "sqlserver"),
        *[(name, "busybox", "") for name in ("wait-for-db", "dns-d66bf76db", "kafka-bridge")],
        *[("x", image, "") for image in ("mongo-express", "confluentinc/cp-kafka-rest")],
    ],
)
def test_what_is_a_store(name, image, kind):
    assert store_kind(name, image) == kind


@pytest.mark.parametrize(
    ("kind", "spec", "namespace", "isolation"),
    [
        ("PeerAuthentication", {"mtls": {"mode": "STRICT"}}, None, ("mtls",)),
        ("PeerAuthentication", {"mtls": {"mode": "STRICT"}}, "istio-system", ("mtls",)),
        ("PeerAuthentication", {"mtls": {"mode": "STRICT"}}, "other", ()),
        ("PeerAuthentication", {"mtls": {"mode": "PERMISSIVE"}}, None, ()),
        ("AuthorizationPolicy", {}, None, ("authorization",)),
        ("AuthorizationPolicy", {"rules": [{}]}, None, ()),
        ("AuthorizationPolicy", {"action": "AUDIT"}, None, ()),
        ("AuthorizationPolicy", {"selector": {"matchLabels": {"app": "cart"}}}, None, ()),
    ],
)
def test_what_a_mesh_policy_enforces(offline, kind, spec, namespace, isolation):
    deploy(offline, [deployment("web"), thing(kind, "p", "security.istio.io/v1", namespace, spec=spec)])
    assert resources(offline)["web"].isolation == isolation


def test_a_change_to_a_mesh_policys_rules_is_a_change(offline):
    def allow(method):
        rules = [{"to": [{"operation": {"methods": [method]}}]}]
        return deploy(
            offline, [thing("AuthorizationPolicy", "p", "security.istio.io/v1", spec={"rules": rules})]
        )

    allow("GET")
    assert [allow("GET").changes, allow("DELETE").changes] == [0, 1]


def test_accounts_roles_bindings_and_webhooks_show_what_they_allow(offline):
    cloud = {"annotations": {"eks.amazonaws.com/role-arn": "billing"}}
    rules = [
        {"verbs": ["get", "list"], "resources": ["pods"]},
        {"verbs": ["get"], "resources": ["configmaps"], "resourceNames": ["b", "a"]},
    ]
    hooks = [{"rules": [{"operations": ["CREATE"], "resources": ["pods"]}]}]
    deploy(
        offline,
        [
            deployment("web", serviceAccountName="robot"),
            thing("ServiceAccount", "robot", metadata=cloud),
            thing("ClusterRole", "viewer", "rbac.authorization.k8s.io/v1", rules=rules),
            binding("robot", "viewer"),
            thing(
                "MutatingWebhookConfiguration", "inject", "admissionregistration.k8s.io/v1", webhooks=hooks
            ),
        ],
    )
    graph = offline.graph()
    assert {each.id: each.privileges for each in graph.resources if each.kind != "workload"} == {
        "serviceaccount:robot": ("acts as billing",),
        "clusterrole:viewer": ("get configmaps a,b", "get pods", "list pods"),
        "rolebinding:robot-viewer": ("viewer for ServiceAccount robot",),
        "mutatingwebhookconfiguration:inject": ("CREATE pods",),
    }
    assert {each.id for each in graph.relations} >= {
        "web uses_identity serviceaccount:robot",
        "rolebinding:robot-viewer binds clusterrole:viewer",
        "rolebinding:robot-viewer grants serviceaccount:robot",
    }


@pytest.mark.parametrize(("team", "exposed"), [("shop", {"web"}), ("other", set())])
def test_a_listener_takes_routes_from_the_namespaces_that_it_selects(offline, team, exposed):
    edge = gateway("Selector")
    edge["spec"]["listeners"][0]["allowedRoutes"]["namespaces"]["selector"] = {
        "matchLabels": {"team": "shop"}
    }
    deploy(
        offline,
        [*app("web"), edge, route(), thing("Namespace", "default", metadata={"labels": {"team": team}})],
    )
    assert public(offline) == exposed


@pytest.mark.parametrize(
    ("options", "exposure"),
    [
        ({"hostNetwork": True}, ("the host's network",)),
        ({"container": {"ports": [{"hostPort": 80}]}}, ("host port 80",)),
        ({"container": {"ports": [{"hostPort": 80, "hostIP": "127.0.0.1"}]}}, ()),
    ],
)
def test_a_pod_can_expose_itself(offline, options, exposure):
    deploy(offline, [deployment("web", **options)])
    assert resources(offline)["web"].exposure == exposure


def test_a_pods_privileges(offline):
    context = {"securityContext": {"privileged": True, "capabilities": {"add": ["net_admin"]}}}
    deploy(
        offline, [deployment("web", container=context, hostPID=True, volumes=[{"hostPath": {"path": "/"}}])]
    )
    assert resources(offline)["web"].privileges == (
        "capability NET_ADMIN",
        "hostPID",
        "mounts /",
        "privileged",
    )


def test_a_variable_may_come_from_a_config_maps_key_or_the_pods_own_fields(offline):
    sources = {
        "A_HOST": {"configMapKeyRef": {"name": "m", "key": "first"}},
        "NS": {"fieldRef": {"fieldPath": "metadata.namespace"}},
        "APP": {"fieldRef": {"fieldPath": "metadata.labels['app']"}},
    }
    env = [{"name": name, "valueFrom": source} for name, source in sources.items()]
    env.append({"name": "DB_HOST", "value": "$(APP)-db.$(NS).svc"})
    objects = [deployment("web", container={"env": env}), thing("ConfigMap", "m", data={"first": "a"})]
    deploy(offline, [*objects, *app("a"), *app("web-db")], namespace="shop")
    assert calls(offline) == {("shop/web", "shop/a"), ("shop/web", "shop/web-db")}


def test_a_service_for_one_pod_of_a_stateful_set_exposes_the_set(offline):
    spec = {"type": "NodePort", "selector": {"statefulset.kubernetes.io/pod-name": "db-0"}}
    sets = [thing("StatefulSet", name, "apps/v1", spec={"template": pod(name)}) for name in ("db", "queue")]
    deploy(offline, [*sets, thing("Service", "first", spec=spec)])
    assert public(offline) == {"db"}


def test_a_duplicate_and_a_kind_that_is_not_read_get_warnings(offline):
    objects = [
        deployment("web"),
        deployment("web", image="web:2"),
        thing("Topic", "t", "kafka.strimzi.io/v1"),
    ]
    duplicate, unread = deploy(offline, objects).warnings
    assert duplicate.startswith("Deployment web is in both k8s.yaml:1 and k8s.yaml:")
    assert unread == "These kinds are not read, so what they do is missing: Topic."
    assert resources(offline)["web"].attributes["image"] == "web:2"
