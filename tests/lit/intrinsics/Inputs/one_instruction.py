"""Runs the pure intrinsics of machine_ops.def from gfxc's code and from llc's, which must agree.

Their declarations come from libLLVM. Where the emulator lacks an instruction, the two compilers
must print the same one, with the same modifiers. Prints those, and the rows that nothing took.
"""

import ctypes
import random
import re
import subprocess
import sys
from pathlib import Path

CPUS = {"gfx908": 64, "gfx942": 64, "gfx950": 64, "gfx1100": 32, "gfx1201": 32, "gfx1250": 32}
SLOT = 128  # bytes of each argument, and of the result, in each lane
# The constants to try for a letter of the table. A flag takes both values.
CONSTANTS = {"k": [0x96, 0xCA, 0x1E], "i": [0x041F, 0x80B1], "x": [0, 1, 2, 3], "e": [0, 1, 2]}
CONSTANTS |= {"y": range(4), "s": range(4), "p": range(4), "P": range(4)}
CONSTANTS |= {"w": [0, 1], "W": [0, 1]}
# The types of overloaded intrinsics, as in their names' suffixes. `A` stands for the accumulator.
OVERLOADS = [
    (r"(writelane|permlanex?16|permlane64)$", ["i32", "i64"]),
    (r"s\.(quadmask|wqm)", ["i32 i32", "i64 i64"]),
    (r"mfma\.scale", ["v8i32 v8i32"]),
    (r"swmmac.*x32\.f16", ["A v8f16 v16f16 i16"]),
    (r"swmmac.*x32\.bf16", ["A v8i16 v16i16 i16"]),
    (r"swmmac.*x32\.iu4", ["A i32 v2i32 i16"]),
    (r"swmmac.*x32\.", ["A v2i32 v4i32 i16"]),
    (r"swmmac.*x64\.iu4", ["A v2i32 v4i32 i32"]),
    (r"swmmac.*x64\.f16", ["A v16f16 v32f16 i32"]),
    (r"swmmac.*x64\.bf16", ["A v16bf16 v32bf16 i32"]),
    (r"swmmac", ["A v8i32 v16i32 i64"]),
    (r"wmma.f16.16x16x16", ["v16f16 v16f16", "A v8f16"]),
    (r"wmma.bf16.16x16x16", ["v16i16 v16i16", "A v8i16"]),
    (r"wmma.*x16\.f16", ["A v16f16", "A v8f16"]),
    (r"wmma.*x16\.bf16", ["A v16i16", "A v8i16"]),
    (r"wmma.*x16\.iu4", ["A v2i32", "A i32"]),
    (r"wmma.*x16\.iu8", ["A v4i32", "A v2i32"]),
    (r"wmma.*(x16\.[bf]|iu4)", ["A v2i32"]),
    (r"wmma.bf16f32", ["v8bf16 v16bf16 v8f32"]),
    (r"wmma.*x32\.f16", ["A v16f16"]),
    (r"wmma.*x32\.bf16", ["A v16bf16"]),
    (r"wmma.*x4\.f32", ["A v2f32"]),
    (r"wmma.*f8f6f4", ["A v16i32 v16i32"]),
    (r"wmma.*\.f4", ["v16f32 v16i32 v8i32"]),
    (r"wmma.*x64", ["A v8i32"]),
    (r"wmma", ["A v16i32"]),
]

llvm = ctypes.CDLL("libLLVM-22.so")


def call(name, *args, returns=ctypes.c_void_p):
    function = getattr(llvm, "LLVM" + name)
    function.restype = returns
    result = function(*args)
    return ctypes.c_void_p(result) if returns is ctypes.c_void_p else result


def llvm_type(suffix):
    count, element = re.fullmatch(r"(?:v(\d+))?(.*)", suffix).groups()
    floats = {"f16": "HalfType", "bf16": "BFloatType", "f32": "FloatType"}
    scalar = call(floats[element]) if element in floats else call("IntType", int(element[1:]))
    return call("VectorType", scalar, int(count)) if count else scalar


def overloads(name):
    if suffix := re.fullmatch(r"(?:bitop3|fmad\.ftz)\.(.*)", name):
        return [[suffix[1]]]
    for pattern, choices in OVERLOADS:
        if re.match(pattern, name):
            sums = re.search(r"\.(f32|f16|bf16|i32|$)|$", name)[1] or ""
            sums = "i16" if re.search(r"wmma.bf16.16x16x16|mac.bf16.16x16x32", name) else sums
            sums = "f32" if "swmmac.bf16f32" in name else sums
            return [choice.replace("A", "v8" + sums).split() for choice in choices]
    return [[]]


def declarations(name):
    full = ("llvm.amdgcn." + name).encode()
    number = call("LookupIntrinsicID", full, ctypes.c_size_t(len(full)), returns=ctypes.c_uint)
    for suffixes in overloads(name):
        types = (ctypes.c_void_p * len(suffixes))(*map(llvm_type, suffixes))
        module = call("ModuleCreateWithName", b"m")
        function = call("GetIntrinsicDeclaration", module, number, types, len(suffixes))
        text = call("PrintValueToString", function, returns=ctypes.c_char_p).decode()
        text = re.sub(r" (noundef|range\(.*?\))", "", text)
        result, symbol, parameters = re.search(r"declare (.*) @(.*?)\((.*)\)", text).groups()
        yield result, symbol, parameters.split(", ")


