"""Times the server on 10,000 entries, and checks that no write is lost: python -m benchmarks.server"""

import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from benchmarks.timing import load, median, report, sentences, timed
from decisis import Ledger

CLIENTS, ROUNDS = 32, 20


class Client:
    """One connection to the API. A reply other than 200 fails the benchmark."""

    def __init__(self, address: str, token: str) -> None:
        self._connection = http.client.HTTPConnection(address, timeout=300)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.close = self._connection.close

    def call(self, path: str, body: object = None) -> dict:
        """POST the body, or GET the path if there is none, and return the reply's JSON."""
        self._connection.request("POST" if body else "GET", path, body and json.dumps(body), self._headers)
        reply = self._connection.getresponse()
        assert reply.status == 200, reply.read()
        return json.load(reply)

    def search(self, query: str) -> dict:
        """Return the result of a search."""
        return self.call(f"/api/search?{urlencode({'query': query})}")

    def add(self, text: str) -> str:
        """Record a statement, make sure that the judge checked it, and return the entry's id."""
        written = self.call("/api/entries", {"text": text})
        assert not written["unchecked"], written["unchecked"]
        return written["entries"][0]["id"]


def time_search_beside_writer(connect, queries: list[str], texts: list[str]) -> list[str]:
    """Print how much a steady writer slows a search, and return the ids that the writer added."""
    stop = threading.Event()

    def write() -> list[str]:
        with closing(connect()) as writer:
            return [writer.add(text) for text in texts if not stop.is_set()]

    with closing(connect()) as reader, ThreadPoolExecutor() as pool:
        reader.add(texts.pop())  # It loads the judge.
        idle = median(reader.search, queries)
        writing = pool.submit(write)
        time.sleep(1)
        busy = median(reader.search, queries * 3)
        assert not writing.done(), "the writer ran out of texts, or failed"
        stop.set()
    report("Search beside checked writes", busy, idle, "idle", "3 times as long")
    return writing.result()


def time_many_clients(connect, queries: list[str], texts: list[str]) -> list[str]:
    """Print the times of many clients at once, and return the ids that they added.

    Each client searches and lists, and makes two checked writes.
    """
    times, written = [], []

    def visit(number: int) -> None:
        rng = random.Random(number)
        with closing(connect()) as client:
            for turn in range(ROUNDS):
                times.append(timed(lambda: client.search(rng.choice(queries))))
                client.call("/api/entries?limit=20")
                if turn % 10 == number % 10:
                    written.append(client.add(texts.pop()))

    with ThreadPoolExecutor(CLIENTS) as pool:
        seconds = timed(lambda: list(pool.map(visit, range(CLIENTS))))
    requests, typical = 2 * len(times) + len(written), statistics.median(times) * 1000
    print(f"{CLIENTS} clients: {requests:,} requests in {seconds:.0f} s; median search {typical:.0f} ms")
    return written


def main() -> None:
    """Run both measurements against a fresh server. Exit with 1 if an acknowledged write is missing."""
    texts, fresh = sentences(random.Random(0))
    command = [sys.executable, "-m", "decisis", "serve", "--port", "0", "--rate", "1000000"]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        with Ledger.open() as ledger:
            load(ledger, texts[:10_000], Path(scratch))
            token = ledger.access.create("benchmark", "writer")
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = urlsplit([server.stdout.readline() for _ in range(2)][1].strip()).netloc
                written = time_search_beside_writer(
                    lambda: Client(address, token), fresh[:100], fresh[100:220]
                )
                written += time_many_clients(lambda: Client(address, token), fresh[:100], fresh[220:])
            finally:
                server.terminate()
        with Ledger.open() as ledger:
            lost = set(written) - {entry.id for entry in ledger.entries()}
        print(f"{len(written)} writes acknowledged, {len(lost)} lost")
    sys.exit(bool(lost))


if __name__ == "__main__":
    main()
