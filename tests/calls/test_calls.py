"""The calls themselves, with no server."""

import importlib
import pkgutil
from contextlib import closing

import anyio
import pytest
from helpers import QUOTAS, Notices, add, conflict, jsonl, now

import decisis.calls
from decisis.agents.mcp.views import FindingsView, QuestionsView
from decisis.calls.base import Call, parse
from decisis.calls.entries import ListEntries, RetireEntry
from decisis.calls.pool import Pool
from decisis.calls.questions import ListQuestions
from decisis.calls.writes import ListWrites
from decisis.location import locate
from decisis.records import events
from decisis.records.access import ServerToken
from decisis.records.errors import Forbidden, InputError


def test_each_call_has_a_name_of_its_own_and_a_summary_of_one_line():
    modules = pkgutil.iter_modules(decisis.calls.__path__, "decisis.calls.")
    calls = {
        each
        for module in modules
        for each in vars(importlib.import_module(module.name)).values()
        if isinstance(each, type) and issubclass(each, Call) and each.run is not Call.run
    }
    names = {each.__name__ for each in calls}
    assert RetireEntry in calls and len(names) == len(calls) and not names & vars(events).keys()
    assert all(each.result and len(each.__doc__.splitlines()) == 1 for each in calls)


def test_the_pool_runs_a_call_only_for_a_role_that_it_allows(offline):
    entry = add(offline, "Logs are JSON.")
    with closing(Pool(locate(), Notices())) as pool:

        def retire(role):
            author = events.Author("api", who="ana")
            return anyio.run(pool.call, RetireEntry(id=entry.id), ServerToken("ana", role), author)

        with pytest.raises(Forbidden, match="needs the role reviewer"):
            retire("writer")
        assert now(offline, entry).status == "live"
        assert retire("reviewer").entries[0].status == "retired"
    assert offline.log(1)[0].who == "ana"


def test_only_the_servers_own_code_can_ask_for_a_whole_list(ledger):
    ledger.ingest(jsonl("all.jsonl", [f"Rule {n} holds." for n in range(101)]), check=False)
    first, whole = ListEntries().run(ledger), ListEntries.unpaged().run(ledger)
    assert (len(first.entries), first.next_offset) == (100, 100)
    assert (len(whole.entries), whole.next_offset) == (101, None)
    with pytest.raises(InputError, match="<= 500"):
        parse(ListEntries, {"limit": 501})


def test_pages_of_questions_and_of_writes_end_where_their_lists_do(ledger):
    asked = {conflict(ledger, template)[2].id for template in QUOTAS[:2]}
    first, second = (ListQuestions(offset=offset, limit=1).run(ledger) for offset in (0, 1))
    assert (first.next_offset, second.next_offset) == (1, None)
    assert QuestionsView().run(ledger).questions == first.questions + second.questions
    assert {each.id for each in first.questions + second.questions} == asked
    assert [ListWrites(limit=limit).run(ledger).next_offset for limit in (3, 4)] == [3, None]


@pytest.mark.parametrize(("view", "known"), [(QuestionsView, "none"), (FindingsView, "all")])
def test_an_agents_view_takes_no_paging(view, known):
    with pytest.raises(InputError, match=f"The arguments are: {known}"):
        parse(view, {"limit": 1})