def constant(kind, letter, symbol, rng):
    if letter in "zg" and "f8f6f4" in symbol:
        return rng.choice([0, 1])
    if letter == "g" and re.search(r"mfma\.f32\.\w+x1f32", symbol):
        return rng.randrange(8)
    if letter in "zd" and re.search(r"mfma\.f32\.\w+x1f32", symbol):
        return 1 if letter == "z" else rng.randrange(2)
    if letter == "d" and "smfmac" in symbol:
        return rng.randrange(2)
    if kind == "i1" and not (letter == "H" and ".v8" in symbol):
        return rng.randrange(2)
    return rng.choice(CONSTANTS.get(letter, [0]))


def kernel(label, declaration, places):
    result, symbol, parameters = declaration
    rng = random.Random(label + symbol)
    lines = [
        f"define amdgpu_kernel void @{label}(ptr addrspace(1) %in, ptr addrspace(1) %out) {{",
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
    ]
    arguments = []
    for n, (kind, letter) in enumerate(zip(parameters, places.lstrip("*"), strict=False)):
        if kind.endswith(" immarg"):
            kind = kind.removesuffix(" immarg")
            arguments.append(f"{kind} {constant(kind, letter, symbol, rng)}")
            continue
        if re.search(r"permlane\.(bcast|up|down|xor|idx)", symbol) and n == len(parameters) - 1:
            arguments.append("i32 8")  # the width of a group, which must be a power of two
            continue
        lines += [
            f"%p{n} = getelementptr [16 x [{SLOT} x i8]], ptr addrspace(1) %in, i32 %id, i32 {n}",
            f"%a{n} = load {kind}, ptr addrspace(1) %p{n}, align 16",
        ]
        arguments.append(f"{kind} %a{n}")
    lines += [
        f"%r = call {result} @{symbol}({', '.join(arguments)})",
        f"%q = getelementptr [{SLOT} x i8], ptr addrspace(1) %out, i32 %id",
        f"store {result} %r, ptr addrspace(1) %q, align 16",
        "ret void\n}\n",
    ]
    return "\n".join(lines)


def run(*command, check=True, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert not check or done.returncode == 0, (command, done.stderr[:2000])
    return done


def shape(assembly, label):
    """The kernel's one instruction that is no move, without its registers."""
    body = assembly.split(f"\n{label}:")[1].split("s_endpgm")[0]
    lines = re.findall(
        r"^\s+(v_(?:cvt|perm|prng|sat|\w*mac|\w*mma|pk|add_m|dot|\w*sad).*)", body, re.M
    )
    return [re.sub(r"\b[vas](\d+(\.l)?|\[.*?\])|_e32|_e64|\s*;.*", "", line) for line in lines]


def compare(cpu, kernels):
    Path("all.ll").write_text("".join(text for _, text in kernels.values()))
    llc = ("llc", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "all.ll")
    gfxc = ("gfxc", f"-mcpu={cpu}", "-verify-machineinstrs", "all.ll")
    run(*llc, "-o", "llc.s")
    run("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-filetype=obj", "llc.s", "-o", "o")
    run("ld.lld", "-shared", "o", "-o", "llc.hsaco")
    run(*gfxc, "-o", "gfxc.s")
    run(*gfxc, "-filetype=hsaco", "-o", "gfxc.hsaco")
    lanes = CPUS[cpu]
    for label, (name, _) in kernels.items():
        launch = ("--kernel", label, "--grid", str(lanes), "--block", str(lanes), "in:input")
        theirs = run("gfxc-run", "llc.hsaco", *launch, f"out:llc:{lanes * SLOT}", check=False)
        # llc 22 loses the bytes that these leave alone.
        if "does not support this" in theirs.stderr or ".sr.pk.fp4" in name:
            shapes = [shape(Path(file).read_text(), label) for file in ("llc.s", "gfxc.s")]
            verdict = "not run" if shapes[0] and shapes[0] == shapes[1] else f"WRONG {shapes}"
            print(f"{cpu} {name}: {verdict}")
            continue
        ours = run("gfxc-run", "gfxc.hsaco", *launch, f"out:gfxc:{lanes * SLOT}", check=False)
        if theirs.returncode or ours.returncode:
            print(f"{cpu} {name} {label}: WRONG {theirs.stderr[:150]} {ours.stderr[:150]}")
        elif Path("llc").read_bytes() != Path("gfxc").read_bytes():
            print(f"{cpu} {name} {label}: WRONG result")


def main():
    table = Path(sys.argv[1]).read_text()
    rows = re.findall(r'^MACHINE_OP\(\w+, "(.*?)", "(.*?)", (?:0|LANES|SCALAR)\)', table, re.M)
    places = dict(reversed(rows))
    rng = random.Random(1)
    # Such bytes are moderate numbers in every floating-point format.
    moderate = [sign | size for sign in (0, 0x80) for size in range(0x38, 0x43)]
    Path("input").write_bytes(bytes(rng.choices(moderate, k=64 * 16 * SLOT)))
    untested = set(places)
    for cpu in CPUS:
        kernels = {}
        for name, letters in places.items():
            if (cpu, name) == ("gfx1201", "fdot2.bf16.bf16"):
                continue  # llc's code truncates there; hazards/errata.ll has the right value
            for declaration in declarations(name):
                tries = 3 if any("immarg" in kind for kind in declaration[2]) else 1
                labels = [f"k{len(kernels) + n}" for n in range(tries)]
                texts = [kernel(label, declaration, letters) for label in labels]
                probe = run(
                    "gfxc", f"-mcpu={cpu}", "-", "-o", "-", check=False, text="".join(texts)
                )
                assert probe.returncode in (0, 1) and "internal" not in probe.stderr, probe.stderr
                if probe.returncode == 0:
                    kernels |= {k: (name, text) for k, text in zip(labels, texts, strict=True)}
                    untested.discard(name)
        compare(cpu, kernels)
        print(f"{cpu}: {len(kernels)} kernels")
    print("untested:", *sorted(untested))


main()
