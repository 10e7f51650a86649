"""Writes the kernels of allocate.test into the current folder, with what each should store."""

import struct
from pathlib import Path

LANES = 64


def write(name, lines, results=(), registers=256):
    """`results` has a row of dwords for each lane."""
    start = [
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %turns) #0 {",
        "entry:",
        "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
        f"%row = getelementptr [{len(results[0])} x i32], ptr addrspace(1) %out, i32 %lane",
    ]
    attributes = f'"amdgpu-flat-work-group-size"="1,{LANES}" "amdgpu-num-vgpr"="{registers}"'
    end = ["ret void }", f"attributes #0 = {{ {attributes} }}"]
    Path(f"{name}.ll").write_text("\n".join([*start, *lines, *end]))
    words = [word % 2**32 for row in results for word in row]
    Path(f"{name}.bin").write_bytes(struct.pack(f"<{len(words)}I", *words))


def pinned(name, number):
    """The lane plus a number, made where it stands."""
    yield f"%{name}.sum = add i32 %lane, {number}"
    yield f'%{name} = call i32 asm sideeffect "", "=v,0"(i32 %{name}.sum)'


def store(value, place, kind="i32"):
    yield f"%at{place} = getelementptr i32, ptr addrspace(1) %row, i32 {place}"
    yield f"store volatile {kind} {value}, ptr addrspace(1) %at{place}, align 4"


def cold(count):
    """Many values live through a loop that reads only the first four of them."""
    for i in range(count):
        yield from pinned(f"v{i}", i)
    yield "br label %loop\nloop:"
    yield "%turn = phi i32 [0, %entry], [%next, %loop]"
    yield "%s0 = phi i32 [0, %entry], [%s4, %loop]"
    for i in range(4):
        yield f"%m{i} = mul i32 %s{i}, 3"
        yield f"%s{i + 1} = xor i32 %m{i}, %v{i}"
    yield "%next = add i32 %turn, 1"
    yield "%done = icmp eq i32 %next, %turns"
    yield "br i1 %done, label %exit, label %loop\nexit:"
    for i in range(count):
        yield from store(f"%v{i}", i)
    yield from store("%s4", count)


def cold_results(count, lane):
    total = 0
    for i in [0, 1, 2, 3] * 3:
        total = 3 * total ^ lane + i
    return [*range(lane, lane + count), total]


def wide(count):
    """Tuples, which are loaded from where they are stored, backwards."""
    for i in range(count):
        yield from store(f"<i32 {i}, i32 1, i32 2, i32 3>", 4 * i, "<4 x i32>")
    for i in range(count):
        yield f"%v{i} = load volatile <4 x i32>, ptr addrspace(1) %at{4 * i}, align 4"
    for i in range(count):
        yield f"store volatile <4 x i32> %v{i}, ptr addrspace(1) %at{4 * (count - 1 - i)}, align 4"


def halves(count):
    """16-bit values, which are all live at a barrier to scheduling."""
    yield "%t0 = uitofp i32 %lane to half"
    for i in range(count):
        yield f"%v{i} = fadd half %t0, {i + 1}.0"
    yield "call void @llvm.amdgcn.sched.barrier(i32 0)"
    for i in range(count):
        yield f"%t{i + 1} = fsub half %v{i * 7 % count}, %t{i}"
    yield f"%result = fptosi half %t{count} to i32"
    yield from store("%result", 0)


def halves_result(count, lane):
    total = lane
    for i in range(count):
        (total,) = struct.unpack("e", struct.pack("e", lane + i * 7 % count + 1 - total))
    return [int(total)]


def in_agprs(count):
    """Inline assembly wants each in an AGPR."""
    for i in range(count):
        yield f"%sum{i} = add i32 %lane, {i}"
        yield f'%v{i} = call i32 asm sideeffect "", "=a,0"(i32 %sum{i})'
    for i in range(count):
        yield f'%w{i} = call i32 asm sideeffect "", "=a,0"(i32 %v{i})'
        yield from store(f"%w{i}", i)


lanes = range(LANES)
write("cold", cold(100), [cold_results(100, lane) for lane in lanes], 64)
write("very-cold", cold(400), [cold_results(400, lane) for lane in lanes])
write("wide", wide(32), [[x for i in range(31, -1, -1) for x in (i, 1, 2, 3)]] * LANES, 64)
write("agprs", in_agprs(140), [range(lane, lane + 140) for lane in lanes], 64)
write("many-agprs", in_agprs(300), [range(lane, lane + 300) for lane in lanes])
write("halves", halves(400), [halves_result(400, lane) for lane in lanes])
