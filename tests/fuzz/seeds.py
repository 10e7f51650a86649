"""The fuzzers' first inputs, made of the project's own tests. Each comes with its last byte."""

import collections
import functools
import pathlib
import re
import subprocess

ROOT = pathlib.Path(__file__).resolve().parents[2]
LONGEST = 12000
CPUS = "gfx1100 gfx942 gfx900 gfx90a gfx950 gfx1030 gfx1201 gfx1250".split()
TRIPLE = "-mtriple=amdgcn-amd-amdhsa"


class Tools:
    def __init__(self, build, llvm):
        self.build, self.llvm = build, llvm

    def run(self, tool, data, *arguments):
        """Its output, or nothing if it fails."""
        home = self.build if tool == "gfxc" else self.llvm
        done = subprocess.run([home / tool, *arguments, "-o", "-"], input=data, capture_output=True)
        return b"" if done.returncode else done.stdout


def files(pattern):
    return sorted((ROOT / "tests/lit").rglob(pattern)) + sorted((ROOT / "examples").glob(pattern))


def cpu_of(source, turn):
    named = [cpu for cpu in CPUS if cpu in source] or CPUS
    return CPUS.index(named[turn % len(named)])


@functools.cache
def modules():
    """Each test's IR without its comments, and a long one a function at a time."""
    found = []
    for path in files("*.ll"):
        source = path.read_text(errors="replace")
        for part in re.split(r"^;--- .*", source, flags=re.M):
            plain = re.sub(r"^;.*\n", "", part, flags=re.M)
            function = re.compile(r"^define .*?^}\n", re.M | re.S)
            rest = function.sub("", plain)
            pieces = [rest + each for each in function.findall(plain)] if len(plain) > 1500 else []
            for piece in [plain, *pieces]:
                found.append((piece.encode(), cpu_of(source, len(found))))
    return found


def text(_):
    return [(data, cpu + 8 * (turn % 8)) for turn, (data, cpu) in enumerate(modules())]


def bitcode(tools):
    made = [(tools.run("llvm-as", data), choice) for data, choice in text(tools)]
    return [(data, choice) for data, choice in made if data]


def mir(tools):
    for path in files("*.mir"):
        source = path.read_text()
        for document in re.findall(r"^---\n.*?^\.\.\.\n", source, re.M | re.S):
            plain = re.sub(r"^ *[;#].*\n", "", document, flags=re.M).encode()
            yield from ((plain, cpu_of(source, 0) + 8 * passes) for passes in range(4))
    for turn, (data, cpu) in enumerate(modules()[::2]):
        stop, passes = (("instruction-select", 1), ("branches", 2))[turn % 2]
        if made := tools.run("gfxc", data, TRIPLE, f"-mcpu={CPUS[cpu]}", f"-stop-after={stop}"):
            yield made, cpu + 8 * passes


def assembly(_):
    for path in files("*.s"):
        source = path.read_text()
        lines = re.findall(r"^\s*((?:[sv]|ds|flat|global|scratch|buffer|image)_.*)", source, re.M)
        for at in range(0, len(lines), 6):
            yield "\n".join(lines[at : at + 6]).encode(), cpu_of(source, at)
    for data, cpu in modules():
        for body in re.findall(rb'asm (?:sideeffect )?"([^"]+)"', data):
            yield re.sub(rb"\\(\w\w)", lambda code: bytes.fromhex(code[1].decode()), body), cpu


def assembly_files(tools):
    for path in (ROOT / "tests/lit/assembler/Inputs").glob("*.s"):
        yield from ((path.read_bytes(), choice) for choice in (0, 1, 9))
    for turn, (data, cpu) in enumerate(modules()[::12]):
        tool = "llc" if turn % 4 == 0 else "gfxc"
        if made := tools.run(tool, data, TRIPLE, f"-mcpu={CPUS[cpu]}"):
            yield re.sub(rb"\s*;.*", b"", made), cpu + 8 * (turn % 2)


def archive(members):
    header = "m{0}.o/           0           0     0     644     {1:<10}`\n"
    parts = (
        header.format(index, len(data)).encode() + data + b"\n" * (len(data) % 2)
        for index, data in enumerate(members)
    )
    return b"!<arch>\n" + b"".join(parts)


def objects(tools):
    last = b""
    for turn, (text, choice) in enumerate(assembly_files(tools)):
        flags = ("-x", "assembler", f"-mcpu={CPUS[choice % 8]}")
        if made := tools.run("gfxc", text, *flags):
            yield made, choice
            other = tools.run("llvm-as", modules()[turn][0]) if turn % 4 == 0 else last
            yield archive([made, other]), choice
            last = made


def code_objects(tools):
    for data, cpu in modules():
        kernel = re.search(rb"amdgpu_kernel void @\w+\((.*)\)", data)
        made = kernel and tools.run("gfxc", data, TRIPLE, f"-mcpu={CPUS[cpu]}", "-filetype=hsaco")
        if made:
            yield made, min(kernel[1].count(b"%"), 4)


def words(target, corpus):
    """What a mutation may insert: the reader's keywords and the seeds' own words."""
    if target in ("bitcode", "linker", "loader"):
        return ["amdhsa.", "llvm.amdgcn.", "amdgpu-"]
    counts = collections.Counter()
    for path in corpus.glob("seed-*"):
        counts.update(set(re.findall(r"[A-Za-z$.][\w.-]{2,50}", path.read_text("latin-1"), re.A)))
    found = {word for word, _ in counts.most_common(3000)}
    if target == "text":
        found |= set(
            re.findall(r'KEYWORD\("(\w+)"', (ROOT / "src/read/text/keywords.def").read_text())
        )
    return sorted(found)
