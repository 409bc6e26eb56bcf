"""A purge leaves an entry's texts in no stored byte, and takes nothing from other entries."""

import os
import typing
from datetime import date
from pathlib import Path

import msgspec
import pytest
from helpers import QUOTAS, add, adr, by_file, commit, conflict, git, jsonl, now, of_kind, texts, write
from msgspec import inspect
from postgres import sql
from systems import EXPOSURE, TRESPASS, deploy, detect, open_findings, shop

from decisis import InputError, Ledger
from decisis.decisions.writes.erasure import WholeEntry, labels_in
from decisis.records import events
from decisis.records.documents import Claim
from decisis.records.system.graph import Guard
from decisis.system.watch.pipeline import read_window

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge]

MARK = "Wombatcorp"
EVENTS = typing.get_args(events.Event)
# The fields that hold ids, hashes or the program's own words. A purge must erase every other text.
NO_TEXT = {
    events.Merge: {"base"},
    events.Track: {"key", "judged"},
    events.Follow: {"ref"},  # A folder belongs to no entry.
    events.Edit: {"base"},
    events.Supersede: {"by"},
    events.ClaimPair: {"claims"},
    events.Ask: {"question", "claims", "incoming", "members"},
    events.Ruling: {"question", "claims", "saw", "files_said"},
    events.Undo: {"write"},
    events.SetGuard: {"guard"},
    events.Unguard: {"guard"},
    events.Acknowledge: {"cause"},
}


@pytest.fixture
def traces(project, store):
    """Gives the files and tables that hold the marker, free pages and write-ahead logs of SQLite included."""

    def find():
        folders = project / ".decisis", Path(os.environ["DECISIS_CACHE"])
        stored = {str(p): p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}
        if isinstance(store, str):
            for (table,) in sql(store, "SELECT tablename FROM pg_tables WHERE schemaname = 'decisis'"):
                stored[table] = repr(sql(store, f"SELECT * FROM decisis.{table}")).encode()
        # The search index stems words, and leaves out the letters that a term shares with the one before.
        return sorted(name for name, data in stored.items() if b"mbatc" in data.lower())

    return find


def record(ledger, *made):
    core = ledger.internal.fresh_core()
    with core.store.writing():
        core.store.commit(core.draft("test", made))


def journal(ledger):
    core = ledger.internal.fresh_core()
    return [event for name in core.index.log.stamps() for event in core.store.read(name).events]


def filled(kind, text):
    """A value of the type, with the text in each place that can hold one."""
    match kind:
        case inspect.StructType():
            plain = NO_TEXT.get(kind.cls, set())
            words = {f.name: "id" if f.name in {"entry", "entries", *plain} else text for f in kind.fields}
            values = {each.name: filled(each.type, words[each.name]) for each in kind.fields}
            return kind.cls(**values | ({"kind": "no-call"} if kind.cls is events.SetGuard else {}))
        case inspect.UnionType():
            return filled(kind.types[0], text)
        case inspect.VarTupleType():
            return (filled(kind.item_type, text),) * 2
        case inspect.TupleType():
            return tuple(filled(each, text) for each in kind.item_types)
        case inspect.DictType():
            return {"other id": filled(kind.value_type, text)}
        case inspect.LiteralType():
            return kind.values[0]
        case inspect.StrType():
            return text
    assert isinstance(kind, inspect.IntType | inspect.FloatType | inspect.BoolType | inspect.DateType)
    return None


@pytest.mark.parametrize("kind", EVENTS)
def test_every_text_field_of_every_event_is_erased(kind):
    event = filled(inspect.type_info(kind), MARK)
    erasure = WholeEntry("id", in_use=(), labels=labels_in(event), naming={"id"})
    assert MARK.encode() not in msgspec.json.encode(erasure(event))
    assert erasure(erasure(event)) == erasure(event)


