"""Compiles and evaluates guards that are written in CEL. docs/watch.md lists their variables."""

import re
from collections.abc import Iterator
from typing import Any

from decisis.records.errors import DecisisError
from decisis.records.limits import MAX_EXPRESSION_CHARS
from decisis.records.system.graph import Operation, Relation, Resource
from decisis.records.system.shares import NAMESPACE_LABEL
from decisis.records.system.signals import Case

_TEXTS = ("id", "name", "kind", "namespace")
_FLAGS = ("public", "store")
_LISTS = ("exposure", "isolation", "protections", "privileges")
_MAPS = ("labels", "attributes")
_NO_OPERATION = Operation("", "")


class RuleError(DecisisError):
    """A rule cannot be compiled or evaluated. The message is a clause, for use inside a sentence."""


class Expression:
    """A compiled CEL rule. It applies to relations or to resources, by the variables that it uses."""

    def __init__(self, expression: str) -> None:
        """Compile and type-check a rule. Raises RuleError."""
        if len(expression) > MAX_EXPRESSION_CHARS:
            raise RuleError(f"it is longer than {MAX_EXPRESSION_CHARS:,} characters")
        self._on_resources = bool(
            re.search(r"\bresource\.", re.sub(r""""(?:\\.|[^"])*"|'(?:\\.|[^'])*'""", "", expression))
        )
        self._expression = expression
        self._cel, self._program = _compile(expression, self._on_resources)

    def matches(self, case: Case) -> bool:
        """Return whether the rule matches a case, for any of its operations. Raises RuleError.

        A removed fact matches only if the rule is true with `removed` set and false without it.
        """
        if isinstance(case.fact, Resource) != self._on_resources:
            return False
        if not case.removed:
            return any(self._evaluate(each) for each in _inputs(case))
        return any(
            self._evaluate(each | {"removed": True}) and not self._evaluate(each) for each in _inputs(case)
        )

    def check_patterns(self) -> None:
        """Raise RuleError if a regular expression in the rule is invalid.

        A bad pattern compiles, and would otherwise fail only when it is used.
        """
        for pattern in re.findall(
            r"""\.matches\(\s*(r?"(?:\\.|[^"])*"|r?'(?:\\.|[^'])*')\s*\)""", self._expression
        ):
            Expression(f"''.matches({pattern})")._evaluate({})

    def _evaluate(self, values: dict[str, Any]) -> bool:
        try:
            result = self._program.eval(data=values)
        except RuntimeError as error:
            raise RuleError(_error_clause(error)) from error
        # The library returns an evaluation error as a truthy value, and does not raise it.
        if result.type() != self._cel.Type.BOOL:
            raise RuleError(_error_clause(result.value()))
        return bool(result.value())


def _compile(expression: str, on_resources: bool) -> tuple[Any, Any]:
    """Return the `cel` module and the compiled program. Raises RuleError."""
    try:
        from cel_expr_python import cel
        from cel_expr_python.ext import ext_strings
    except ImportError as error:
        raise RuleError(
            "CEL is not installed, since cel-expr-python has no build for this platform"
        ) from error
    kinds, text = cel.Type, cel.Type.STRING
    fields = {_TEXTS: text, _FLAGS: kinds.BOOL, _LISTS: kinds.List(text), _MAPS: kinds.Map(text, text)}
    ends = ("resource",) if on_resources else ("from", "to")
    variables = {f"{end}.{name}": kind for end in ends for names, kind in fields.items() for name in names}
    variables["removed"] = kinds.BOOL
    if not on_resources:
        variables |= dict.fromkeys(("kind", "basis", "protocol", "operation", "outcome"), text) | {
            "declared": kinds.BOOL
        }
    try:
        program = cel.NewEnv(variables=variables, extensions=[ext_strings.ExtStrings()]).compile(expression)
    except RuntimeError as error:
        raise RuleError(_error_clause(error)) from error
    if program.return_type() != kinds.BOOL:
        raise RuleError("it must be true or false")
    return cel, program


def _inputs(case: Case) -> Iterator[dict[str, Any]]:
    """Yield the variables for each evaluation: one for a resource, and one for each operation of a call."""
    fact = case.fact
    if not isinstance(fact, Relation):
        yield {"removed": False, **_fields("resource", fact)}
        return
    ends = _fields("from", case.ends[0]) | _fields("to", case.ends[1])
    common = {"removed": False, "kind": fact.kind, "basis": fact.basis, "declared": fact.declared, **ends}
    for each in fact.operations or (_NO_OPERATION,):
        outcome = "" if each is _NO_OPERATION else each.outcome
        yield common | {"protocol": each.protocol, "operation": each.name, "outcome": outcome}


def _fields(end: str, resource: Resource) -> dict[str, Any]:
    values = {name: getattr(resource, name) for name in (*_TEXTS, *_FLAGS, *_MAPS)}
    values |= {name: list(getattr(resource, name)) for name in _LISTS}
    values["labels"] = {
        key: value for key, value in resource.labels.items() if not key.startswith(NAMESPACE_LABEL)
    }
    return {f"{end}.{name}": value for name, value in values.items()}


def _error_clause(error: object) -> str:
    """Return the first line of a CEL error, without its status codes."""
    first = str(error).partition("\n")[0]
    first = re.sub(r"^[A-Z_]+: (?:ERROR: )?| \(in container ''\)| \[[A-Z_]+\]$", "", first)
    return re.sub(r"^<input>:\d+:(\d+):", r"at column \1,", first)[:300]
