"""Masks credentials before a text is stored, logged or shown to a model.

A value is judged by both its place and its shape. `secret_forms`, `secret_settings` and `secret_prose` find
the places where a credential may stand, and `secret_values` says whether what stands there can be one.
"""

from collections.abc import Iterator

from decisis.text.secret_forms import in_known_forms
from decisis.text.secret_labels import Label, find_labels, key_words
from decisis.text.secret_prose import after_label, before_label, near_labels
from decisis.text.secret_settings import before_names, in_setting, in_tables
from decisis.text.secret_spans import Span
from decisis.text.secret_values import MASK, compiled

__all__ = ["MASK", "is_secret_key", "key_words", "mask", "masked_lines", "without_secrets"]

_SECRET_KEY = (
    r"(?:pass(?:word|wd|phrase)?|pwd?|secrets?|tokens?|credentials?|creds|key|salt|auth|authorization|cookie)$"
    r"|(?:password|secret|token|key) (?:id|base|hash|value|data|b64|base64|\d+)$"
)


def mask(text: str) -> str:
    """Return the text with each credential replaced by `[secret]`, on as many lines as before."""
    # Masking one secret can expose the edge of its neighbour.
    while (masked := _mask_once(text)) != text:
        text = masked
    return text


def masked_lines(text: str, masked: str) -> list[int]:
    """Return the numbers of the lines that gained a `[secret]` when `mask` turned `text` into `masked`."""
    if text == masked:
        return []
    lines = zip(text.split("\n"), masked.split("\n"), strict=True)
    return [number for number, (old, new) in enumerate(lines, 1) if old != new and MASK in new]


def _mask_once(text: str) -> str:
    known = list(in_known_forms(text))
    # A password may itself end in "key", which labels nothing.
    ends = {end for _, end in known}
    labels = [label for label in find_labels(text) if label.end not in ends]
    parts, done = [], 0
    for start, end in sorted([*known, *_labelled(text, labels)]):
        if start >= done:
            parts += [text[done:start], MASK]
        parts.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _labelled(text: str, labels: list[Label]) -> Iterator[Span]:
    """Yield each credential that a label such as `DB_PASSWORD`, `--token` or "API key" gives away."""
    done = 0
    for label in labels:
        if label.end > done and (span := in_setting(text, label) or after_label(text, label)):
            done = span[1]
            yield span
        elif span := before_label(text, label):
            yield span
    yield from near_labels(text, labels)
    if labels:
        yield from before_names(text)
    if labels and "|" in text:
        yield from in_tables(text)


def is_secret_key(key: str) -> bool:
    """Return whether a setting's name says that its value is a secret.

    Only the end counts: `TOKEN_SERVICE_ADDR` holds an address, and `SERVICE_TOKEN` a secret.
    """
    return bool(compiled(_SECRET_KEY).search(" ".join(key_words(key))))


def without_secrets(pairs: dict[str, str]) -> dict[str, str]:
    """Return the settings without those that are named as secrets, and with the rest masked."""
    return {mask(key): mask(value) for key, value in pairs.items() if not is_secret_key(key)}
