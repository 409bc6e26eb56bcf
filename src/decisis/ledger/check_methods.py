"""Holds the methods of Ledger that look for conflicts."""

import os
from collections.abc import Sequence
from pathlib import Path

from decisis.ledger.arguments import StrPath, listed, optional_topic
from decisis.ledger.internals import Internals
from decisis.readers.statements import clean_plan, clean_text
from decisis.records.documents import Statement
from decisis.records.results import Audit, BranchChecked, Checked, Comparison, Preflight, Written


class CheckMethods:
    """Checks statements, files and branches. What could not be checked is named in `unchecked`."""

    internal: Internals

    def audit(self, *paths: StrPath) -> Audit:
        """Check files against each other, writing nothing.

        With no path, check the ledger instead, and raise a question for each unsettled conflict.

        Raises InputError for a missing path or an unreadable named file, and StoreError.
        """
        from decisis.decisions.checks.audit import audit_files, audit_ledger

        core = self.internal.fresh_core()
        return audit_files(core, core.working_tree.gather(paths)) if paths else audit_ledger(core)

    def check(self, material: str | Sequence[str] | Written, *, topic: str | None = None) -> Checked:
        """Check a statement or a plan, several, or the entries of an earlier write. Writes nothing.

        Raises InputError for an empty or oversized text, and StoreError.
        """
        from decisis.decisions.checks.statements import check_statements, check_write

        if isinstance(material, Written):
            return check_write(self.internal.fresh_core(), material, optional_topic(topic))
        statements = [Statement(clean_plan(text)) for text in listed(material)]
        return check_statements(self.internal.fresh_core(), statements, optional_topic(topic))

    def check_base(
        self, base: str, *, paths: Sequence[StrPath] = (), untracked: bool = True
    ) -> BranchChecked:
        """Check what the working tree adds to the git commit `base`. Writes nothing.

        `paths` limit where records are looked for. Without `untracked`, only files that git knows count.

        Raises InputError outside a git repository or for an unknown commit, and StoreError.
        """
        from decisis.decisions.checks.base import check_base

        return check_base(self.internal.fresh_core(), base, list(map(Path, listed(paths))), untracked)

    def preflight(self, topic: str, *, paths: Sequence[StrPath] = ()) -> Preflight:
        """Return the entries that bear on a topic or govern some files, and every question that waits.

        Raises InputError for an empty topic, and StoreError.
        """
        from decisis.decisions.checks.preflight import preflight

        core = self.internal.fresh_core()
        refs = [core.working_tree.named(os.fspath(path)) for path in listed(paths)]
        return preflight(core, clean_text(topic, "topic"), refs)

    def compare(self, prior: str, new: str) -> Comparison:
        """Return the judge's verdict on two texts. It needs no ledger.

        Raises InputError for an empty or oversized text.
        """
        return self.compare_pairs([(prior, new)])[0]

    def compare_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[Comparison]:
        """Return the judge's verdict on each (prior, new), in order. It needs no ledger.

        Raises InputError for an empty or oversized text.
        """
        from decisis.decisions.checks.compare import compare

        return compare(self.internal.core, [(clean_text(prior), clean_text(new)) for prior, new in pairs])
