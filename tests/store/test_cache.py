"""The cache of vectors and verdicts only saves time, so no fault in it stops a command."""

from contextlib import closing

from decisis.store.cache import Cache


def test_a_cache_that_cannot_be_saved_works_in_memory_and_says_so(tmp_path, notices):
    (tmp_path / "file").write_text("")
    with closing(Cache(lambda: tmp_path / "file/cache.sqlite", notices)) as cache:
        cache.put("model", {"hash": b"numbers"})
        assert cache.get("model", ["hash"]) == {"hash": b"numbers"}
    assert len(notices.messages) == 1 and "will not be cached" in notices.messages[0]


def test_a_cache_with_damaged_pages_is_replaced(tmp_path, notices):
    path = tmp_path / "cache.sqlite"
    with closing(Cache(lambda: path, notices)) as cache:
        cache.put("model", {f"hash {number}": bytes(500) for number in range(100)})
    path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff"))
    with closing(Cache(lambda: path, notices)) as cache:
        assert cache.get("model", ["hash 7"]) == {}
        cache.put("model", {"hash 7": b"new"})
        assert cache.get("model", ["hash 7"]) == {"hash 7": b"new"}
    assert not notices.messages
