"""Tells which database, cache or broker something is, from its image, its name or an address's scheme."""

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
_TOOL_WORD = re.compile(
    r"exporter|operator|admin|commander|insight|express|dashboards?|ui|console|connect|client|cli"
    r"|backup|migrat\w+|init|setup|seed|consumer|producer|worker|proxy|manager|registry|mc|rest"
)
_TASK_VERBS = frozenset({"wait", "create", "init", "migrate", "setup", "seed", "backup", "restore", "check"})
_IMAGES = {"azure-sql-edge": "sqlserver", "oracle.com/database/": "oracle"}
_GENERIC = frozenset({"db", "database", "datastore"})


def technology_of(word: str) -> str:
    """Return the technology that a word stands for (`postgresql` for "postgres"), or an empty string."""
    return _TECHNOLOGIES.get(word.lower(), "")


def spellings(technology: str) -> list[str]:
    """Return every word that stands for the technology, its own name included."""
    return [word for word, name in _TECHNOLOGIES.items() if name == technology]


def store_kind(name: str, image: str = "") -> str:
    """Return the technology of the store that a workload runs, or an empty string if it runs none.

    It is `database` if only a name such as `orders-db` says so. A tool for a store, such as an exporter or a
    migration, is not one.
    """
    name_words, *path = (_words(each) for each in (name, *re.sub(r"[:@][^/]*$", "", image).split("/")[-2:]))
    if vendor := next((kind for part, kind in _IMAGES.items() if part in image), None):
        return vendor
    if any(map(_TOOL_WORD.fullmatch, (*name_words[-1:], *path[-1]))) or _TASK_VERBS.intersection(
        name_words[:1]
    ):
        return ""
    # A team's own `kafka-bridge` is not a broker, so when there is an image only the name's last word counts.
    clues = [
        *path[-1],
        *(path[0] if path[-1] == ["server"] else []),
        *(name_words[-1:] if image else name_words),
    ]
    found = next(filter(None, map(technology_of, clues)), "")
    return found or ("database" if _GENERIC.intersection(name_words[-1:]) else "")


def _words(text: str) -> list[str]:
    return [word.rstrip("0123456789") for word in re.findall(r"[a-z][a-z0-9]*", text.lower())]
