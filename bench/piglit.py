"""Reads piglit's OpenCL program tests: their sources, and the launches that they describe."""

import math
import random
import re
import shlex
import struct
from dataclasses import dataclass
from pathlib import Path

FORMATS = {
    "char": "B", "uchar": "B", "short": "H", "ushort": "H", "int": "I", "uint": "I",
    "long": "Q", "ulong": "Q", "half": "e", "float": "f", "double": "d",
}  # fmt: skip
ARGUMENT = re.compile(r"(\d+)\s+(buffer\s+)?([a-z]+)(\d*)(?:\[(\d+)\])?\s*(.*)")
LARGEST_WORKGROUP = 256  # which clang assumes for OpenCL

Section = dict[str, list[str]]


@dataclass(frozen=True)
class Launch:
    kernel: str
    options: list[str]  # gfxc-run's
    arguments: list[bytes | str]  # a buffer's contents, or any other as gfxc-run spells it


@dataclass(frozen=True)
class Test:
    source: str
    options: list[str]  # clang's
    sections: list[Section]

    def launches(self) -> list[Launch]:
        return [launch for section in self.sections if (launch := _launch(section))]


def read(path: Path) -> Test | None:
    """None for a test that needs images, is meant to fail, or only documents the format."""
    source = path.read_text(errors="replace")
    found = re.search(r"/\*!(.*?)!\*/", source, re.S)
    config, *tests = _sections(found[1] if found else source)
    is_example = "doc_" in path.name or "template_" in path.name
    if is_example or not tests or "image2d_t" in source or "expect_build_fail" in config:
        return None
    if "program_source_file" in config:
        source = (path.parent / config["program_source_file"][0]).read_text()
    version = "CL2.0" if int(config.get("clc_version_min", ["10"])[0]) >= 20 else "CL1.2"
    options = [f"-cl-std={version}", *shlex.split(config.get("build_options", [""])[0])]
    return Test(source, [*options, f"-I{path.parent}"], [config | test for test in tests])


def _sections(text: str) -> list[Section]:
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    sections: list[Section] = []
    for line in map(str.strip, text.splitlines()):
        if line in ("[config]", "[test]"):
            sections.append({})
        elif ":" in line and sections:
            key, value = line.split(":", 1)
            sections[-1].setdefault(key.strip(), []).append(value.strip())
    return sections or [{}]


def _launch(test: Section) -> Launch | None:
    dimensions = int(test.get("dimensions", ["1"])[-1])

    def sizes(key: str, fill: int) -> list[int]:
        given = [int(word) for word in test.get(key, [""])[-1].split() if word.isdigit()]
        return (given + [fill] * dimensions)[:dimensions]

    grid, block = sizes("global_size", 1), sizes("local_size", 0)
    if 0 in block:
        width = max(size for size in range(1, LARGEST_WORKGROUP + 1) if grid[0] % size == 0)
        block = [width, 1, 1][:dimensions]
    if test.get("expect_test_fail") == ["true"] or math.prod(block) > LARGEST_WORKGROUP:
        return None
    shape = {"grid": grid, "block": block, "offset": sizes("global_offset", 0)}
    options = [f"--{name}={','.join(map(str, numbers))}" for name, numbers in shape.items()]
    arguments = dict(_argument(text, is_output=True) for text in test.get("arg_out", []))
    arguments |= dict(_argument(text, is_output=False) for text in test.get("arg_in", []))
    return Launch(test["kernel_name"][-1], options, [arguments[i] for i in sorted(arguments)])


def _argument(text: str, is_output: bool) -> tuple[int, bytes | str]:
    found = ARGUMENT.fullmatch(text)
    if not found:
        raise ValueError(f"can't read piglit's argument '{text}'")
    index, is_buffer, element = int(found[1]), found[2], found[3]
    width, length = int(found[4] or 1), int(found[5] or 1)
    values = found[6].partition("tolerance")[0].lower().split()
    size = len(_pack(element, width, length, ["0"]))
    if is_output:
        return index, bytes(size)
    if values[0] == "null":
        return index, f"lds:{size}"
    if values[0] == "random":
        values = [str(number) for number in random.Random(0).choices(range(100), k=width * length)]
    data = _pack(element, width, length, values[1:] if values[0] == "repeat" else values)
    return index, data if is_buffer else f"hex:{data.hex()}"


def _pack(element: str, width: int, length: int, values: list[str]) -> bytes:
    scalars = [_scalar(FORMATS[element], value) for value in values]
    padding = bytes(len(scalars[0])) if width == 3 else b""
    return b"".join(
        b"".join(scalars[(row * width + lane) % len(scalars)] for lane in range(width)) + padding
        for row in range(length)
    )


def _scalar(code: str, text: str) -> bytes:
    if code.isupper():
        size = struct.calcsize("<" + code)
        number = int(text, 8) if re.fullmatch(r"[-+]?0[0-7]+", text) else int(text, 0)
        return (number % (1 << 8 * size)).to_bytes(size, "little")
    real = float.fromhex(text) if "x" in text else float(text)
    try:
        return struct.pack("<" + code, real)
    except OverflowError:
        return struct.pack("<" + code, math.copysign(math.inf, real))