def test_no_byte_is_left_after_every_kind_of_event(ledger, judge, traces):
    judge.says("Initech", MARK)
    ledger.ingest(adr("docs/adr/0001-fonts.md", "1. Fonts", "Fonts are self-hosted.").parent)
    add(ledger, "Orders ship within 2 days.", group="order shipping rules")
    add(ledger, "Returns are free.", group="order shipping costs")
    prior = add(ledger, "The launch partner is Initech.")
    written = ledger.add(
        f"The launch partner is {MARK}, see [[{MARK} deal]].",
        name=f"{MARK} partner",
        topic=f"order shipping {MARK}",
        driver=f"{MARK} contract",
        source=f"{MARK} call",
        paths=[f"{MARK}/**"],
    )
    entry = written.entries[0].id
    [naming], [clash] = of_kind(written.questions, "naming"), of_kind(written.questions, "supersession")
    ledger.undo(ledger.answer(naming.id, "other", text=f"{MARK} plans").id)
    ledger.undo(ledger.answer(naming.id, naming.recommended, overrides={entry: f"{MARK} alone"}).id)
    ledger.answer(naming.id, f"Order Shipping {MARK}")
    # A question about another entry offers the group too.
    offered = ledger.add("Parcels are insured.", topic="order shipping insurance")
    assert MARK in str(offered.questions[0].options)
    ledger.answer(clash.id, "keep_both", text=f"{MARK} agreed")
    assert add(ledger, f"{MARK} pays for the lunch.", name=f"{MARK} partner").id == entry
    ledger.edit(entry, f"{MARK} alone reads cart-redis.", group=f"{MARK} group", paths=[f"src/{MARK}"])
    ledger.retire(entry)
    ledger.accept(entry)
    ledger.supersede(prior.id, entry)
    deploy(ledger, shop(TRESPASS))
    ledger.guard(entry, no_call=(f"web,{MARK}", "cart-redis"))
    ledger.remove_guard(ledger.guard(entry, not_public=MARK).guard.id)
    ledger.guard(entry, no_call=(f"web,{MARK}", "cart"), shadow=True)
    ledger.acknowledge(open_findings(ledger)[0].id, f"{MARK} allows it")
    ledger.export_adr(entry).unlink()
    quotes = prior.text, f"{MARK} said so."
    about = {"entries": (prior.id, entry), "claims": ("a", "b"), "texts": quotes}
    about |= {"question": "q", "more": (events.ClaimPair(claims=("c", "d"), texts=quotes, reason=MARK),)}
    record(ledger, events.Ask(kind="supersession", incoming=entry, reason=MARK, **about))
    record(ledger, events.Ruling(key="keep_both", **about), events.Follow(ref="docs/adr"))
    record(ledger, events.Propose(entry=entry, text=f"Always ask {MARK}.", source=f"{MARK}.jsonl"))
    ledger.search("partner")
    assert {type(event) for event in journal(ledger)} == {*EVENTS} - {events.Purge} and traces()

    ledger.purge(entry)
    assert traces() == []
    assert now(ledger, prior).status == "superseded" and ledger.show(entry).entry.purged
    assert [option.key for option in ledger.question(offered.questions[0].id).options] == [
        "order shipping costs",
        "order shipping rules",
        "Order Shipping Insurance",
        "other",
    ]
    assert not detect(ledger).failures and not open_findings(ledger)
    assert "purged_text" not in {problem.kind for problem in ledger.audit().problems} and traces() == []


def test_a_topic_stays_while_other_entries_wait_to_be_named_by_it(offline, traces):
    add(offline, "Orders ship within 2 days.", group="order shipping rules")
    add(offline, "Returns are free.", group="order shipping costs")
    written = offline.ingest(
        jsonl("two.jsonl", ["Lunch is free.", "Tabs win."]), topic=f"order shipping {MARK}"
    )
    offline.purge(written.entries[0].id)
    assert MARK in str(offline.questions()[0].options)
    offline.purge(written.entries[1].id)
    assert traces() == []


def test_a_shared_group_and_driver_stay_until_their_last_entry_goes(offline, traces):
    cited = [
        add(offline, text, group=MARK, driver=f"{MARK} deal") for text in ("Lunch is free.", "Tabs win.")
    ]
    written = offline.add("Parcels are insured.", group=MARK)
    offline.answer(written.questions[0].id, "same")
    for entry in cited:
        offline.purge(entry.id)
    last = now(offline, written.entries[0])
    assert (last.group, last.driver) == (MARK, f"{MARK} deal")
    offline.purge(last.id)
    assert traces() == []


