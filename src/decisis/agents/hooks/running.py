"""Runs `decisis hook`, which ends within a deadline and exits 0 whatever happens."""

import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from decisis.agents.hooks import relay
from decisis.agents.hooks.events import Event, parse
from decisis.agents.hooks.memory import Memory
from decisis.location import Location, locate
from decisis.records.errors import DecisisError
from decisis.text.display import counted, printable

if TYPE_CHECKING:
    from decisis.decisions.queries.briefing import Briefing, Occasion
    from decisis.ledger.ledger import Ledger

DEADLINE = 3.0
_PROMPT_CHARS = 100_000


def main() -> None:
    """Answer the event on standard input, and end the process with status 0."""
    try:
        options = dict(zip(sys.argv[2::2], sys.argv[3::2], strict=False))
        options |= dict(each.split("=", 1) for each in sys.argv[2:] if each.startswith("--") and "=" in each)
        reply = answer(sys.stdin.buffer.read(), options.get("--agent"), options.get("--ledger"))
        print(reply, end="", flush=True)
    except (OSError, AttributeError) as error:  # A stream is closed.
        print(f"decisis hook: {error}", file=sys.stderr, flush=True)
    finally:
        # Any other status shows as a failure, and 2 blocks the agent. Work past the deadline ends here too.
        os._exit(0)


def answer(given: bytes, agent: str | None, ledger: str | None) -> str:
    """Return the text to print for an event's bytes. Bad input is reported on stderr, and gives ""."""
    try:
        reply = respond(parse(given), agent, ledger)
    except (DecisisError, OSError) as error:
        print(printable(f"decisis hook: {error}"), file=sys.stderr, flush=True)
        return ""
    return reply and f"{reply}\n"


def respond(event: Event, agent: str | None = None, ledger: str | None = None) -> str:
    """Return the reply to an event. After a failure or DEADLINE seconds, the reply says what went wrong."""
    if event.kind is None:
        return ""
    replies: list[str] = []

    def work() -> None:
        try:
            location = locate(ledger, event.folder)
            if (location.url or location.folder.is_dir()) and not _is_duplicate(event, location, agent):
                replies.append(_respond(event, location, agent))
            else:
                replies.append("")
        except (DecisisError, OSError) as error:
            replies.append(_failure_reply(event, str(error)))
        except Exception as error:  # noqa: BLE001 (the hook's boundary: the user is told)
            replies.append(_failure_reply(event, f"{type(error).__name__}: {error}"))

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(DEADLINE)
    return replies[0] if replies else _failure_reply(event, "The ledger is busy or locked.")


def _failure_reply(event: Event, why: str) -> str:
    what = "look for corrections" if event.kind == "end" else "consult the team's decisions"
    message = printable(f"decisis could not {what}. {why[:400].rstrip('.')}. `decisis doctor` can help.")
    return event.reply(message, message)


def _is_duplicate(event: Event, location: Location, agent: str | None) -> bool:
    """Return whether Cursor is running another agent's hook although it has our hook of its own.

    Cursor runs Claude Code's hooks as well as its own, and would be told everything twice.
    """
    own = location.folder.parent / ".cursor/hooks.json"
    borrowed = event.from_cursor and agent != "cursor"
    return borrowed and own.is_file() and b"--agent cursor" in own.read_bytes()


def _respond(event: Event, location: Location, agent: str | None) -> str:
    memory = Memory(location.folder, event.conversation)
    if event.kind == "end" or event.kind is None:
        return event.reply("", _capture(event, location, memory, agent))
    from decisis.decisions.queries.briefing import Occasion

    if event.kind == "start" and not event.resumed:
        memory.forget("told")  # After its context is compacted, the agent has lost what it was told.
    refs = tuple(filter(None, (_ref(path, location.folder.parent) for path in event.paths)))
    if event.kind == "edit" and not refs:
        return ""
    occasion = Occasion(event.kind, event.prompt[:_PROMPT_CHARS], refs, tuple(memory.recall("told")))
    briefing = _briefing(location, occasion)
    if event.kind == "edit":
        memory.add("told", briefing.entries)
    return event.reply(briefing.text)


def _ref(path: Path, root: Path) -> str | None:
    """Return the path relative to the project, or None if it is outside the project or inside .git."""
    real, root = path.parent.resolve() / path.name, root.resolve()
    inside = real.is_relative_to(root) and ".git" not in real.relative_to(root).parts
    return real.relative_to(root).as_posix() if inside else None


def _briefing(location: Location, occasion: "Occasion") -> "Briefing":
    """Return what to tell the agent: from a running server, else from the index, else from the ledger."""
    from decisis.decisions.queries.briefing import Briefing, brief
    from decisis.store.hook_view import open_hook_view

    behind = None if location.url else _files_behind(location)
    # A server has the search model, and keeps the index up to date.
    if (occasion.kind == "prompt" or behind != 0) and (reply := relay.ask(location, occasion)):
        return Briefing(*reply)
    if behind == 0:
        with open_hook_view(location.folder) as view:
            return brief(occasion, view) if view else Briefing()
    with _open_ledger(location, behind) as ledger:
        return ledger.internal.brief(occasion)


def _capture(event: Event, location: Location, memory: Memory, agent: str | None) -> str:
    """Propose the corrections in the transcript as rules, and return a notice if there are any.

    It runs after each turn, so it scans only the new part, and opens the ledger only if that has a
    correction.
    """
    from decisis.readers.chats.transcripts import has_corrections

    path = event.folder / os.path.expanduser(event.transcript)  # noqa: PTH111 (it never raises)
    if not event.transcript or not path.is_file():
        return ""
    start = int(next((each for each in memory.recall("read")[-1:] if each.isdigit()), 0))
    found, end = has_corrections(path, start)
    notice = ""
    if found:
        with _open_ledger(location, None if location.url else _files_behind(location)) as ledger:
            ledger.internal.sign("hook", agent=agent)
            result = ledger.corrections(path)
        if result.entries:
            noted = f"decisis noted {counted(len(result.entries), 'possible rule')} for `decisis review`."
            notice = " ".join([noted, *result.warnings])
    memory.add("read", (str(end),))
    return notice


def _files_behind(location: Location) -> int:
    from decisis.readers.version import READER_VERSION
    from decisis.store.hook_view import files_behind
    from decisis.store.stamps import of_file

    root = location.folder.parent

    def names_in(ref: str) -> str:
        from decisis.readers.find_files import (
            names_in,  # Only a folder that has changed is worth this import.
        )

        return names_in(root / ref)

    return files_behind(location.folder, lambda ref: of_file(f"{root}/{ref}", READER_VERSION), names_in)


def _open_ledger(location: Location, behind: int | None) -> "Ledger":
    from decisis.store.hook_view import refuse_rebuilding

    refuse_rebuilding(location.folder, behind or 0)
    from decisis.ledger.ledger import open_without_models

    return open_without_models(location)
