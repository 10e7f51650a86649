"""Modules that are large in one way each. A shape takes a size and gives the lines of its IR."""

from collections.abc import Callable, Iterable, Iterator

Lines = Iterator[str]


def kernel(body: Iterable[str]) -> Lines:
    yield "define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n) {"
    yield "entry:"
    yield "%v0 = call i32 @llvm.amdgcn.workitem.id.x()"
    yield "%mine = getelementptr i32, ptr addrspace(1) %p, i32 %v0"
    yield from body
    yield "ret void }"


def one_block(size: int) -> Lines:
    for i in range(size):
        operation = ("add", "xor", "mul", "sub")[i % 4]
        yield f"%v{i + 1} = {operation} i32 %v{i}, %v{max(i - 3, 0)}"
    yield f"store i32 %v{size}, ptr addrspace(1) %mine"


def aliasing_accesses(size: int) -> Lines:
    for i in range(size // 2):
        yield f"%a{i} = getelementptr i32, ptr addrspace(1) %mine, i32 {i * 7 % 1000}"
        yield f"%x{i} = load i32, ptr addrspace(1) %a{i}"
        yield f"%b{i} = getelementptr i32, ptr addrspace(1) %q, i32 %x{i}"
        yield f"store i32 %v0, ptr addrspace(1) %b{i}"


def divergent_branches(size: int) -> Lines:
    yield "br label %b0"
    yield "b0:"
    for i in range(size):
        yield f"%c{i} = icmp ult i32 %v{i}, {i + 5}"
        yield f"br i1 %c{i}, label %t{i}, label %b{i + 1}"
        yield f"t{i}:"
        yield f"%x{i} = load volatile i32, ptr addrspace(1) %mine"
        yield f"br label %b{i + 1}"
        yield f"b{i + 1}:"
        yield f"%v{i + 1} = phi i32 [%v{i}, %b{i}], [%x{i}, %t{i}]"
    yield f"store i32 %v{size}, ptr addrspace(1) %mine"


def live_values(size: int) -> Lines:
    for i in range(size):
        yield f"%x{i} = load volatile i32, ptr addrspace(1) %mine"
    for i in range(size):
        yield f"store volatile i32 %x{i}, ptr addrspace(1) %mine"


def loop_nest(size: int) -> Lines:
    yield "br label %h0"
    for i in range(size):
        yield f"h{i}:"
        yield f"%i{i} = phi i32 [0, {f'%h{i - 1}' if i else '%entry'}], [%j{i}, %l{i}]"
        yield f"br label %{f'h{i + 1}' if i + 1 < size else f'l{i}'}"
    for i in reversed(range(size)):
        yield f"l{i}:"
        yield f"store volatile i32 %i{i}, ptr addrspace(1) %mine"
        yield f"%j{i} = add i32 %i{i}, 1"
        yield f"%c{i} = icmp ult i32 %j{i}, %n"
        yield f"br i1 %c{i}, label %h{i}, label %{f'l{i - 1}' if i else 'done'}"
    yield "done:"


def switch(size: int) -> Lines:
    yield "switch i32 %v0, label %done ["
    yield from (f"i32 {3 * i}, label %c{i}" for i in range(size))
    yield "]"
    for i in range(size):
        yield f"c{i}:"
        yield f"store volatile i32 {i}, ptr addrspace(1) %mine"
        yield "br label %done"
    yield "done:"


def many_functions(size: int) -> Lines:
    for i in range(size):
        yield f"define hidden i32 @f{i}(i32 %x) noinline {{ %y = mul i32 %x, {i} ret i32 %y }}"
    calls = (f"%v{i + 1} = call i32 @f{i}(i32 %v{i})" for i in range(size))
    yield from kernel([*calls, f"store i32 %v{size}, ptr addrspace(1) %mine"])


def load_many(count: int) -> Lines:
    for i in range(count):
        yield f"%x{i}.0 = load volatile i32, ptr addrspace(1) %mine"


def values_over_branches(size: int, count: int) -> Lines:
    """Each branch changes one of `count` values, and all of them live to the end."""
    yield from load_many(count)
    yield "br label %b0"
    for i in range(size):
        old, new = f"%x{i % count}.{i // count}", f"%x{i % count}.{i // count + 1}"
        yield f"b{i}:"
        yield f"%c{i} = icmp ugt i32 {old if i % 2 else '%n'}, {i}"
        yield f"br i1 %c{i}, label %t{i}, label %j{i}"
        yield f"t{i}:"
        yield f"%y{i} = mul i32 {old}, %x{(i + 7) % count}.0"
        yield f"store volatile i32 %y{i}, ptr addrspace(1) %mine"
        yield f"br label %j{i}"
        yield f"j{i}:"
        yield f"{new} = phi i32 [{old}, %b{i}], [%y{i}, %t{i}]"
        yield f"br label %b{i + 1}"
    yield f"b{size}:"
    for i in range(count):
        yield f"store volatile i32 %x{i}.{(size - i + count - 1) // count}, ptr addrspace(1) %mine"


def spilling_loops(size: int, count: int = 600) -> Lines:
    """A row of loops, each of which reads a few of more values than there are registers."""
    yield from load_many(count)
    yield "br label %h0"
    for i in range(size):
        yield f"h{i}:"
        yield f"%i{i} = phi i32 [0, {f'%h{i - 1}' if i else '%entry'}], [%j{i}, %h{i}]"
        for k in range(4):
            yield f"%y{i}.{k} = mul i32 %x{(37 * i + 151 * k) % count}.0, %i{i}"
            yield f"store volatile i32 %y{i}.{k}, ptr addrspace(1) %mine"
        yield f"%j{i} = add i32 %i{i}, 1"
        yield f"%c{i} = icmp ult i32 %j{i}, %n"
        yield f"br i1 %c{i}, label %h{i}, label %h{i + 1}"
    yield f"h{size}:"


def whole_wave_writes(size: int) -> Lines:
    """v_writelane ignores exec, as matrix instructions do, so waiting lanes need protection."""
    for line in divergent_branches(size):
        name, _, operation = line.partition(" = ")
        if operation.startswith("load"):
            yield f"{name} = call i32 @llvm.amdgcn.writelane.i32(i32 %n, i32 0, i32 %v{name[2:]})"
        else:
            yield line


def whole_wave_regions(size: int) -> Lines:
    for i in range(size):
        yield f"%all{i} = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v{i}, i32 0)"
        yield f"%sum{i} = add i32 %all{i}, %n"
        yield f"%v{i + 1} = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum{i})"
    yield f"store i32 %v{size}, ptr addrspace(1) %mine"


def state_machine(size: int) -> Lines:
    """Each state goes to the next or to a far one, so the loops have many entries."""
    far = [(7 * i + 3) % size for i in range(size)]
    sources: list[list[str]] = [[] for _ in range(size + 1)]
    sources[0].append("[%v0, %entry]")
    for i in range(size):
        for target in (i + 1, far[i]):
            sources[target].append(f"[%y{i}, %s{i}]")
    yield "br label %s0"
    for i in range(size):
        yield f"s{i}:"
        yield f"%x{i} = phi i32 {', '.join(sources[i])}"
        yield f"%y{i} = mul i32 %x{i}, {2 * i + 3}"
        yield f"%c{i} = icmp ult i32 %y{i}, %n"
        yield f"br i1 %c{i}, label %s{i + 1}, label %s{far[i]}"
    yield f"s{size}:"
    yield f"store i32 %y{size - 1}, ptr addrspace(1) %mine"


def calls_through_a_table(size: int) -> Lines:
    """So many kernels, each of which may call any of as many functions."""
    functions = ", ".join(f"ptr @f{i}" for i in range(size))
    yield f"@table = internal addrspace(4) constant [{size} x ptr] [{functions}]"
    for i in range(size):
        yield f"define internal i32 @f{i}(i32 %x) {{ %y = mul i32 %x, {i} ret i32 %y }}"
        yield f"define amdgpu_kernel void @k{i}(ptr addrspace(1) %out, i32 %n) {{"
        yield "%at = getelementptr ptr, ptr addrspace(4) @table, i32 %n"
        yield "%callee = load ptr, ptr addrspace(4) %at"
        yield f"%x = call i32 %callee(i32 {i})"
        yield "store i32 %x, ptr addrspace(1) %out"
        yield "ret void }"


def constant_table(size: int) -> Lines:
    words = ", ".join(f"i32 {i * 2654435761 % 2**31}" for i in range(size))
    yield f"@table = internal addrspace(4) constant [{size} x i32] [{words}]"
    yield from kernel(
        [
            "%at = getelementptr i32, ptr addrspace(4) @table, i32 %v0",
            "%x = load i32, ptr addrspace(4) %at",
            "store i32 %x, ptr addrspace(1) %mine",
        ]
    )


# Each with the larger of its two sizes.
SHAPES: dict[str, tuple[Callable[[int], Lines], int]] = {
    "one block": (lambda size: kernel(one_block(size)), 200_000),
    "accesses that may alias": (lambda size: kernel(aliasing_accesses(size)), 100_000),
    "divergent branches": (lambda size: kernel(divergent_branches(size)), 100_000),
    "whole-wave writes in branches": (lambda size: kernel(whole_wave_writes(size)), 50_000),
    "whole-wave regions": (lambda size: kernel(whole_wave_regions(size)), 20_000),
    "live values": (lambda size: kernel(live_values(size)), 10_000),
    "branches under 200 values": (lambda size: kernel(values_over_branches(size, 200)), 20_000),
    "branches under 600 values": (lambda size: kernel(values_over_branches(size, 600)), 20_000),
    "loops under 600 values": (lambda size: kernel(spilling_loops(size)), 10_000),
    "state machine": (lambda size: kernel(state_machine(size)), 10_000),
    "loop nest": (lambda size: kernel(loop_nest(size)), 1_000),
    "switch": (lambda size: kernel(switch(size)), 20_000),
    "functions": (many_functions, 20_000),
    "kernels that call through a table": (calls_through_a_table, 10_000),
    "constant table": (constant_table, 2_000_000),
}
