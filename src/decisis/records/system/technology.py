"""Which database, cache or broker something is, by its image, its name or an address's scheme."""

import re

_SPELLINGS = {
    "postgresql": "postgres postgis timescaledb pgvector spilo pgsql",
    "mysql": "mariadb percona",
    "sqlserver": "mssql",
    "mongodb": "mongo",
    "redis": "rediss valkey keydb dragonfly",
    "rabbitmq": "amqp amqps",
    "kafka": "redpanda",
    "cassandra": "scylla scylladb",
    "cockroachdb": "cockroach",
    "activemq": "artemis",
    "mqtt": "mosquitto emqx mqtts",
}
_OTHERS = """oracle memcached elasticsearch opensearch solr meilisearch typesense clickhouse influxdb neo4j
couchdb couchbase dynamodb etcd zookeeper nats pulsar minio qdrant milvus weaviate rethinkdb arangodb tidb"""
_TECHNOLOGIES = {name: name for name in _OTHERS.split()} | {
    spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others.split())
}
_TOOL = re.compile(
    r"exporter|operator|admin|commander|insight|express|dashboards?|ui|console|connect|client|cli"
    r"|backup|migrat\w+|init|setup|seed|consumer|producer|worker|proxy|manager|registry|mc|rest"
)
_CHORES = frozenset({"wait", "create", "init", "migrate", "setup", "seed", "backup", "restore", "check"})
_IMAGES = {"azure-sql-edge": "sqlserver", "oracle.com/database/": "oracle"}
_GENERIC = frozenset({"db", "database", "datastore"})


def technology_of(word: str) -> str:
    return _TECHNOLOGIES.get(word.lower(), "")


def spellings(technology: str) -> list[str]:
    return [word for word, name in _TECHNOLOGIES.items() if name == technology]


def store_kind(name: str, image: str = "") -> str:
    """The technology, `database` if only the name says so, or nothing."""
    named, *path = (_words(each) for each in (name, *re.sub(r"[:@][^/]*$", "", image).split("/")[-2:]))
    if vendor := next((kind for part, kind in _IMAGES.items() if part in image), None):
        return vendor
    if any(map(_TOOL.fullmatch, (*named[-1:], *path[-1]))) or _CHORES.intersection(named[:1]):
        return ""
    # A team's own `kafka-bridge` is no broker. So beside an image, a name tells only by its last word.
    telling = [*path[-1], *(path[0] if path[-1] == ["server"] else []), *(named[-1:] if image else named)]
    found = next(filter(None, map(technology_of, telling)), "")
    return found or ("database" if _GENERIC.intersection(named[-1:]) else "")


def _words(text: str) -> list[str]:
    return [word.rstrip("0123456789") for word in re.findall(r"[a-z][a-z0-9]*", text.lower())]
