"""Matches the globs that say which files an entry governs."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase


def governs(globs: Iterable[str], refs: Iterable[str]) -> bool:
    """Return whether any of the globs matches any of the paths.

    A glob may name the file or a folder above it. `**/` stands for any number of folders, or for none.
    """
    return any(_matches(glob.removeprefix("./").rstrip("/"), ref) for glob in globs for ref in refs)


def _matches(glob: str, ref: str) -> bool:
    # Most globs fail on their first plain letters, and compiling a pattern costs far more.
    if not ref.startswith(re.split(r"[*?\[{]", glob, maxsplit=1)[0]):
        return False
    if braces := re.search(r"\{([^{}]*)\}", glob) if glob.count("{") <= 3 else None:
        before, after = glob[: braces.start()], glob[braces.end() :]
        return any(_matches(before + each + after, ref) for each in braces[1].split(","))
    # Routes such as `app/[id]/page.tsx` hold brackets that are no pattern.
    if ref == glob or ref.startswith(f"{glob}/"):
        return True
    return any(fnmatchcase(ref, form) for form in {glob, glob.replace("**/", ""), f"{glob}/*"})
