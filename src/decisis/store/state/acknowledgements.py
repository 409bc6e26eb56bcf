"""Works out which findings are acknowledged, for the watcher and for hooks alike.

The state file holds findings as `open`. Acknowledgements are events in the journal, so that every clone has
them. Hooks import this module, so it reads plain JSON and imports no records.
"""

import json
from datetime import datetime

from decisis.store.database import Database

# The condition on `kind` is that of a partial index, which SQLite uses only if the query repeats it.
_EVENTS = """SELECT body FROM events CROSS JOIN writes
             WHERE id = write AND kind IN ('SetGuard', 'Unguard', 'Acknowledge') AND kind = 'Acknowledge'
             AND effect = 'active'"""


def acknowledged_causes(index: Database) -> dict[str, str]:
    """Return the latest reason given for each acknowledged cause, from the index's copy of the journal.

    An open finding is acknowledged if its `cause` is among the keys.
    """
    recorded = sorted(
        map(json.loads, index.column(_EVENTS)),
        key=lambda each: (each["seq"], datetime.fromisoformat(each["at"]), each["write"], each["position"]),
    )
    reasons = {each["event"]["cause"]: each["event"]["reason"] for each in recorded}
    return {cause: reason for cause, reason in reasons.items() if reason}
