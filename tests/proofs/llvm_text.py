"""Compiles C to unoptimised LLVM IR in SSA form, and reads as much of that as symbolic.py needs."""

import re
import subprocess
from dataclasses import dataclass
from functools import cache

ATTRIBUTES = re.compile(
    r"\b(?:noundef|zeroext|signext|nuw|nsw|nneg|exact|disjoint|inbounds|internal|dso_local) "
    r"|,? align \d+|, ![\w.]+ !\d+| #\d+"
)


def split(text: str) -> list[str]:
    """At the commas outside brackets."""
    parts, depth, start = [], 0, 0
    for at, letter in enumerate(text):
        depth += (letter in "([{") - (letter in ")]}")
        if letter == "," and not depth:
            parts.append(text[start:at].strip())
            start = at + 1
    return [*parts, text[start:].strip()] if text.strip() else []


@cache
def typed(text: str) -> tuple[str, str]:
    """The type and the value of an operand."""
    return re.fullmatch(r"(<?\{.*?\}>?|\[.*?\]|\S+) (.+)", text).groups()


@dataclass
class Function:
    parameters: list[str]
    blocks: dict[str, list[tuple[str, str, list[str]]]]  # each result, opcode and its arguments

    def edges(self) -> set[tuple[str, str]]:
        """Each block with each way out of it. Every case of a switch is a way of its own."""
        found = set()
        for label, block in self.blocks.items():
            _, opcode, arguments = block[-1]
            if opcode == "switch":
                found |= {(label, case) for case in re.findall(r"(-?\d+), label", arguments[1])}
            elif opcode == "br" and len(arguments) > 1:
                found |= {(label, "true"), (label, "false")}
        return found


class Module:
    def __init__(self, llvm, source, include_folders):
        flags = ["-O0", "-Xclang", "-disable-O0-optnone", "-fno-discard-value-names"]
        flags += ["-fno-stack-protector", *(f"-I{folder}" for folder in include_folders)]
        raw = subprocess.check_output([llvm / "clang", *flags, "-S", "-emit-llvm", "-o-", source])
        text = subprocess.check_output([llvm / "opt", "-S", "-passes=sroa"], input=raw).decode()
        text = re.sub(r"\n    (i\d+ )|\n  \]", r" \1", ATTRIBUTES.sub("", text))  # a switch's cases
        self.structs = dict(re.findall(r"^(%\S+) = type (.*)", text, re.M))
        self.variables = dict(re.findall(r"^(@\S+) = .*?(?:global|constant) (.*)", text, re.M))
        found = re.findall(r"^define .*? @(\w+)\((.*?)\) \{\n(.*?)^\}", text, re.M | re.S)
        self.bodies = {name: (parameters, body) for name, parameters, body in found}
        self.function, self.layout = cache(self.read_function), cache(self.find_layout)

    def read_function(self, name: str) -> Function:
        parameters, body = self.bodies[name]
        blocks = {}
        for line in filter(None, body.splitlines()):
            if label := re.match(r"([\w.]+):", line):
                block = blocks[f"%{label[1]}"] = []
            else:
                result, opcode, rest = re.match(r"  (?:(%\S+) = )?(\w+) ?(.*)", line).groups()
                block.append((result, opcode, split(rest)))
        return Function([x.split()[-1] for x in split(parameters)], blocks)

    def find_layout(self, type: str) -> tuple[int, int, list[tuple[int, str]]]:
        """The size, the alignment, and each member's offset and type."""
        type = self.structs.get(type, type)
        if array := re.fullmatch(r"\[(\d+) x (.*)\]", type):
            size, alignment, _ = self.layout(array[2])
            members = [(size * i, array[2]) for i in range(int(array[1]))]
            return size * len(members), alignment, members
        if "{" not in type:
            size = 8 if type == "ptr" else (int(type[1:]) + 7) // 8
            return size, size, []
        end, largest, members = 0, 1, []
        for member in split(type.strip("<>")[1:-1]):
            size, alignment, _ = self.layout(member)
            alignment = 1 if type[0] == "<" else alignment
            end += -end % alignment
            members.append((end, member))
            end, largest = end + size, max(largest, alignment)
        return end + -end % largest, largest, members
