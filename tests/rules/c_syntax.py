"""Parses C expressions into tuples whose first element says what they are."""

import re
from functools import cache

from rule_syntax import RuleError

TOKEN = re.compile(r"[\w.]+(?<!\.)|->|<<|>>|[<>=!]=|&&|\|\||\S")
LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"]
PRECEDENCE = {operator: i for i, level in enumerate(LEVELS) for operator in level.split()}

# The bits of each type, and whether it is signed.
INTEGER_TYPES = {"int": (32, True), "unsigned": (32, False)} | {
    f"{'' if signed else 'u'}int{bits}_t": (bits, signed)
    for bits in (8, 16, 32, 64)
    for signed in (True, False)
}


class Parser:
    def __init__(self, text: str):
        self.text = " ".join(text.split())
        self.tokens = ["", "", *reversed(TOKEN.findall(re.sub(r"//.*", "", text)))]

    def accept(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found:
            self.tokens.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise RuleError(f"expected '{token}' before '{self.tokens[-1]}' in '{self.text}'")

    def conditional(self) -> tuple:
        condition = self.binary(0)
        if not self.accept("?"):
            return condition
        if_true = self.conditional()
        self.expect(":")
        return ("conditional", condition, if_true, self.conditional())

    def binary(self, lowest: int) -> tuple:
        left = self.unary()
        while PRECEDENCE.get(self.tokens[-1], -1) >= lowest:
            operator = self.tokens.pop()
            left = ("binary", operator, left, self.binary(PRECEDENCE[operator] + 1))
        return left

    def unary(self) -> tuple:
        if self.tokens[-1] in ("!", "~", "-"):
            return ("unary", self.tokens.pop(), self.unary())
        if self.tokens[-1] == "(" and self.tokens[-2] in INTEGER_TYPES:
            self.expect("(")
            name = self.tokens.pop()
            self.expect(")")
            return ("cast", name, self.unary())
        expression = self.primary()
        while self.accept("->"):
            expression = ("member", self.tokens.pop(), expression)
        return expression

    def primary(self) -> tuple:
        if self.accept("("):
            expression = self.conditional()
            self.expect(")")
            return expression
        token = self.tokens.pop()
        if not re.fullmatch(r"[\w.]+", token):
            raise RuleError(f"expected a name or a number before '{token}' in '{self.text}'")
        if token[0].isdigit():
            return ("real" if "." in token else "number", token)
        if not self.accept("("):
            return ("name", token)
        arguments = [self.conditional()]
        while self.accept(","):
            arguments.append(self.conditional())
        self.expect(")")
        return ("call", token, *arguments)


@cache
def parse_expression(text: str) -> tuple:
    parser = Parser(text)
    expression = parser.conditional()
    parser.expect("")
    return expression


def substitute(expression: tuple, arguments: dict[str, tuple]) -> tuple:
    if expression[0] == "name":
        return arguments.get(expression[1], expression)
    return tuple(
        substitute(part, arguments) if isinstance(part, tuple) else part for part in expression
    )
