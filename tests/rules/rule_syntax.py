"""Reads rules as tools/rules/parse.c does."""

import re
from dataclasses import dataclass, field


class RuleError(Exception):
    """The rule is ill formed, or uses something that has no meaning here."""


@dataclass(eq=False)
class Term:
    kind: str  # node, variable, constant, integer, real or computed
    text: str
    binding: str = ""
    types: list[str] = field(default_factory=list)
    aux: "Term | None" = None
    operands: list["Term"] = field(default_factory=list)

    @property
    def is_machine(self) -> bool:
        return self.kind == "node" and self.text[0].isupper()

    def walk(self):
        yield self
        for operand in self.operands:
            yield from operand.walk()


@dataclass
class Rule:
    path: str
    line: int
    text: str
    pattern: Term
    guard: str
    result: Term

    @property
    def is_early(self) -> bool:
        """It is one of the optimiser's, on the IR as it was read."""
        return "early/" in self.path

    @property
    def is_selection(self) -> bool:
        return any(term.is_machine for term in self.result.walk())


class Parser:
    def __init__(self, source: str, path: str):
        self.source, self.path, self.at = source, path, 0

    def line(self) -> int:
        return self.source.count("\n", 0, self.at) + 1

    def accept(self, pattern: str) -> str:
        match = re.compile(pattern, re.DOTALL).match(self.source, self.at)
        self.at = match.end() if match else self.at
        return match[0] if match else ""

    def expect(self, pattern: str, what: str) -> str:
        if text := self.accept(pattern):
            return text
        raise RuleError(f"{self.path}:{self.line()}: expected {what}")

    def skip_space(self) -> None:
        self.accept(r"(\s|//[^\n]*)*")

    def word(self) -> str:
        return self.expect(r"\w+", "a name or a number")

    def node(self, binding: str = "") -> Term:
        term = Term("node", self.word(), binding)
        self.accept("!")  # the number of users has no bearing on a value
        if self.accept(r"\."):
            term.types = self.expect(r"\w+(\|\w+)*", "a type").split("|")
        if self.accept(":"):
            term.aux = self.term()
        self.skip_space()
        while not self.accept(r"\)"):
            term.operands.append(self.term())
            self.skip_space()
        return term

    def term(self) -> Term:
        self.skip_space()
        if self.accept(r"\("):
            return self.node()
        if self.accept(r"\["):
            return Term("computed", self.expect(r".*?\]", "']'")[:-1])
        if self.accept("#"):
            return Term("constant", self.word())
        if number := self.accept(r"[-\d][-.a-zA-Z\d]*"):
            return Term("real" if "." in number else "integer", number)
        name = self.word()
        return self.node(name) if self.accept(r"@\(") else Term("variable", name)

    def rule(self) -> Rule:
        start, line = self.at, self.line()
        self.expect(r"(?=\().", "a pattern")
        pattern = self.node()
        self.skip_space()
        guard = self.expect(r"if.*?=>|=>", "'if' or '=>'")[2:-2]
        result = self.term()
        text = " ".join(self.source[start : self.at].split())
        return Rule(self.path, line, text, pattern, guard, result)


def parse_rules(source: str, path: str) -> list[Rule]:
    parser, rules = Parser(source, path), []
    parser.skip_space()
    while parser.at < len(source):
        rules.append(parser.rule())
        parser.skip_space()
    return rules
