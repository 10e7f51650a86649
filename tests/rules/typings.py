"""Finds every assignment of types to a pattern that the generated matcher could accept."""

from itertools import product

from legal_floats import LEGAL
from machine_floats import MACHINE, OMOD
from rule_syntax import RuleError, Term
from value_types import TYPES, Type
from world import Operation

Typing = dict[Term, tuple[Type, Operation]]


def named_type(name: str) -> Type:
    if name not in TYPES:
        raise RuleError(f"the type '{name}' is unknown: add it to tests/rules/value_types.py")
    return TYPES[name]


def operations_of(term: Term) -> dict[Type, list[Operation]]:
    if term.is_machine and term.text in MACHINE:
        return {MACHINE[term.text].result: [MACHINE[term.text]]}
    if term.text == "omod":
        return OMOD
    if term.text in LEGAL:
        return LEGAL[term.text]
    what, file = ("instruction", "machine") if term.is_machine else ("operation", "legal")
    raise RuleError(
        f"the {what} '{term.text}' has no meaning: add it to tests/rules/{file}_integers.py "
        f"or {file}_floats.py"
    )


def missing_type(term: Term, type: Type) -> RuleError:
    return RuleError(
        f"'{term.text}' has no meaning for {type.name}: give the node another type, or add this "
        "one in tests/rules/legal_integers.py or legal_floats.py"
    )


def check_operand_count(term: Term, operation: Operation) -> None:
    if len(term.operands) != len(operation.sources):
        raise RuleError(f"'{term.text}' takes {len(operation.sources)} operands")


def candidate_types(term: Term, parent: Type | None) -> list[Type]:
    known = operations_of(term)
    if term.is_machine or term.types == ["any"] or not (term.types or parent):
        return list(known)
    if not term.types:
        return [parent] if parent in known else []
    for type in map(named_type, term.types):
        if type not in known:
            raise missing_type(term, type)
    return [TYPES[name] for name in term.types]


def typings_below(term: Term, parent: Type | None, source: Type | None):
    if term.kind != "node":
        yield {}
        return
    for type in candidate_types(term, parent):
        for operation in operations_of(term)[type]:
            check_operand_count(term, operation)
            if source and source.width != operation.result.width:
                continue
            pairs = zip(term.operands, operation.sources, strict=True)
            for parts in product(*(typings_below(x, type, source) for x, source in pairs)):
                yield {term: (type, operation)} | {k: v for part in parts for k, v in part.items()}


def has_one_width_for_each_name(typing: Typing) -> bool:
    widths = {}
    for term, (_, operation) in typing.items():
        for operand, source in zip(term.operands, operation.sources, strict=True):
            name = operand.text if operand.kind == "variable" else operand.binding
            if name not in ("", "_") and widths.setdefault(name, source.width) != source.width:
                return False
    return True


def typings(pattern: Term) -> list[Typing]:
    return list(filter(has_one_width_for_each_name, typings_below(pattern, None, None)))
