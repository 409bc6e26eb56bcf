from datetime import date

import pytest

from decisis.readers.adr.foreign_links import foreign_relation
from decisis.readers.adr.metadata import RELATION, read_status
from decisis.readers.decoding import NotARecord
from decisis.readers.markup.frontmatter import fields_of_yaml
from decisis.readers.status_words import status_in
from decisis.text.dates import find_date

BODY = "\n## Decision\n\nJobs go through SQS.\n"

WORDINGS = {
    "live": """
        Accepted, replaced Redis with Valkey
        Accepted, replaced in-memory caches
        Accepted, replaced ADR 3
        Accepted - removed the old flag
        Accepted - removed --legacy
        Accepted; dropped 3 old endpoints
        Accepted and deprecated .env files
        Accepted (reverted the cache change)
        Accepted (replaced Redis)
        Accepted (migrated in May)
        Accepted. Replaced Redis with Valkey.
        superseded-in-part by ADR 9
        amended-in-part by ADR 9
        Partially superseded
        Superseded (partially) by ADR 9
        Superseded by ADR 9 (in part)
        Superseded by ADR 9 (section 3 only)
        Accepted; superseded by ADR 9 in the billing part only
        Superseded by ADR 9 except for retries
        Superseded by ADR 9 on retries; the rest still holds
        Accepted (Option C superseded by ADR 9)
        Accepted (Option C: superseded by ADR 9)
        Accepted; option C (superseded by ADR 9)
        Accepted; section 3 is replaced by ADR 9
        Accepted; §3 superseded by ADR 9
        Accepted, section 3, superseded by ADR 9
        Accepted. The cache was dropped and replaced by ADR 9
        Accepted, partly deprecated and replaced by ADR 9
        implementable
        Provisional
        已接受，取代 ADR 0003
        已採納（部分被 ADR 0009 取代）
        已被 ADR 0009 部分取代
        已被 ADR 0009 补充
        採用（一部 ADR-0009 により置き換え）
        承認済み（2 節は ADR-0009 により置き換え）
        승인됨 (일부 대체됨)
        Accepté, remplace ADR-3
        Partiellement remplacé par ADR-9
        Angenommen, ersetzt ADR-3
        Teilweise ersetzt durch ADR-9
        Akzeptiert · Punkt 1 ersetzt durch ADR-9
        Aceptada
        Aceito
        Accettata
        Geaccepteerd
        Принято, частично заменено ADR-9
    """,
    "proposed": """
        Not started
        IN PROGRESS
        Deferred
        Last Call
        Active review (3 to 10 May)
        Draft, updated 2024-05-01
        Proposed, accepted wording from legal
        提議中
        検討中
        제안됨
        Brouillon
        Borrador
        Черновик
    """,
    "rejected": """
        已否決
        不採用
        기각
        Refusée
        Verworfen
        Afgewezen
        Отклонено
    """,
    "retired": """
        Accepted, then reverted
        Accepted; deprecated 3 May 2024
        Accepted, removed in 2.0
        已廢棄
        非推奨
        폐기됨
        Obsolète
        Устарело
    """,
    "superseded": """
        Accepted, superseded by ADR 9
        accepted; superseded-by ADR 9
        Accepted (later superseded by ADR 9)
        Accepted (2024-01-02; superseded by ADR 9)
        Accepted (section 2 amended), superseded by ADR 9
        Accepted, but has since been replaced by ADR 9
        Accepted by the board and superseded by ADR 9
        Accepted, replaced Redis with Valkey; superseded by ADR 9
        Superseded by ADR 9 (kept for history only)
        Superseded by ADR 9 (was: amended-in-part by ADR 4)
        已被 ADR 0009 取代
        已废弃，由ADR-0009替代
        ADR-0009 により置き換え
        置換済み（ADR-0009）
        廃止（ADR-9により置換）
        ADR-0009로 대체됨
        Rejeté (2024-01-02) — remplacé par ADR-9
        Ersetzt durch ADR-9
        Durch ADR-9 abgelöst
        Ersetzt
        Reemplazada por ADR-9
        Substituído pelo ADR-9
        Sostituita da ADR-9
        Vervangen door ADR-9
        Заменено на ADR-9
    """,
}


@pytest.mark.parametrize("status", WORDINGS)
def test_wordings(status):
    wordings = [line.strip() for line in WORDINGS[status].strip().split("\n")]
    assert {wording: status_in(wording) for wording in wordings} == dict.fromkeys(wordings, status)


@pytest.mark.parametrize("wording", ["Ersetzt ADR-3", "Remplace ADR-3", "取代 ADR 3", "ADR-0003 を置き換え"])
def test_a_successor_is_not_superseded(read, wording):
    assert read(f"# Queue\n\nStatus: {wording}\n{BODY}").status == "live"


