"""usage: descriptors.py FILE FOLDER CPU[:FEATURES]..."""

import struct
import subprocess
import sys
from pathlib import Path

source, folder = sys.argv[1], Path(sys.argv[2])
DESCRIPTOR = struct.Struct("<III32xIIIHH4x")
ELF_FLAGS = slice(48, 52)
REGISTER_COUNTS, USER_SGPR_COUNT, ITEM_IDS = 0x3FF, 0x3E, 0x1800
GROUP_IDS, USER_INPUTS = 0x380, 0x7F
CODE_DEPENDENT = 0xFFF  # of the third word: where the AGPRs start, or how much code to prefetch


def compiled(compiler, flags):
    subprocess.run([compiler, *flags, "-filetype=obj", source, "-o", folder / "o"], check=True)
    dump = ["llvm-objcopy", f"--dump-section=.rodata={folder}/rodata", folder / "o"]
    subprocess.run(dump, check=True)
    descriptors = DESCRIPTOR.iter_unpack((folder / "rodata").read_bytes())
    return (folder / "o").read_bytes()[ELF_FLAGS], list(descriptors)


def fixed(descriptor):
    lds, scratch, arguments, third, first, second, properties, preload = descriptor
    return {
        "LDS": lds,
        "has scratch": scratch > 0,
        "arguments": arguments,
        "rsrc1": hex(first & ~REGISTER_COUNTS),
        "rsrc2": hex(second & ~(USER_SGPR_COUNT | ITEM_IDS | GROUP_IDS)),
        "rsrc3": hex(third & ~CODE_DEPENDENT),
        "properties": hex(properties & ~USER_INPUTS),
        "preload": preload,
    }


def inputs(descriptor):
    return descriptor[5] & GROUP_IDS | descriptor[6] & USER_INPUTS


def check(target):
    cpu, _, features = target.partition(":")
    flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", f"-mattr={features}"]
    (our_flags, ours), (their_flags, theirs) = compiled("gfxc", flags), compiled("llc", flags)
    if our_flags != their_flags or not ours:
        yield f"the ELF flags are {our_flags.hex()}, and llc's {their_flags.hex()}"
    for number, (our, their) in enumerate(zip(ours, theirs, strict=True)):
        if fixed(our) != fixed(their):
            yield f"kernel {number} has\n  {fixed(our)}, and llc's\n  {fixed(their)}"
        if inputs(our) & ~inputs(their) or our[5] & ITEM_IDS > their[5] & ITEM_IDS:
            yield f"kernel {number} has an input that llc's lacks"


folder.mkdir(exist_ok=True)
failures = [f"{target}: {failure}" for target in sys.argv[3:] for failure in check(target)]
sys.exit("\n".join(failures) or 0)