def test_changes_that_the_watcher_has_not_read_stay_whole(offline, traces):
    entry = add(offline, "The cache is private.")
    offline.guard(entry.id, not_public=f"cart-redis,{MARK}")
    deploy(offline, shop())
    deploy(offline, [*shop(), EXPOSURE])
    offline.purge(entry.id)
    state = offline.internal.system.state
    assert traces() == [] and list(state.graph.all(Guard))
    while window := read_window(state, offline.internal.core.store.now()):
        assert not window.rebase
        state.seen.apply(window.changes)
        state.outbox.advance(window.checkpoint.seq)
    assert state.seen.digest == state.graph.digest


def test_findings_are_erased_after_their_source_was_forgotten(offline, traces):
    entry = add(offline, "The cache is private.")
    deploy(offline, [*shop(), EXPOSURE])
    assert offline.guard(entry.id, not_public=f"cart-redis,{MARK}").findings
    offline.forget("app")
    offline.purge(entry.id)
    assert traces() == []


@pytest.mark.parametrize("key", ["drop", "supersede"])
def test_a_lapsed_ruling_does_not_return_with_the_tombstone(offline, key):
    prior, new, question = conflict(offline)
    offline.answer(question.id, key)
    purged, other = (prior, new) if key == "drop" else (new, prior)
    offline.edit(purged.id, "Lunch is free.")
    assert other.text in texts(offline)
    offline.purge(purged.id)
    assert texts(offline) == {other.text}


def rules(ledger, *lines):
    write("AGENTS.md", "".join(f"- {line}\n" for line in lines))
    return ledger.ingest("AGENTS.md").entries


def test_of_a_rule_in_its_file_only_the_old_wordings_go(offline, traces):
    prior = add(offline, QUOTAS[0].format(10))
    [rule] = rules(offline, "Never export more than 20 MB.")
    old, typo = f"Never export more than 20 MB to {MARK}.", "Never exprot more than 20 MB."
    track = next(event for event in journal(offline) if isinstance(event, events.Track))
    record(offline, msgspec.structs.replace(track, key="old", text=old), track)
    for name, text in (("old", old), ("typo", typo)):
        quoted = {"question": name, "entries": (prior.id, rule.id), "texts": (prior.text, text)}
        quoted["claims"] = (Claim(prior.text).hash, Claim(text).hash)
        record(offline, events.Ask(kind="supersession", incoming=rule.id, reason=text, **quoted))
    result = offline.purge(rule.id)
    assert traces() == [] and "remove the text from that file" in result.notes[0]
    assert (result.entries[0].text, result.entries[0].purged) == (rule.text, False)
    quotes = {event.question: event.texts for event in journal(offline) if isinstance(event, events.Ask)}
    assert (quotes["old"], quotes["typo"]) == ((prior.text, "[purged]"), (prior.text, rule.text))
    with pytest.raises(InputError, match=r"AGENTS\.md"):
        offline.purge(rule.id)


def test_a_ruling_outlasts_the_purge_of_a_typo(offline):
    prior = add(offline, QUOTAS[0].format(10), date="2020-01-01")
    written = offline.ingest(adr("adr/0001-size.md", "1. Size", "Exports are limietd to 20 MB."))
    [question] = written.questions or offline.flag(prior.id, written.entries[0].id).questions
    offline.answer(question.id, "supersede")
    [record] = offline.ingest(adr("adr/0001-size.md", "1. Size", QUOTAS[0].format(20))).entries
    offline.purge(record.id)
    assert "limietd" not in str(journal(offline))
    assert texts(offline) == {record.text} and not offline.questions()


@pytest.mark.parametrize("whole_file", [False, True])
def test_a_rule_that_left_its_file_leaves_a_tombstone(offline, traces, whole_file):
    prior = add(offline, "Lunch is free.")
    secret, _ = rules(offline, f"Never name {MARK} in public.", "Always use tabs for indentation.")
    offline.flag(prior.id, secret.id)
    offline.supersede(prior.id, secret.id)
    if whole_file:
        Path("AGENTS.md").unlink()
        offline.ingest(adr("adr/0001-fonts.md", "1. Fonts", "Fonts are self-hosted."))
    else:
        rules(offline, "Always use tabs for indentation.")
    standing = texts(offline)
    assert offline.purge(secret.id).entries[0].purged
    assert traces() == [] and texts(offline) == standing and not offline.audit().problems