@pytest.mark.parametrize(
    ("status", "day", "context", "decision"),
    [
        ("**狀態：**已拒絕", "日期：2021年3月14日", "一、背景", "二、決策"),
        ("ステータス: 却下", "決定日: 2021/03/14", "背景 / Context", "決定（Decision）"),
        ("상태 (Status): 거부됨", "날짜: 2021년 3월 14일", "맥락", "결정 사항"),
        ("État\xa0: Rejeté", "Date : 14 mars 2021", "Contexte et problème", "Décision"),
        ("Status: abgelehnt", "Datum: 14. März 2021", "Kontext", "Beschluss"),
        ("Estado: Rechazada", "Fecha: 14 de marzo de 2021", "Contexto", "Decisión"),
        ("Situação: Rejeitada", "Data: 14 de março de 2021", "Contexto", "Decisão"),
        ("Stato: Rifiutata", "Data: 14 marzo 2021", "Contesto", "Decisione"),
        ("Status: Afgewezen", "Datum: 14 maart 2021", "Achtergrond", "Beslissing"),
        ("Статус: отклонено", "Дата: 14 марта 2021 г.", "Контекст", "Решение"),
    ],
)
def test_a_record_in_another_language(read, status, day, context, decision):
    record = read(
        f"# ADR 7：SQS\n\n- {status}\n- {day}\n\n## {context}\n\nCron.\n\n## {decision}\n\nSQS 2.\n"
    )
    assert (record.title, record.status, record.decided_on) == ("SQS", "rejected", date(2021, 3, 14))
    assert [(claim.text, claim.role) for claim in record.claims[1:]] == [
        ("Cron.", "context"),
        ("SQS 2.", "decision"),
    ]


@pytest.mark.parametrize("written", ["1er août 2021", "Август 2021", "2021年8月", "agosto de 2021"])
def test_months_in_other_languages(written):
    assert find_date(written).day == date(2021, 8, 1)


RELATIONS = {
    "superseded_by": [
        "已被 § 和 § 取代（2024-01-02）", "被取代 §", "§ により置き換え", "置き換え先 §", "置換済み（→ §）",
        "대체됨 → §", "§로 대체됨", "abandonné (2024-01-02) — remplacé par §.", "ersetzt durch §",
        "durch § ersetzt", "sustituida por §", "заменено §",
    ],
    "supersedes": [
        "已接受，取代 §", "§ を置き換える", "置き換え元 §", "§을 대체함", "accepté, remplace l'§",
        "ersetzt § und §",
        "angenommen, löst § ab", "reemplaza a §", "vervangt §", "заменяет §",
    ],
    "partly_superseded_by": [
        "部分被 § 取代", "已接受（第 3 节已被 § 取代）", "採用（一部 § により置き換え）",
        "teilweise ersetzt durch §",
        "akzeptiert · entscheidung 1 ersetzt durch §", "remplacé en partie par §",
    ],
    "partly_supersedes": [
        "部分取代 §", "取代 § 的缓存策略", "§ の一部を置き換える", "remplace partiellement §",
    ],
    "amends": ["改訂対象 § section 2 の順序を改訂", "ergänzt §"],
    "amended_by": ["已被 § 补充", "採用（2024-01-02 改訂: 既定値を変更 → §）", "complété par §"],
    None: [
        "superseded by §", "accepted, see §", "ne remplace pas §", "ersetzt § nicht", "不取代 §",
        "改訂対象 なし（§ を参照）", "ersetzt § (siehe auch §)", "ersetzt §, ersetzt durch §",
        "akzeptiert, ersetzt redis wie in §", "sera remplacé par §",
    ],
}  # fmt: skip


@pytest.mark.parametrize("kind", RELATIONS)
def test_relations_in_other_languages(kind):
    assert {each: foreign_relation(each) for each in RELATIONS[kind]} == dict.fromkeys(RELATIONS[kind], kind)


def test_names_of_relation_fields():
    names = (
        "superseded in part by,partially superseded by,supersedes in part,amended in part by,extends,narrows,"
        "narrowed by,ersetzt,ersetzt durch,teilweise ersetzt durch,remplace,remplacé par,reemplaza a,"
        "改訂対象,置き換え先,被取代,取代,대체 대상,заменяет"
    )
    assert [name for name in names.split(",") if not RELATION.fullmatch(name)] == []


