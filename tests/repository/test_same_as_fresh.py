"""After any series of changes to the files, `check` answers as it would after a fresh ingest."""

import random
import shutil
from pathlib import Path

import pytest
from helpers import QUOTAS, adr, commit, write

from decisis import Ledger

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge, pytest.mark.usefixtures("repository")]
PROBES = [quota.format(99) for quota in QUOTAS]
WORDS = ("limits", "policy", "sizing", "defaults", "budget")


class Team:
    """Changes records and rules at random, within some folders."""

    def __init__(self, seed, folders, agent_files):
        self.random, self.folders, self.agent_files = random.Random(seed), folders, agent_files
        self.records, self.rules, self.count = [], [], 0
        self.agent_file = Path(agent_files[0])

    def decision(self):
        self.count += 1
        return self.random.choice(QUOTAS).format(self.count)

    def place(self):
        self.count += 1
        folder = Path(self.random.choice(self.folders))
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{self.count:04}-{self.random.choice(WORDS)}.md"

    def add_record(self):
        self.records.append(adr(self.place(), self.random.choice(WORDS).title(), self.decision()))

    def edit_record(self):
        status = self.random.choice(["Accepted", "Accepted", "Deprecated", "Proposed"])
        adr(self.random.choice(self.records), "Limits", self.decision(), status)

    def move_record(self):
        at = self.random.randrange(len(self.records))
        self.records[at] = self.records[at].rename(self.place())

    def move_and_edit_record(self):
        self.move_record()
        self.edit_record()

    def remove_record(self):
        self.records.pop(self.random.randrange(len(self.records))).unlink()
        if not self.records:
            self.add_record()

    def add_rule(self):
        self.rules.insert(self.random.randint(0, len(self.rules)), self.decision())
        self.save_rules()

    def reword_rule(self):
        at = self.random.randrange(len(self.rules))
        self.rules[at] = self.random.choice([self.decision(), self.rules[at].replace(".", " at present.")])
        self.save_rules()

    def remove_rule(self):
        self.rules.pop(self.random.randrange(len(self.rules)))
        self.save_rules() if self.rules else self.add_rule()

    def move_rules(self):
        self.agent_file.unlink()
        self.agent_file = Path(self.random.choice(self.agent_files))
        self.save_rules()

    def save_rules(self):
        write(self.agent_file, "".join(f"- {rule}\n" for rule in self.rules))

    def change(self):
        records = [self.add_record, self.edit_record, self.move_record, self.move_and_edit_record]
        rules = [self.add_rule, self.reword_rule, self.remove_rule, self.move_rules]
        self.random.choice([*records, self.remove_record, *rules])()


def answer(ledger):
    checked = ledger.check(PROBES)
    conflicts = checked.report.conflicts if checked.report else []
    found = {
        (each.prior_claim, each.new_claim, str(each.prior_source).rpartition("::")[2]) for each in conflicts
    }
    return found, checked.coverage.summary, checked.unchecked


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("paths", "folders", "agent_files"),
    [
        (["docs/adr", "AGENTS.md"], ["docs/adr", "docs/adr/billing"], ["AGENTS.md"]),
        (["."], ["docs/adr", "decisions", "web/docs/adr"], ["AGENTS.md", "CLAUDE.md", "web/AGENTS.md"]),
    ],
    ids=["a folder", "the project"],
)
def test_check_answers_as_after_a_fresh_ingest(
    ledger, store, models, project, tmp_path_factory, seed, paths, folders, agent_files
):
    team, conflicts = Team(seed, folders, agent_files), 0
    for step in (team.add_record, team.add_record, team.add_rule, team.add_rule):
        step()
    commit()
    ledger.ingest(*paths)
    for step in range(12):
        team.change()
        write("README.md", f"# Shop {step}\n")
        # A shared ledger ends an entry only once its removal is committed.
        if isinstance(store, str) or team.random.random() < 0.5:
            commit()
        if team.random.random() < 0.3:
            ledger.audit()
        copy = tmp_path_factory.mktemp("fresh")
        shutil.copytree(project, copy, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        with Ledger.open(copy / ".decisis", models=models) as fresh:
            fresh.ingest(*(copy / path for path in paths), check=False)
            expected = answer(fresh)
        assert answer(ledger) == expected, f"after step {step}"
        conflicts += len(expected[0])
    assert conflicts > 12
