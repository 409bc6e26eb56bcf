"""Download the public records that `data/real/sources.csv` lists: python -m training.fetch RECORDS"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from training.cases import Source, sources

DOCUMENTS = (".md", ".markdown", ".mdx", ".rst", ".adoc")


def fetch(source: Source, hub: str, folder: Path) -> None:
    """Copy the documents of one folder, as its commit has them. Nothing of the repository is run."""
    with tempfile.TemporaryDirectory() as scratch:

        def git(*arguments: str) -> bytes:
            return subprocess.run(
                ["git", "-C", scratch, *arguments], check=True, stdout=subprocess.PIPE
            ).stdout

        git("clone", "--quiet", "--bare", "--filter=blob:none", f"{hub}/{source.repository}", "clone")
        tree, draft = f"{source.commit}:{source.path.strip('.') and source.path}", Path(scratch) / "records"
        for name in git("-C", "clone", "ls-tree", "-r", "-z", "--name-only", tree).decode().split("\0"):
            if name.endswith(DOCUMENTS) and ".." not in name.split("/"):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(
                    git("-C", "clone", "show", f"{tree}{'' if tree.endswith(':') else '/'}{name}")
                )
        shutil.move(draft, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--hub", default="https://github.com", help="where the repositories are")
    args = parser.parse_args()
    args.records.mkdir(parents=True, exist_ok=True)
    for source in sources():
        if not (args.records / source.name).exists():
            print(f"{source.repository} ({source.licence})", flush=True)
            fetch(source, args.hub, args.records / source.name)


if __name__ == "__main__":
    main()