@pytest.mark.parametrize(
    "head",
    [
        "<!-- toc -->\n- [Decision](#decision)\n  - [Rejected](#rejected)\n<!-- /toc -->",
        "**Contents**\n\n1. [Why we queue](#why)\n2. [Status: rejected](#status)",
        "## Contents\n\n- Decision\n- Rejected",
        "[Decision](#decision) | [Rejected](#rejected)",
        "## Status\n\nAccepted\n\n- [Decision](#decision)\n- [Rejected](#rejected)",
        "## Status\n\nAccepted\n\n- [Rejected](rejected.md)",
        "## Overview\n\n- [Why we queue](#why)\n- [Decision](#decision)",
    ],
)
def test_a_table_of_contents_says_nothing(read, head):
    record = read(f"# Queue\n\n{head}\n{BODY}")
    assert (record.status, record.unknown_status) == ("live", None)
    assert [claim.text for claim in record.claims] == ["Queue", "Jobs go through SQS."]


@pytest.mark.parametrize(
    ("line", "status"),
    [("- Rejected", "live"), ("[Draft](a.md)", "live"), ("**Proposal**", "live"), ("Rejected", "rejected")],
)
def test_a_lone_status_word_counts_only_as_plain_text(read, line, status):
    assert read(f"# Queue\n\n{line}\n{BODY}").status == status


HEADERS = """PEP: 12
Title: One ``queue`` for
       Every Job
Author: Ana Lopez,
        Draft
Status: Superseded
Created: 14-Mar-2021
Post-History: 01-Apr-2021,
              02-May-2022
Replaces: 3,
          4
Superseded-By: 19
"""


@pytest.mark.parametrize("first", ["Abstract", "Why not cron"])
@pytest.mark.parametrize(("name", "form"), [("a.rst", "{}"), ("a.md", "{}"), ("a.md", "```\n{}```\n")])
def test_headers_like_a_mails(read, name, form, first):
    record = read(f"{form.format(HEADERS)}\n{first}\n====\n\nSQS.\n\nDesign\n======\n\nUse SQS.\n", name)
    assert (record.title, record.number, record.text) == ("One queue for Every Job", 12, "Use SQS.")
    assert (record.status, record.decided_on) == ("superseded", date(2021, 3, 14))
    assert [(link.relation, link.number) for link in record.links] == [
        ("supersedes", 3),
        ("supersedes", 4),
        ("superseded_by", 19),
    ]


def test_a_decision_among_the_headers_is_kept(read):
    assert read("Title: Queue\nStatus: Accepted\nDecision: Use SQS.\n").text == "Use SQS."


def test_a_wrapped_list_of_dates_is_not_the_date(read):
    record = read(f"# Queue\n\nCreated: 2021-03-14\nReviews: 2021-04-01,\n2022-05-02\n{BODY}")
    assert record.decided_on == date(2021, 3, 14)


def test_provisional_is_proposed_only_in_a_kep():
    assert read_status(fields_of_yaml("kep-number: 12\nstatus: provisional\n")).value == "proposed"
    assert read_status(fields_of_yaml("pep: 12\nstatus: Provisional\n")).value == "live"


@pytest.mark.parametrize("line", ["Status: Simmering", "Statut : mijoté", "状态：酝酿"])
def test_an_unknown_status_is_kept_beside_a_table_of_contents(read, line):
    record = read(f"# Queue\n\n{line}\n\n- [Proposal](#proposal)\n{BODY}")
    assert line.endswith(record.unknown_status)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("template.zh-CN.md", "SQS"),
        ("0000-template_pt-BR.md", "SQS"),
        ("0009-plantilla.md", "SQS"),
        ("0000-modèle.md", "SQS"),
        ("ADRテンプレート.md", "SQS"),
        ("0000-kopiere-mich.md", "Vorlage für neue Einträge"),
        ("xxxx-nuovo.md", "[Titolo]"),
    ],
)
def test_translated_templates(read, name, title):
    with pytest.raises(NotARecord, match="template"):
        read(f"# {title}\n\nStatus: Entwurf | Angenommen\n{BODY}", f"adr/{name}")


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("0004-vorlagen-fuer-mails.md", "Entwurf | Angenommen"),
        ("0004-modelo.md", "Aceptado"),
        ("0000-use-the-madr-template.md", "Accepted"),
        ("mail-templates-de.md", "Accepted"),
    ],
)
def test_a_record_about_templates(read, name, status):
    assert read(f"# Mail templates\n\nStatus: {status}\n{BODY}", f"adr/{name}").status == "live"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("> 本 ADR 已被 ADR 0009 取代。", "superseded"),
        ("Diese Entscheidung wurde durch ADR-9 ersetzt.", "superseded"),
        ("Von Hand gepflegte Listen werden ersetzt.", "live"),
    ],
)
def test_a_notice_in_another_language(read, line, status):
    assert read(f"# Queue\n\n{line}\n{BODY}").status == status
