"""A ledger on a network file system, where SQLite's write-ahead log does not work."""

import sqlite3
from contextlib import closing

import pytest
from helpers import write
from systems import EXPOSURE, manifests, shop

from decisis import Ledger
from decisis.store import file_systems


@pytest.fixture
def mount(project, monkeypatch, tmp_path_factory):
    def on(kind):
        table = f"/dev/sda1 / ext4 rw 0 0\nfiler:/home {project} {kind} rw 0 0\n"
        monkeypatch.setattr(
            file_systems, "_LINUX_MOUNTS", write(tmp_path_factory.mktemp("proc") / "m", table)
        )

    return on


def modes(project):
    found = set()
    for path in project.glob(".decisis/local/*.sqlite"):
        with closing(sqlite3.connect(path)) as connection:
            found.add(connection.execute("PRAGMA journal_mode").fetchone()[0])
    return found


def use(text):
    with Ledger.open() as ledger:
        ledger.observe(manifests([*shop(), EXPOSURE]), source="shop")
        assert ledger.guard(ledger.add(text).entries[0].id, not_public="cart-redis").findings
        with (state := ledger.internal.system.state).pinned() as pinned:
            ledger.forget("shop")
            assert (pinned.shares.sources(), state.shares.sources()) == (["shop"], [])
        ledger.purge(ledger.add(f"Not so: {text}").entries[0].id)


@pytest.mark.parametrize(("kind", "mode"), [("nfs4", "delete"), ("fuse.sshfs", "delete"), ("xfs", "wal")])
def test_the_write_ahead_log_is_used_only_on_a_local_disk(project, mount, kind, mode):
    mount(kind)
    use("Redis is private.")
    assert modes(project) == {mode}


def test_files_that_have_a_write_ahead_log_give_it_up(project, mount):
    use("Redis is private.")
    mount("cifs")
    use("The cart's store has no public address.")
    assert modes(project) == {"delete"}


def test_the_tables_of_mounts_are_read():
    assert file_systems.linux_mounts("//nas/a /mnt/my\\040team cifs rw 0 0\n") == {"/mnt/my team": "cifs"}
    listing = (
        "/dev/disk3s1 on / (apfs, local)\n//ana@nas/a on /Volumes/my team (smbfs, nodev, mounted by ana)\n"
    )
    assert file_systems.bsd_mounts(listing) == {"/": "apfs", "/Volumes/my team": "smbfs"}
