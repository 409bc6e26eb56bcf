"""Checks each part that decisis needs, and says how to mend what is wrong."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from decisis import config
from decisis.agents import setup
from decisis.cli.losses import Loss, find_losses
from decisis.ledger.ledger import Ledger, open_without_models
from decisis.llm.client import Llm
from decisis.location import Location, project_of
from decisis.models.loader import load_models
from decisis.records.errors import DecisisError
from decisis.records.progress import Progress
from decisis.text.display import counted


@dataclass(frozen=True)
class Diagnosis:
    """What `doctor` found of one part. A part that is `absent` is optional, and not in use."""

    part: str
    state: Literal["ok", "absent", "fault"]
    detail: str
    remedy: str | None = None


class _NoticeCollector(Progress):
    def __init__(self) -> None:
        self.notices: list[str] = []

    def notice(self, message: str) -> None:
        self.notices.append(message)

    def repaired(self, message: str) -> None:
        """Ignore it: what has been mended is no fault."""


def examine(location: Location, *, accept_loss: bool = False) -> Iterator[Diagnosis]:
    """Yield a diagnosis of the ledger, each model, the LLM and each coding agent's set-up.

    It downloads nothing. It brings the index up to date, and sends a configured LLM one short request.
    With `accept_loss`, it first forgets what this clone has lost.
    """
    parts: dict[str, Callable[[], Diagnosis]] = {
        "ledger": partial(_ledger, location, accept_loss),
        "search model": _search_model,
        "judge's model": _judge_model,
        "LLM": _llm,
    }
    parts |= {name: partial(_agent, name, location) for name in setup.AGENTS}
    for part, check in parts.items():
        try:
            yield replace(check(), part=part)
        except DecisisError as error:
            remedy = error.remedy.rstrip(".") if error.remedy else _REMEDIES.get(part)
            yield Diagnosis(part, "fault", error.problem.rstrip("."), remedy)


# For errors that carry no remedy of their own.
_REMEDIES = {
    "ledger": "check the folder's permissions and the free space, or the database's address",
    "search model": "run `decisis models --download`",
    "judge's model": "run `decisis models --download`",
    "LLM": "check DECISIS_LLM, DECISIS_LLM_URL and DECISIS_LLM_KEY, or unset them",
}


def _ledger(location: Location, accept_loss: bool) -> Diagnosis:
    collector = _NoticeCollector()
    with open_without_models(location, collector) as ledger:
        ledger.internal.verify()
        problems, place = collector.notices, ledger.internal.place
        if not location.url and (losses := _losses(ledger, accept_loss)):
            lost = f"This clone has lost {'; '.join(each.what for each in losses)}, as after `git clean`"
            remedies = [*(each.remedy for each in losses), "`decisis doctor --accept-loss` ends this notice"]
            return Diagnosis("", "fault", " ".join([*problems, lost]), "; ".join(remedies))
        if not ledger.log(1):
            return Diagnosis("", "absent", f"nothing is recorded in {place}, and checks need no ledger")
        entries, questions = len(ledger.entries()), len(ledger.questions())
        if not location.url and not os.access(location.folder, os.W_OK):
            problems.append(f"{location.folder} is read-only")
        if problems:
            return Diagnosis("", "fault", " ".join(problems), "mend or restore what is named here")
        sizes = f"{counted(entries, 'entry', 'entries')} and {counted(questions, 'question')}"
        return Diagnosis("", "ok", f"{sizes} in {place}")


def _losses(ledger: Ledger, accept: bool) -> list[Loss]:
    for loss in find_losses(ledger) if accept else ():
        ledger.internal.core.store.holdings.remove(loss.kind, *loss.names)
    return find_losses(ledger)


def _search_model() -> Diagnosis:
    files = replace(config.model_files(), download=False)
    load_models(files, Progress()).try_search()
    return Diagnosis("", "ok", f"it runs, from {files.folder}")


def _judge_model() -> Diagnosis:
    files = replace(config.model_files(), download=False)
    load_models(files, Progress()).try_judge()
    return Diagnosis("", "ok", f"it runs, from {files.folder}")


def _llm() -> Diagnosis:
    if (llm := Llm.from_environment()) is None:
        return Diagnosis("", "absent", "none is configured, and none is needed")
    llm.ask("Reply with the word ok.")
    return Diagnosis("", "ok", f"{llm.model} answers")


def _agent(name: str, location: Location) -> Diagnosis:
    root, agent = project_of(location.folder), setup.AGENTS[name]
    program, events = setup.configured(name, root)
    again = f"run `decisis setup {name}`"
    if not program and not events:
        return Diagnosis("", "absent", "not set up in this project", again)
    lacking = [
        *(["the MCP entry"] if not program else []),
        *(f"the {event} hook" for event in agent.events if event not in events),
        *(["the skill"] if not (root / agent.skill_file).is_file() else []),
    ]
    if lacking:
        return Diagnosis("", "fault", f"it lacks {', '.join(lacking)}", again)
    if program and not shutil.which(program):
        return Diagnosis(
            "", "fault", f"it starts {program}, which is not found", f"put that on the path, or {again}"
        )
    return Diagnosis("", "ok", f"the MCP entry, {counted(len(events), 'hook')} and the skill are in place")
