"""Writes the kernels of schedule.test into the current folder."""

from pathlib import Path

ARGUMENTS = "ptr addrspace(3) %lds, ptr addrspace(1) %memory, <4 x half> %x, i32 %turns"
GROUP_SIZE = '"amdgpu-flat-work-group-size"="1,256"'


def write(name, lines):
    start = [
        f"define amdgpu_kernel void @k({ARGUMENTS}) {GROUP_SIZE} {{",
        "entry:",
        "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
        "%local = getelementptr <4 x float>, ptr addrspace(3) %lds, i32 %lane",
        "%global = getelementptr <4 x float>, ptr addrspace(1) %memory, i32 %lane",
    ]
    Path(f"{name}.ll").write_text("\n".join([*start, *lines, "ret void", "}"]))


def read_lds(name, kind, offset):
    return [
        f"%{name}.at = getelementptr i8, ptr addrspace(3) %local, i32 {offset}",
        f"%{name} = load {kind}, ptr addrspace(3) %{name}.at",
    ]


def products(factors, first="zeroinitializer"):
    """A chain of them, which ends in %sum<count>."""
    for i, factor in enumerate(factors):
        total = f"%sum{i}" if i else first
        sources = f"<4 x half> {factor}, <4 x half> %x, <4 x float> {total}, i32 0, i32 0, i32 0"
        yield f"%sum{i + 1} = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16({sources})"


def tile(depth=64):
    for side, start in (("a", 0), ("b", 32768)):
        for k in range(depth):
            yield from read_lds(f"{side}{k}", "<4 x float>", start + 256 * k)
            for i in range(4):
                yield f"%{side}{k}.{i} = extractelement <4 x float> %{side}{k}, i32 {i}"
    for n in range(16):
        total = "0.0"
        for k in range(depth):
            factors = f"float %a{k}.{n // 4}, float %b{k}.{n % 4}"
            yield f"%s{n}.{k} = call float @llvm.fma.f32({factors}, float {total})"
            total = f"%s{n}.{k}"
    for n in range(16):
        yield f"%out{n} = getelementptr float, ptr addrspace(1) %global, i32 {1024 * n}"
        yield f"store float %s{n}.{depth - 1}, ptr addrspace(1) %out{n}"


def prefetch():
    yield "br label %loop\nloop:"
    yield "%turn = phi i32 [0, %entry], [%next, %loop]"
    yield "%carried = phi <4 x float> [zeroinitializer, %entry], [%sum8, %loop]"
    yield from read_lds("factor", "<4 x half>", 0)
    yield from products(["%factor"] * 8, "%carried")
    yield "%from = getelementptr <4 x half>, ptr addrspace(1) %global, i32 %turn"
    yield "%fetched = load <4 x half>, ptr addrspace(1) %from"
    yield "call void @llvm.amdgcn.sched.barrier(i32 0)"
    yield "store <4 x half> %fetched, ptr addrspace(3) %local"
    yield "%next = add i32 %turn, 1"
    yield "%done = icmp eq i32 %next, %turns"
    yield "br i1 %done, label %exit, label %loop\nexit:"
    yield "store <4 x float> %sum8, ptr addrspace(1) %global"


def groups():
    lds_reads, matrix = 0x100, 0x8
    for i in range(4):
        yield from read_lds(f"factor{i}", "<4 x half>", 4104 * i)
    yield from products([f"%factor{i}" for i in range(4)])
    yield "store <4 x float> %sum4, ptr addrspace(1) %global"
    for mask, size in ((lds_reads, 3), (matrix, 1), (lds_reads, 1), (matrix, 3)):
        yield f"call void @llvm.amdgcn.sched.group.barrier(i32 {mask}, i32 {size}, i32 0)"


def masked(mask):
    yield "%first = load volatile <4 x half>, ptr addrspace(3) %local"
    yield from products(["%first"] * 2)
    yield f"call void @llvm.amdgcn.sched.barrier(i32 {mask})"
    yield "%loaded = load <4 x float>, ptr addrspace(1) %global"
    yield "%result = fadd <4 x float> %loaded, %sum2"
    yield "store <4 x float> %result, ptr addrspace(1) %global"


def interleaved():
    """All reads of LDS stand before all products."""
    yield "call void @llvm.amdgcn.iglp.opt(i32 0)"
    for i in range(16):
        yield from read_lds(f"factor{i}", "<4 x half>", 2056 * i)
    yield from products([f"%factor{i}" for i in range(16)])
    yield "store <4 x float> %sum16, ptr addrspace(1) %global"


def reductions():
    """Two chains of DPP instructions, one after the other."""
    for chain in "ab":
        yield f"%{chain}0 = load volatile i32, ptr addrspace(3) %local"
    for chain in "ab":
        for i in range(3):
            controls = f"i32 {0x111 + i}, i32 15, i32 15, i1 true"
            moved = f"@llvm.amdgcn.update.dpp.i32(i32 0, i32 %{chain}{i}, {controls})"
            yield f"%{chain}{i}.moved = call i32 {moved}"
            operation = "add" if chain == "a" else "xor"
            yield f"%{chain}{i + 1} = {operation} i32 %{chain}{i}.moved, %{chain}{i}"
    yield "%both = mul i32 %a3, %b3"
    yield "store i32 %both, ptr addrspace(1) %global"


def many_loads(count=48):
    """Each is added as soon as it is loaded."""
    total = "zeroinitializer"
    for i in range(count):
        yield f"%at{i} = getelementptr <4 x float>, ptr addrspace(1) %global, i32 {4096 * i}"
        yield f"%x{i} = load <4 x float>, ptr addrspace(1) %at{i}"
        yield f"%s{i} = fadd <4 x float> {total}, %x{i}"
        total = f"%s{i}"
    yield f"store <4 x float> {total}, ptr addrspace(1) %global"


def crowded(count=250):
    """A row of loads, each used at once, while nearly all registers hold other values."""
    for i in range(count):
        yield f'%held{i} = call i32 asm sideeffect "", "=v"()'
    yield from many_loads(24)
    for i in range(count):
        yield f'call void asm sideeffect "", "v"(i32 %held{i})'


write("crowded", crowded())
write("interleaved", interleaved())
write("reductions", reductions())
write("many-loads", many_loads())
write("tile", tile())
write("prefetch", prefetch())
write("groups", groups())
for mask in (0, 2, 32):
    write(f"mask-{mask}", masked(mask))
