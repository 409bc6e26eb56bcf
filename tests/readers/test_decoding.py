"""Bytes become the text that their author typed."""

import pytest

from decisis.readers.decoding import Unreadable, decode

WESTERN = [
    "Price is 5 €\n",
    "name: café\n",
    "Don’t use Redis – it’s “too much”…\n",
    "# Größe\n\nWir verwenden für Übergänge PostgreSQL.\n",
    "Decisão: não usar ações síncronas.\n",
    "Åsa Öberg\n",
    "Déjà créé, l'été",
    "Use €, not £.",
    "One bridge×1 for base÷head.\n",
    "Budget is £50 per month.\n",
]
CYRILLIC = [
    "# ADR 3: Кэш\n\nStatus: Accepted\n\nWe use Redis.\n",
    "We use Kafka for events.\n" * 4000 + "Мы используем Kafka для всех событий.\n",
    "# Очередь\n\n## Решение\n\nМы используем Kafka для всех событий.\n",
    '{"text": "Логи хранятся 30 дней"}\n',
    "# Use Kafka\n\n"
    + "We use Kafka for events.\n" * 40
    + "Решение принято всей командой.\n"
    + "So be it.\n" * 99,
]
UNUSUAL = [
    "é",
    "日本語です。",
    "| ─┼─ |",
    "✅❌→≥",
    "Send `charset=windows-1251` to Jürgen.\n",
    "It is 2× faster.\n",
]


@pytest.mark.parametrize("text", [*WESTERN, *CYRILLIC, *UNUSUAL, ""], ids=lambda text: text[:20])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_never_taken_for_a_code_page(text, encoding):
    assert decode(text.encode(encoding), "a.md") == text


@pytest.mark.parametrize("text", ["".join(WESTERN), *CYRILLIC], ids=lambda text: text[:20])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_its_mark(text, encoding):
    assert decode(text.encode(encoding), "a.md") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [*((each, "cp1252") for each in WESTERN), *((each, "cp1251") for each in CYRILLIC)],
    ids=lambda text: text[:20],
)
def test_windows_code_pages(text, encoding):
    assert decode(text.encode(encoding), "a.md") == text


@pytest.mark.parametrize("raw", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0", bytes(range(256)) * 9, bytes(64)])
def test_a_binary_file_is_refused(raw):
    with pytest.raises(Unreadable, match="binary"):
        decode(raw, "a.md")
