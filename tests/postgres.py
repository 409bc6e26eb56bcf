"""A real PostgreSQL server of the tests' own, in a temporary folder."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg


def programs():
    """The folder with initdb, if that installation has pgvector. POSTGRES_BIN may name it."""
    found = shutil.which("initdb", path=os.environ.get("POSTGRES_BIN"))
    folders = [Path(found).resolve().parent] if found else []
    for folder in [*folders, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)]:
        if (folder / "pg_config").exists():
            share = subprocess.run(
                [folder / "pg_config", "--sharedir"], capture_output=True, text=True
            ).stdout
            if (Path(share.strip()) / "extension/vector.control").exists():
                return folder
    return None


class Server:
    def __init__(self, folder, *, durable=False):
        self._programs, self._data = folder, Path(tempfile.mkdtemp(prefix="decisis-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._data, self._user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._options = f"-p {self.port} -k {self._data} -c listen_addresses=127.0.0.1"
        self._options += " -c shared_buffers=512MB" if durable else " -c fsync=off"
        self._numbers = itertools.count()
        self.run(
            "initdb", "-D", self._data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"
        )
        self.start()

    def run(self, program, *arguments, **options):
        command = [self._programs / program, *arguments]
        return subprocess.run(
            command, user=self._user, cwd=self._data, check=True, capture_output=True, **options
        ).stdout

    def start(self):
        self.run("pg_ctl", "-D", self._data, "-l", self._data / "log", "-w", "-o", self._options, "start")

    def crash(self):
        self.run("pg_ctl", "-D", self._data, "-m", "immediate", "-w", "stop")

    def close(self):
        self.crash()
        shutil.rmtree(self._data)

    def url(self, database="postgres", user="postgres"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"ledger{next(self._numbers)}"
        sql(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

    def drop(self, url):
        sql(self.url(), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []
