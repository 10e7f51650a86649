#!/usr/bin/env python3
"""Asks LLVM whether gfxc's final code lacks a wait or a no-op.

Each file is compiled to MIR, and llc runs its passes for waits and hazards on that. Whatever they
add is printed, but for the exceptions that docs/hazards.md explains."""

import argparse
import collections
import itertools
import pathlib
import re
import subprocess
import sys

PASSES = "si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"
PADDING = re.compile(r"S_WAIT|S_NOP|V_NOP")
# llc has no module to find symbols in, and tells some instructions apart that gfxc doesn't.
RESPELLINGS = (
    (r"target-flags\(\S+\) @\d+ \+ -?\d+", "4660"),
    (r"S_SETPC_B64(?= \$sgpr30_sgpr31)", "S_SETPC_B64_return"),
    (r"(S_BARRIER_SIGNAL(_ISFIRST)?)(?= -?\d)", r"\1_IMM"),
    (r"(S_SENDMSG(HALT)? \d+)(?=, implicit \$m0)", r"\1, implicit $exec"),
    (r"(GLOBAL_(INV|WB|WBINV))(?= implicit)", r"\1 0,"),
    (r"(V_(LSHLREV_B64|ADD_F64|MUL_F64))_e32", r"\1_pseudo_e32"),
    (r"(S_[GS]ETREG\w+ (?:\S+, )?)(\d+)", lambda it: f"{it[1]}{(int(it[2]) ^ 0x8000) - 0x8000}"),
    # SDWA may have an inline constant, as llvm-mc agrees, but llc's verifier wants a register.
    (r"(_sdwa \d+, )-?\d+", r"\1undef $ttmp0"),
    (r"(V_CMP\w+_sdwa \d+, [^,]+, \d+, )-?\d+", r"\1undef $ttmp0"),
    (r"(_sdwa \d+, [^,]+, \d+, )-?\d+(?=(, \d+){5})", r"\1undef $ttmp0"),
    # It takes a write of null to change the offset of an earlier access that reads null.
    (r", \$sgpr_null = ", ", $ttmp15 = "),
    (r"(?m)^( +BUFFER_LOAD_[A-Z0-9]+)(_\w+ .*implicit \$exec)", r"\1_LDS\2, implicit $m0"),
    (r"\$flat_scratch", "$flat_scr"),
    (r"S_ENDPGM 0(?=.*\n    \S)", "S_SETHALT 1"),  # a trap's, which doesn't end its block
)


def run(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def for_llc(mir):
    """llc tells a kernel by its IR, so each function gets an empty body of that."""
    for pattern, replacement in RESPELLINGS:
        mir = re.sub(pattern, replacement, mir)
    heads = re.findall(r"^name: (.*)\nmachineFunctionInfo:\n  isEntryFunction: (\w+)", mir, re.M)
    definitions = (
        f"  define {'amdgpu_kernel' * (is_entry == 'true')} void @{name}() {{ ret void }}\n"
        for name, is_entry in heads
    )
    return f"--- |\n{''.join(definitions)}...\n{mir}"


def functions(mir):
    """Each function's labels and instructions."""
    found = {}
    for name, body in re.findall(r"^name: +(.*?)$.*?^body: +\|$(.*?)^\.\.\.$", mir, re.M | re.S):
        lines = (line.strip() for line in body.splitlines())
        found[name] = [line for line in lines if line and not line.startswith("successors:")]
    return found


def implies(padding, wait):
    """Whether gfxc's waits between two instructions do all that one of llc's does."""
    name, _, immediate = wait.partition(" ")
    if name != "S_WAITCNT_DEPCTR":
        return name.startswith("S_WAIT") and wait in padding
    awaited = 0
    for line in padding:
        awaited |= ~int(line.split()[1]) if line.startswith(name) else 0
    return not ~int(immediate) & ~awaited


def additions(before, after):
    """Yields the places in `after` of what `before` lacks. llc may also drop or move a wait."""
    ours, padding = iter(before), collections.Counter()

    def next_work():
        for line in list(padding):  # llc carries these to a later one, where that is as good
            if not (padding[line] and line.startswith("S_WAITCNT_DEPCTR")):
                del padding[line]
        for line in ours:
            if not PADDING.match(line):
                return line
            padding[line] += 1
        return None

    work = next_work()
    for place, line in enumerate(after):
        if line == work:
            work = next_work()
        elif padding[line]:
            padding[line] -= 1
        elif not implies(padding, line):
            yield place


def exception_for(lines, place):
    if re.match(r"(S_NOP 0 )?S_SENDMSG 3,.* S_ENDPGM", " ".join(lines[place : place + 3])):
        return "releases of VGPRs"
    if lines[place].startswith("S_WAITCNT_DEPCTR") and "$ttmp" in lines[place + 1]:
        return "waits for ttmp registers"
    if lines[place].startswith("S_WAIT_XCNT"):
        for line in itertools.islice(reversed(lines), len(lines) - place, None):
            if re.fullmatch(r"S_WAIT_LOADCNT(_DSCNT)? 0", line):
                return "replay waits after complete loads"
            if re.search(r"^bb\.|\b(GLOBAL|FLAT|SCRATCH|BUFFER|S_LOAD|S_BUFFER)_", line):
                break
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=pathlib.Path, help="LLVM IR")
    parser.add_argument("--build", type=pathlib.Path, default="build", help="where gfxc is")
    parser.add_argument("--llvm", type=pathlib.Path, default="/usr/lib/llvm-22/bin")
    parser.add_argument("--flags", required=True, help="-mcpu, and -mattr if there is one")
    parser.add_argument("--stop-after", default="hints", help="the last of gfxc's passes")
    options = parser.parse_args()
    flags = ["-mtriple=amdgcn-amd-amdhsa", *options.flags.split()]
    gfxc = [options.build / "gfxc", *flags, f"-stop-after={options.stop_after}"]
    llc = [options.llvm / "llc", *flags, "-x", "mir", "-", "-o", "-"]
    counts = collections.Counter(instructions=0, missing=0)
    for file in options.files:
        mir = for_llc(run(*gfxc, file, "-o", "-"))
        before = functions(run(*llc, "-run-pass=none", text=mir))
        after = functions(run(*llc, f"-run-pass={PASSES}", text=mir))
        for name, lines in after.items():
            counts["instructions"] += len(before[name])
            for place in additions(before[name], lines):
                exception = exception_for(lines, place)
                counts[exception or "missing"] += 1
                if not exception:
                    print(f"{file}: in {name}, llc adds")
                    for index in range(max(place - 4, 0), min(place + 3, len(lines))):
                        print("  +" if index == place else "   ", lines[index])
    print(*(f"{what}: {count}" for what, count in counts.items()), sep=", ")
    return counts["missing"] or not counts["instructions"]


if __name__ == "__main__":
    sys.exit(bool(main()))
