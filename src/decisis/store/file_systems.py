"""Tells whether a folder is on a network file system, where SQLite cannot share memory between processes."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

_NETWORK = re.compile(
    r"nfs\d?|cifs|smb\w*|afpfs|afs|webdav|ceph|lustre|gpfs|gfs2|ocfs2|beegfs|vboxsf|prl_fs|9p"
    r"|(?:fuse\.)?(?:sshfs|glusterfs|ceph-fuse|rclone|s3fs|gcsfuse|juicefs|vmhgfs-fuse)"
)
_LINUX_MOUNTS = Path("/proc/self/mounts")
_DRIVE_REMOTE = 4


def is_on_network(folder: Path) -> bool:
    """Return whether the folder is on a network file system. Where that cannot be told, it is not."""
    real = Path(os.path.realpath(folder))
    if sys.platform == "win32":
        import ctypes

        return bool(ctypes.windll.kernel32.GetDriveTypeW(real.anchor) == _DRIVE_REMOTE)
    mounts = _mounts()
    kind = next((mounts[str(each)] for each in (real, *real.parents) if str(each) in mounts), "")
    return bool(_NETWORK.fullmatch(kind))


def _mounts() -> Mapping[str, str]:
    """Return the type of each mounted file system, by its folder."""
    try:
        if _LINUX_MOUNTS.exists():
            return linux_mounts(os.fsdecode(_LINUX_MOUNTS.read_bytes()))
        import subprocess

        return bsd_mounts(os.fsdecode(subprocess.run(["/sbin/mount"], capture_output=True).stdout))
    except OSError:  # A sandbox may hide both.
        return {}


def linux_mounts(table: str) -> dict[str, str]:
    """Return the types by folder in Linux's table of mounts, which writes a space as an octal escape."""
    rows = re.findall(r"^\S+ (\S+) (\S+) ", table, re.M)
    return {re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), folder): kind for folder, kind in rows}


def bsd_mounts(listing: str) -> dict[str, str]:
    """Return the types by folder in what `mount` prints on macOS and FreeBSD."""
    return dict(re.findall(r"^.+? on (/.*) \((\w+)[,)]", listing, re.M))
