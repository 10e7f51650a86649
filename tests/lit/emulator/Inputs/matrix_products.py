"""Compares every matrix instruction of each target, under random controls, with numpy's product.

The layouts here keep AMD's own order of the depth, which the emulator simplifies."""

import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
from one_wave import SMALL_FLOATS, WIDTHS, Wave, decode, encode, pack, registers, unpack

FORMATS = ("fp8", "bf8", "fp6", "bf6", "fp4")
INDICES, SCALES, A, B, C, D = 2, 4, 8, 24, 40, 72
NAME = re.compile(
    r"v_(s?)\w+?(?:_scale(16|))?_(bf16|f16|f32|f64|i32)(f32)?_(\d+)x(\d+)x(\d+)(?:_\d+b)?_?"
    r"([a-z]\w+?)(?:_([bf][fp]8))?(?:_1k)?"
)
random = np.random.default_rng(0)


def pick(count):
    return int(random.integers(count))


def mfma_factor(op, which, k):
    """The group of lanes and the item, for a depth that for a sparse A counts what it holds."""
    width, groups = WIDTHS[op.kinds[which]], 64 // (op.n * op.blocks)
    each = op.k // groups // (2 if op.is_sparse and which == 0 else 1)
    if op.is_sparse and width == 8 and op.k * op.n == 2048:  # gfx950's
        if which == 1:
            return k // 8 % groups, k // (8 * groups) * 8 + k % 8
        q, upper = k // 2, k // (4 * groups) % 2
        group = q // 16 * 2 + q // 4 % 2 if groups == 4 else q // 8
        return group, 8 * (q // 2 % 2) + 4 * upper + k % 4
    run = min(each, 128 // width) if width >= 8 else each
    return k // run % groups, k // (run * groups) * run + k % run


def rdna4_factor(op, which, k):
    width, is_wide = WIDTHS[op.kinds[which]], op.wave == 64
    is_packed = op.is_sparse and which == 0
    if width == 16:
        run = 8 if op.is_sparse and which == 1 else 4
        return (k // run, k % run) if is_wide else (k // run % 2, k // (2 * run) * run + k % run)
    half = op.k // (4 if is_packed else 2)
    if not is_wide or half * width == 32:
        return k // half, k % half
    return k // half + 2 * (k % half // (half // 2)), k % (half // 2)


def factor_place(op, which, k):
    if op.cpu.startswith("gfx9"):
        return mfma_factor(op, which, k)
    if op.cpu.startswith("gfx11"):
        return 0, k
    if op.cpu.startswith("gfx120"):
        return rdna4_factor(op, which, k)
    width = WIDTHS[op.kinds[which]]
    run = op.k // (4 if which else 8) if op.is_sparse else {32: 2, 16: 8, 8: 16}.get(width, 32)
    return k // run % 2, k // (2 * run) * run + k % run


def result_place(op, block, i, j):
    if op.cpu.startswith("gfx11"):
        groups = op.wave // 16
        return i % groups * 16 + j, i // groups * (32 // WIDTHS[op.result]) + op.high
    if op.cpu.startswith("gfx12"):
        if op.wave == 64:
            return 32 * (i // 4 % 2) + 16 * (i // 8) + j, i % 4
        return 16 * (i // 8 % 2) + j, 8 * (i // 16) + i % 8
    height, stacks = 1 if op.result == "f64" else 4, 64 // op.n
    together = -(-64 * height // (op.m * op.n))
    lane = (block % together + i // height % stacks * together) * op.n + j
    return lane, block * (op.m * op.n // 64) + i // (height * stacks) * height + i % height


def random_items(kind, wave, dwords, is_signed=True):
    shape = (wave, dwords * 32 // WIDTHS[kind])
    if kind in SMALL_FLOATS:
        moderate = np.flatnonzero(abs(decode(kind, np.arange(1 << WIDTHS[kind]))) <= 7.5)
        bits = random.choice(moderate, shape)
        return bits, decode(kind, bits)
    if kind in ("i8", "iu8", "iu4"):
        size = 1 << WIDTHS[kind]
        bits = random.integers(size, size=shape)
        return bits, bits - size * (bits >= size // 2) * is_signed
    values = random.integers(-8, 9, shape) / (1 if kind == "i32" else 4)
    return encode(kind, values), values


def choose_mfma_controls(op):
    op.cbsz = op.abid = op.blgp = 0
    if op.formats:
        op.text += [f"cbsz:{op.formats[0]}", f"blgp:{op.formats[1]}"]
    elif op.is_sparse:
        op.key = pick(max(32 * 64 // (op.k * op.n), 1))
        op.text.append(f"abid:{op.key}")
    elif op.result != "f64":
        op.cbsz = min(pick(5), op.blocks.bit_length() - 1)
        op.abid, op.blgp = pick(1 << op.cbsz), pick(8)
        op.text.append(f"cbsz:{op.cbsz} abid:{op.abid} blgp:{op.blgp}")
    elif op.cpu != "gfx90a":
        op.low = [pick(2) for _ in range(3)]
        op.text.append(f"neg:{op.low}")
        op.upper = [*op.low[:2], 0]
    if op.scale_block:
        op.selects = pick(4), pick(4)
        lists = ([select >> bit & 1 for select in op.selects] + [0] for bit in (0, 1))
        op.text.insert(0, "op_sel:{} op_sel_hi:{}".format(*lists))


def choose_wmma_controls(op):
    if op.is_sparse and op.cpu.startswith("gfx120"):
        sets = 32 * min(op.wave, op.k * WIDTHS[op.kinds[0]] // 4) // (16 * op.k)
        op.key = pick(sets)
        op.text += [f"index_key:{op.key}"] * bool(op.key)
    for side, number in zip("ab", op.formats, strict=False):
        op.text.append(f"matrix_{side}_fmt:{number}")
    if op.scale_block:
        op.selects = pick(2) * (op.m == 16), pick(2)
        op.text.append("matrix_a_scale:{} matrix_b_scale:{}".format(*op.selects))
    if op.cpu.startswith("gfx11") and WIDTHS[op.result] == 16:
        op.high = pick(2)
        op.text.append(f"op_sel:[0,0,{op.high}]")
    is_integer, is_half = op.result == "i32", WIDTHS[op.kinds[0]] == 16
    has_addend = not is_integer and not op.is_sparse
    op.low = [pick(2) * (is_integer or is_half) for _ in "ab"] + [pick(2) * has_addend]
    op.upper = [pick(2) * is_half for _ in "ab"] + [pick(2) * has_addend]
    op.text += [f"neg_lo:{op.low}"] * any(op.low) + [f"neg_hi:{op.upper}"] * any(op.upper)


def describe(wave, mnemonic, sizes):
    sparse, scale, result, addend, m, n, k, first, second = NAME.fullmatch(mnemonic).groups()
    op = SimpleNamespace(cpu=wave.cpu, wave=wave.size, m=int(m), n=int(n), k=int(k), text=[])
    op.is_sparse, op.result, op.addend = bool(sparse), result, addend or result
    op.scale_block = scale is not None and int(scale or 32)
    op.formats = (pick(5), pick(5)) if first == "f8f6f4" else ()
    op.kinds = [FORMATS[it] for it in op.formats] or [first, second or first]
    op.kinds = ["fp4" if kind == "f4" else kind for kind in op.kinds]
    if wave.cpu == "gfx942":
        op.kinds = [kind + "_cdna3" * (kind in FORMATS) for kind in op.kinds]
    op.blocks = sizes[0] * 32 * 64 // (WIDTHS[result] * op.m * op.n) if wave.is_gfx9 else 1
    op.key, op.high, op.low, op.upper = 0, 0, [0] * 3, [0] * 3
    (choose_mfma_controls if wave.is_gfx9 else choose_wmma_controls)(op)
    return op


def scales_of(op, which, inputs, line, k):
    exponents = random.integers(124, 131, (op.wave, 128 // op.scale_block))
    inputs[SCALES + 2 * which] = pack(exponents, 8)
    if op.cpu.startswith("gfx9"):
        return 2.0 ** (exponents[line + op.n * (k // 32), op.selects[which]] - 127)
    return 2.0 ** (exponents[line + 16 * op.selects[which], k // op.scale_block] - 127)


def spread(op, held, inputs, lane, item):
    """A dense A from a sparse one."""
    pairs = np.array([(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)])
    count = 32 if op.k == 128 and op.wave == 32 else 16
    indices = pairs[random.integers(6, size=(op.wave, count // 2))].reshape(op.wave, count)
    inputs[INDICES] = pack(indices, 2)
    _, row, k = np.indices(held.shape)
    if op.cpu.startswith("gfx125"):
        lane, item = row + 16 * (k // (op.k // 4)), k % (op.k // 4)
    dense = np.zeros((1, op.m, op.k))
    dense[0, row, k // 2 * 4 + indices[lane, op.key * (item.max() + 1) + item]] = held
    return dense


def factor(op, which, dwords, inputs):
    """As [block, line, depth]."""
    kind = op.kinds[which]
    bits, values = random_items(kind, op.wave, dwords, kind == "i8" or op.low[which])
    if op.cpu.startswith("gfx11"):
        bits = np.tile(bits[:16], (op.wave // 16, 1))
    inputs[(A, B)[which]] = pack(bits, WIDTHS[kind])
    is_packed = op.is_sparse and which == 0
    block, line, k = np.indices((op.blocks, (op.m, op.n)[which], op.k >> is_packed))
    group, item = factor_place(op, which, k)
    if op.cpu.startswith("gfx9") and which == 0:
        block = (block >> op.cbsz << op.cbsz) + op.abid
    lane, item = line % op.n + op.n * (block + op.blocks * group), item + line // op.n * 64
    if op.cpu.startswith("gfx9") and which == 1:
        patterns = [lane, lane % 32, lane % 32 + 32, (lane + 16) % 64]
        lane = (patterns + [lane % 16 + 16 * it for it in range(4)])[op.blgp]
    matrix = values[lane, item]
    if op.result != "i32":
        matrix = matrix * np.where(np.where(item % 2, op.upper[which], op.low[which]), -1, 1)
    if op.scale_block:
        matrix = matrix * scales_of(op, which, inputs, line, k)
    return spread(op, matrix, inputs, lane, item) if is_packed else matrix


def add_case(wave, mnemonic, sizes):
    op, inputs = describe(wave, mnemonic, sizes), {}
    for which in range(len(op.formats)):
        sizes[1 + which] = op.k * op.n * WIDTHS[op.kinds[which]] // (32 * op.wave)
    a, b = (factor(op, which, sizes[1 + which], inputs) for which in (0, 1))
    bits, values = random_items(op.addend, op.wave, sizes[0 if op.is_sparse else 3])
    inputs[D if op.is_sparse else C] = pack(bits, WIDTHS[op.addend])
    places = result_place(op, *np.indices((op.blocks, op.m, op.n)))
    c = abs(values[places]) if op.upper[2] else values[places]
    wanted = a @ b.transpose(0, 2, 1) + c * (-1 if op.low[2] else 1)
    error = abs(wanted) * {"f16": 2**-11, "bf16": 2**-8, "f32": 2**-24}.get(op.result, 0) + 2**-25

    def check(rows):
        got = decode(op.result, unpack(rows, WIDTHS[op.result]))[places]
        return (abs(got - wanted) <= error).all()

    bank = "a" if wave.cpu == "gfx908" else "v"
    firsts = (D, A, B, INDICES if op.is_sparse else C, SCALES, SCALES + 2)
    operands = [
        registers(first, size, bank if first in (C, D) else "v")
        for first, size in zip(firsts, sizes, strict=False)
    ]
    moved = range(sizes[0] * (bank == "a"))
    lines = ["\n".join(f"v_accvgpr_write_b32 a{C + i}, v{C + i}" for i in moved)]
    lines.append(f"{mnemonic} {', '.join(operands)} {' '.join(op.text)}")
    lines.append("\n".join(f"v_accvgpr_read_b32 v{D + i}, a{D + i}" for i in moved))
    wave.add(list(filter(None, lines)), inputs, D, sizes[0], check)


def matrix_instructions(wave):
    """Each mnemonic of the instruction table, and the dwords of its operands."""
    command = ["isa-samples", wave.cpu, f"+wavefrontsize{wave.size}", "1"]
    samples = subprocess.check_output(command, text=True)
    for mnemonic, rest in re.findall(r"^(v_s?(?:mfma|wmma)\w+) ([^;]*)", samples, re.M):
        spans = (re.search(r"\[(\d+):(\d+)", operand) for operand in rest.split(", "))
        sizes = [int(span[2]) - int(span[1]) + 1 if span else 1 for span in spans]
        if not mnemonic.startswith(("v_sm", "v_sw")):  # the sample's may be constants
            sizes[3] = sizes[0] * (2 if "bf16f32" in mnemonic else 1)
            sizes[4:] = [2 if "scale16" in mnemonic else 1] * len(sizes[4:])
        if "v_swmmac_bf16f32" not in mnemonic:  # which the emulator refuses
            yield mnemonic, sizes


def main():
    failures = []
    for target in sys.argv[1:]:
        wave = Wave(target)
        for mnemonic, sizes in matrix_instructions(wave):
            for _ in range(6 if "f8f6f4" in mnemonic else 1):
                add_case(wave, mnemonic, sizes)
        failures += wave.failures()
    return "\n".join(failures) or 0


sys.exit(main())
