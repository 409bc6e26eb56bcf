"""Tells which claims and entries are in English, and so can be read by the judge's model."""

import re
from functools import lru_cache

from decisis.records.documents import Claim
from decisis.records.states import EntryState
from decisis.text.language import is_english, is_plainly_foreign

# In fewer words, one abbreviation such as `en` or `de` makes English look foreign.
_TELLING_WORDS = 5
# An English sentence may quote a label or a message in any language.
_QUOTED = re.compile(r'(?<=\w)[:,]? ["“«][^"“”«»]*["”»]')


def is_readable(state: EntryState, claim: Claim) -> bool:
    """Return whether a claim is in English. One that is too short to tell has the language of its entry."""
    return is_english(claim.text) or (not _is_foreign(claim) and _is_english(_whole(state)))


def is_foreign(state: EntryState) -> bool:
    """Return whether an entry, or any of its binding claims, is plainly in a language other than English."""
    whole = _whole(state)
    if not _is_english(whole) and (not whole.isascii() or len(whole.split()) >= _TELLING_WORDS):
        return True
    return any(map(_is_foreign, state.binding))


def _is_foreign(claim: Claim) -> bool:
    return is_plainly_foreign(_QUOTED.sub("", claim.text))


def _whole(state: EntryState) -> str:
    return " ".join(
        _QUOTED.sub("", claim.text) for claim in (state.binding if state.is_plan else state.claims)
    )


_is_english = lru_cache(maxsize=64)(is_english)
