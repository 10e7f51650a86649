"""Compares how gfxc and llc order each kind of memory access.

usage: memory_model.py [--more-waits] FLAG...

Each operation is the middle of a function. Before it stand a load and a store of global memory and
a store to LDS, so that every counter has something to wait for, and no wait can be left out as
needless. Two no-ops mark where the operation's code starts and ends. With --more-waits, gfxc may
wait where llc doesn't.
"""

import itertools
import operator
import re
import subprocess
import sys

FLAGS = [flag for flag in sys.argv[1:] if flag != "--more-waits"]
FLAT, GLOBAL, LDS, PRIVATE = 0, 1, 3, 5
SCOPES = ["", "agent", "workgroup", "wavefront", "singlethread"]
SCOPES += [f"{scope}-one-as".lstrip("-") for scope in SCOPES]
ORDERINGS = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"]
FUNCTION = """
define void @case{number}(ptr addrspace({space}) %p, i32 %x, ptr addrspace(1) %global,
                          ptr addrspace(1) %other, ptr addrspace(3) %lds) nounwind {{
  %pending = load i32, ptr addrspace(1) %other
  store i32 1, ptr addrspace(1) %global
  store i32 1, ptr addrspace(3) %lds
  call void asm sideeffect "s_nop 6", "~{{memory}}"()
  {operation}
  call void asm sideeffect "s_nop 7", "~{{memory}}"()
  store i32 %pending, ptr addrspace(1) %global
  {use}
  ret void
}}
"""
USE = 'call void asm sideeffect "", "v"(i32 %result)'
ACCESS = re.compile(r"(global|flat|scratch|ds|buffer)_")
CACHE_BIT = re.compile(r"glc|slc|dlc|sc[01]|nt|nv|th:.*|scope:.*")


def atomics(pointer, scope):
    for ordering in ORDERINGS:
        how = f'syncscope("{scope}") {ordering}'
        if ordering not in ("release", "acq_rel"):
            yield f"%result = load atomic i32, {pointer} {how}, align 4"
        if ordering not in ("acquire", "acq_rel"):
            yield f"store atomic i32 %x, {pointer} {how}, align 4"
        yield f"atomicrmw add {pointer}, i32 %x {how}"
        yield f"%result = atomicrmw add {pointer}, i32 %x {how}"
    for orderings in ("monotonic monotonic", "monotonic acquire", "release acquire"):
        exchange = f'cmpxchg {pointer}, i32 0, i32 %x syncscope("{scope}") {orderings}'
        yield f"%pair = {exchange} %result = extractvalue {{i32, i1}} %pair, 0"


def cases():
    """Yields an address space and an operation."""
    for space, scope in itertools.product((FLAT, GLOBAL, LDS), SCOPES):
        for operation in atomics(f"ptr addrspace({space}) %p", scope):
            yield space, operation
    for scope, ordering in itertools.product(SCOPES, ORDERINGS[1:]):
        yield GLOBAL, f'fence syncscope("{scope}") {ordering}'
    for space in (FLAT, GLOBAL, LDS, PRIVATE):
        for volatile, hint in (("volatile ", ""), ("", ", !nontemporal !0")):
            yield space, f"%result = load {volatile}i32, ptr addrspace({space}) %p{hint}"
            yield space, f"store {volatile}i32 %x, ptr addrspace({space}) %p{hint}"


def awaited(name, operands):
    """The counters that an instruction waits for, but for those of image instructions."""
    if name == "s_waitcnt":
        return operands
    if not re.fullmatch(r"s_wait(cnt)?(_(vs|load|store|ds|km|x)cnt)+", name):
        return []
    return [f"{counter}({int(operands[-1], 0)})" for counter in name.split("_")[2:]]


def steps(assembly):
    """The operation's accesses with their cache bits, and the counters awaited between them."""
    found = []
    for line in assembly.splitlines():
        name, *operands = line.partition(";")[0].replace(",", " ").split() or [""]
        if ACCESS.match(name):
            bits = set(filter(CACHE_BIT.fullmatch, operands))
            found.append(" ".join([name, *sorted(bits)]))
        elif counters := awaited(name, operands):
            earlier = found.pop().split()[1:] if found and found[-1].startswith("wait ") else []
            found.append(" ".join(["wait", *sorted({*earlier, *counters})]))
    return found


def covers(ours, theirs):
    """Whether the accesses are the same, and each follows at least llc's waits."""

    def gaps(found):
        waited = set()
        for step in [*found, "end"]:
            if step.startswith("wait "):
                waited |= set(step.split()[1:])
                continue
            yield step, waited
            # A write-back counts as a store, and leaves the other counters as they were.
            waited = waited - {"storecnt(0)"} if step.startswith("global_wb") else set()

    pairs = itertools.zip_longest(gaps(ours), gaps(theirs), fillvalue=(None, set()))
    return all(our[0] == their[0] and our[1] >= their[1] for our, their in pairs)


def compiled(module, *command):
    command = [*command, "-mtriple=amdgcn-amd-amdhsa", *FLAGS, "-", "-o", "-"]
    done = subprocess.run(command, input=module, stdout=subprocess.PIPE, text=True, check=True)
    bodies = re.findall(r"^case(\d+):.*?s_nop 6(.*?)s_nop 7", done.stdout, re.S | re.M)
    return {int(number): steps(body) for number, body in bodies}


def main():
    every_case = list(cases())
    module = "!0 = !{i32 1}\n" + "".join(
        FUNCTION.format(number=number, space=space, operation=text, use=USE * ("%result" in text))
        for number, (space, text) in enumerate(every_case)
    )
    ours = compiled(module, "gfxc", "-verify-machineinstrs")
    theirs = compiled(module, "llc", "-O1", "-amdgpu-atomic-optimizer-strategy=None")
    agrees = covers if "--more-waits" in sys.argv else operator.eq
    failures = 0
    for number, (_, operation) in enumerate(every_case):
        if not agrees(ours[number], theirs[number]) or not (ours[number] or "fence" in operation):
            print(f"{operation}\n  gfxc: {ours[number]}\n  llc:  {theirs[number]}")
            failures += 1
    return f"{failures} of {len(every_case)} cases differ" if failures else 0


sys.exit(main())
