import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from decisis import Progress

COMMAND = [sys.executable, "-m", "decisis"]
QUOTAS = [
    "Exports are limited to {} MB.",
    "Invitations expire after {} days.",
    "Builds time out after {} minutes.",
    "Failed payments are retried {} times.",
    "Discounts are capped at {}%.",
]


class Clock:
    def __init__(self, start="2026-06-01"):
        self.now = datetime.fromisoformat(start).replace(tzinfo=UTC)

    def __call__(self):
        self.now += timedelta(seconds=1)
        return self.now


class Notices(Progress):
    def __init__(self):
        self.messages = []

    def notice(self, message):
        self.messages.append(message)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def jsonl(name, texts, /, **fields):
    return write(name, "".join(json.dumps({"text": text, **fields}) + "\n" for text in texts))


def adr(name, title, decision, status="Accepted", date=None, context=None):
    dated = f"Date: {date}\n\n" if date else ""
    why = f"## Context\n\n{context}\n\n" if context else ""
    return write(name, f"# {title}\n\n{dated}## Status\n\n{status}\n\n{why}## Decision\n\n{decision}\n")


def add(ledger, text, **options):
    return ledger.add(text, **options).entries[0]


def texts(ledger, **options):
    return {entry.text for entry in ledger.entries(**options)}


def now(ledger, entry):
    return ledger.show(entry.id).entry


def by_file(ledger, name):
    return next(entry for entry in ledger.entries(all=True) if entry.sources[0].ref.endswith(name))


def of_kind(questions, kind):
    return [question for question in questions if question.kind == kind]


def conflict(ledger, template=QUOTAS[0]):
    """Two entries that any judge sees as conflicting, and the question about them."""
    prior = add(ledger, template.format(10), date="2025-01-10")
    written = ledger.add(template.format(20), date="2025-06-10")
    [question] = written.questions
    return prior, written.entries[0], question


def holders(folder, text):
    """The files below the folder that contain the text."""
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def commit():
    git("add", "-A")
    git("commit", "-qm", "Record")
