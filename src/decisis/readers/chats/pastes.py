"""Removes from a user's turn whatever the user did not write: pastes, quotes and injected text."""

import re

from decisis.text.bullets import BULLET

_GENERATED = re.compile(
    r"\s*+(?:This session is being continued from|Caveat: The messages below|Base directory for this skill"
    r"|\w+ hook (?:feedback|success|additional context)|<command-(?:name|message)>|/[a-z][\w:-]*(?:\s|$)"
    r"|Implement the following plan:|# (?:AGENTS|CLAUDE)\.md instructions)"
)
# Tags that tools inject have a dash or an underscore in their name, unlike the <div> that a user mentions.
_INJECTED = re.compile(
    r"<(?!user_query)(?P<tag>[a-z]{1,20}[-_][a-z_-]{1,40}|decisis|decisions|context|instructions"
    r"|document|log)"
    r"(?: [^<>]{0,300})?>"
)
_CLOSING = re.compile(r"</([a-z_-]{1,61})>")
_NOTICE = re.compile(r"</?user_query>|\[(?:Request interrupted|Pasted text|Image)[^\]\n]{0,60}\]")
_FENCE = re.compile(r'```|~~~|"""')
# A fence amid words, which nothing closes, opens no paste.
_SPOKEN_OF = re.compile(rf"\w (?:{_FENCE.pattern})[.,]? \w")
_MACHINE = re.compile(
    r"\s*+(?:>|\$ |//|/\*|\* @|@@|\+\+\+|diff --git|[|⎿│]"
    r"|\[?\d{4}-\d\d-\d\d[T ]\d|\[?\d\d:\d\d:\d\d|\d+[→:|]\s|\[?(?:ERROR|WARN"
    r"(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS)\b|npm (?:ERR|WARN)|Traceback |File \"|at \S+ \("
    r"|[\w.]*(?:Error|Exception|Warning): |(?:error|warning|hint|help)(?:\[\w+\])?: |E {2,}"
    r"|[\w./-]+:\d+[: ]|(?:def|class|function) \w+[(:]|(?:const|let|var) \w+ =)"
)
_CODE_END = re.compile(r"(?:[{}]|\);)$")
_INTRODUCES = re.compile(
    r"\b(?:says?|said|wrote|writes|reads|posted|replied|commented|suggest(?:s|ed)|sent|pasted?|pasting|output"
    r"|logs?|errors?|trace(?:back)?|message|e-?mail|comments?|ticket|prompt|excerpt|snippet|text|copy|draft"
    r"|readme|docs?|article|post|paragraph|sentence|translate|proofread|summari[sz]e|rewrite|getting|got)\b"
    r"[^.!:]{0,60}:$",
    re.I,
)
_OWN_LIST = re.compile(
    r"\b(?:from now on|going forward|(?:our|some|few|ground|house) (?:rules|conventions))\b", re.I
)


def own_words(text: str) -> str:
    """Return the text with all but the user's own words blanked, so that each line keeps its number."""
    return split_turn(text)[0]


def split_turn(text: str) -> tuple[str, str]:
    """Return what `own_words` does, and the lines that were blanked only because a fence was left open."""
    if _GENERATED.match(text):
        return "", ""
    kept: list[str] = []
    opened = 0
    fence, pasting, pasted = "", False, False
    lines = _NOTICE.sub("", _without_injections(text)).split("\n")
    last_at = {mark: number for number, line in enumerate(lines) for mark in _FENCE.findall(line)}
    for number, line in enumerate(lines):
        marks = _FENCE.findall(line)
        if not fence and len(marks) == 1 and last_at[marks[0]] == number and _SPOKEN_OF.search(line):
            marks = []
        if fence:
            fence, line = "" if fence in marks else fence, ""
        elif marks:
            fence, line, pasting = marks[0] if len(marks) % 2 else "", line[: line.find(marks[0])], False
            opened = number
        elif not line.strip():
            # What "the README says:" introduces runs to the end of the next paragraph.
            pasting = pasting and not pasted
        elif pasting or _is_machine_text(line):
            pasted, line = not line.startswith("#"), ""
        elif line.rstrip().endswith(":") and _INTRODUCES.search(line.rstrip()[-100:]):
            pasting, pasted = not _OWN_LIST.search(line), False
        kept.append(line.rstrip())
    return "\n".join(kept), "\n".join(lines[opened + 1 :] if fence else ())


def _is_machine_text(line: str) -> bool:
    """Return whether a line looks like code, a log, a quote or the output of a tool."""
    indented = line.startswith(("    ", "\t")) and not re.match(rf"\s*+{BULLET} ", line)
    return indented or bool(_MACHINE.match(line[:300]) or _CODE_END.search(line.rstrip()[-2:]))


def _without_injections(text: str) -> str:
    """Return the text without the tagged blocks that tools inject, keeping their line breaks."""
    parts, start = [], 0
    last_closed = {closing[1]: closing.start() for closing in _CLOSING.finditer(text)}
    while opening := _INJECTED.search(text, start):
        tag = opening["tag"]
        end = text.find(f"</{tag}>", opening.end()) if last_closed.get(tag, -1) >= opening.end() else -1
        if end < 0 and tag != "system-reminder":
            # A placeholder, as in "feature/<ticket-id>".
            parts.append(text[start : opening.end()])
            start = opening.end()
            continue
        end = len(text) if end < 0 else end + len(tag) + 3
        parts.append(text[start : opening.start()] + "\n" * text.count("\n", opening.start(), end))
        start = end
    return "".join(parts) + text[start:]