def test_a_removed_record_goes_with_its_file_name(offline, traces):
    path = adr(f"adr/0001-{MARK}.md", f"1. {MARK}", f"We buy {MARK}.")
    adr("adr/0002-fonts.md", "2. Fonts", "Fonts are self-hosted.")
    offline.ingest("adr")
    entry = by_file(offline, path.name)
    path.unlink()
    offline.ingest("adr")
    offline.purge(entry.id)
    assert traces() == [] and texts(offline) == {"Fonts are self-hosted."}


def test_a_record_loses_the_statement_and_the_name_that_it_began_with(offline, traces):
    entry = add(offline, f"We buy {MARK}. Lunch is free.")
    old = offline.export_adr(entry.id, "adr")
    offline.ingest("adr")
    new = old.with_name("0001-lunch.md")
    record(offline, events.Track(entry=entry.id, ref=offline.internal.core.working_tree.keyed(str(new))))
    old.unlink()
    offline.ingest(adr(new, "1. Lunch", "Lunch is free."))
    offline.purge(entry.id)
    assert traces() == [] and [each.id for each in offline.entries()] == [entry.id]


def test_a_purged_rule_that_is_written_again_holds_again(offline):
    rule, _ = rules(offline, "Never deploy on Fridays.", "Always use tabs for indentation.")
    rules(offline, "Always use tabs for indentation.")
    offline.purge(rule.id)
    rules(offline, "Never deploy on Fridays.", "Always use tabs for indentation.")
    assert rule.text in texts(offline) and not offline.audit().problems


@pytest.mark.parametrize("kind", ["rule", "adr"])
def test_git_does_not_bring_back_what_was_purged(repository, offline, traces, store, kind):
    write(
        "AGENTS.md",
        f"- Always use tabs for indentation.\n- Never name {MARK} in public.\n" * (kind == "rule"),
    )
    record = adr("adr/0001-deal.md", "1. Deal", f"We buy {MARK}." if kind == "adr" else "We buy nothing.")
    adr("adr/0002-fonts.md", "2. Fonts", "Fonts are self-hosted.")
    commit()
    entry = next(each for each in offline.ingest(".").entries if MARK in each.text)
    git("rm", "-q", "AGENTS.md", record)
    commit()
    assert f"earlier versions of {entry.sources[0].ref}" in offline.purge(entry.id).notes[-1]
    assert traces() == []
    offline.close()
    for index in Path(".decisis").rglob("index.*"):
        index.unlink()
    adr("adr/0003-lunch.md", "3. Lunch", "Lunch is free.")
    commit()
    with Ledger.open(store) as reopened:
        reopened.ingest("adr")
        assert MARK not in str(reopened.entries(all=True, as_of=date.max))
    assert traces() == []


@pytest.mark.folder_only
def test_the_note_names_the_commits_and_their_files_as_git_knows_them(repository, offline):
    entry = add(offline, f"We buy {MARK}.")
    [path] = Path(".decisis/journal").glob("*.json")
    commit()
    [note] = offline.purge(entry.id).notes
    assert "in 1 commit" in note and note.endswith(f" {path.as_posix()}")


def test_a_record_that_was_renamed_loses_its_old_name(repository, offline, traces, store, monkeypatch):
    old = adr(f"adr/0001-{MARK}.md", "1. Lunch", "Lunch is free.")
    commit()
    [entry] = offline.ingest("adr").entries
    git("mv", old, "adr/0001-lunch.md")
    commit()
    offline.entries()
    monkeypatch.setenv("DECISIS_REPOSITORY", "another")  # It cannot give a shared ledger these files again.
    with Ledger.open(store) as other:
        other.purge(entry.id)
    assert traces() == [] and [each.id for each in offline.entries()] == [entry.id]
