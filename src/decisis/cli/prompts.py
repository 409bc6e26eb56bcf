"""Asks questions on a terminal, one key for each. Answers are saved at once, so leaving loses nothing."""

from typing import TYPE_CHECKING

import click

from decisis.cli import screen, views
from decisis.cli.output import warn
from decisis.cli.screen import dim, plain, say
from decisis.records.entries import Question
from decisis.records.errors import InputError
from decisis.records.results import Written
from decisis.text.display import counted, printable, shorten
from decisis.text.ids import short_id

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger

_LATER, _UNDO, _QUIT, _EACH = "l", "u", "q", "e"


def ask_questions(ledger: "Ledger", questions: list[Question] | None = None) -> int:
    """Ask the given questions, or all that are open. Return how many of them still wait."""
    others = (
        {each.id for each in ledger.questions()} - {each.id for each in questions} if questions else set()
    )
    postponed: set[str] = set()
    answered: list[str] = []
    while True:
        # An answer can close other questions or open a batch, so the list is read again each time.
        mine = [each for each in ledger.questions() if each.id not in others]
        if not (left := [each for each in mine if each.id not in postponed]):
            break
        key = _ask(left[0], len(left), can_undo=bool(answered))
        try:
            if key == _QUIT:
                break
            if key == _LATER:
                postponed.add(left[0].id)
            elif key == _UNDO:
                ledger.undo(answered.pop())
            else:
                result = _answer(ledger, left[0], key)
                answered.append(left[0].id)
                say(dim(f"  Saved. To take it back: decisis undo {short_id(left[0].id)}"))
                views.notes(result)
                _warn_of_doubts(result)
        except InputError as error:
            warn(f"  {error}")
    if mine:
        say(dim(f"\n{counted(len(mine), 'question')} left for `decisis review`."))
    return len(mine)


def ask_about_proposals(ledger: "Ledger") -> bool:
    """Let the user accept, edit or reject each proposal. Return False if the user quit.

    A conflict that an accepted proposal brings becomes a question, which is left for `ask_questions`.
    """
    for proposal in ledger.proposals():
        entry = proposal.id or ""
        while (key := _ask_about_proposal(ledger, entry)) == "e":
            try:
                _warn_of_doubts(ledger.edit(entry, _read_line("Text")))
            except InputError as error:
                warn(f"  {error}")
        if key == _QUIT:
            return False
        if key != _LATER:
            result = ledger.accept(entry) if key == "a" else ledger.retire(entry)
            say(dim(f"  Saved. To take it back: decisis undo {short_id(result.id or '')}"))
            _warn_of_doubts(result)
    return True


def _warn_of_doubts(result: Written) -> None:
    for warning in result.warnings:
        warn(f"  Warning: {warning}")
    if result.unchecked:
        warn(f"  Not fully checked: {result.unchecked}.")


def _ask_about_proposal(ledger: "Ledger", entry: str) -> str:
    proposal = ledger.show(entry).entry
    screen.heading("Proposed")
    screen.grid([(proposal.text,), (dim(proposal.origin()),)])
    say(plain("  [a] accept   [r] reject   [e] edit", "bold"), dim("   [l] later   [q] quit"))
    return _read_key({"a", "r", "e", _LATER, _QUIT})


def _ask(question: Question, left: int, can_undo: bool) -> str:
    """Print a question with its options, and return the key that was pressed."""
    views.question(question, "Conflict" if left == 1 else f"Conflict ({left} to go)")
    keys = question.shortcuts
    say()
    screen.grid(
        (plain(f"[{key}]", "bold"), views.option_label(option, question)) for key, option in keys.items()
    )
    extra = {_LATER: "later"}
    extra |= (
        {_EACH: "a group for each entry"} if question.kind == "naming" and len(question.entries) > 1 else {}
    )
    extra |= {_UNDO: "undo the last answer"} if can_undo else {}
    extra |= {_QUIT: "quit"} if left > 1 else {}
    say(dim("  " + "   ".join(f"[{key}] {label}" for key, label in extra.items())))
    return _read_key({*keys, *extra, _QUIT})


def _read_key(allowed: set[str]) -> str:
    while (key := click.getchar().lower()) not in allowed:
        if not key:
            raise click.Abort  # The terminal is gone.
    return key


def _answer(ledger: "Ledger", question: Question, key: str) -> Written:
    """Save the answer that the key stands for, after asking for any text that it needs."""
    keys = question.shortcuts
    if key == _EACH:
        groups = {}
        for entry in question.entries:
            say(f"  {shorten(ledger.show(entry).entry.label)}", dim(f"  [1-{len(keys)}]"))
            chosen = keys[_read_key(set(keys))].key
            groups[entry] = _read_line("Group") if chosen == "other" else chosen
        return ledger.answer(question.id, question.options[0].key, overrides=groups, version=question.version)
    text = (
        _read_line("Group" if question.kind == "naming" else "Driver") if keys[key].key == "other" else None
    )
    return ledger.answer(question.id, keys[key].key, text=text, version=question.version)


def _read_line(what: str) -> str:
    return printable(click.prompt(f"  {what}"))
