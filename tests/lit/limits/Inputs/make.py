"""Prints the input that the argument names. Most are past a limit of docs/limits.md."""

import sys

DEEP = 1_000_000


def kernel(body, parameters="ptr addrspace(1) %p", rest="", attributes=""):
    header = f"define amdgpu_kernel void @test({parameters}) {attributes}"
    return f"{header} {{\n{body}\n  ret void\n}}\n{rest}"


def nested(opening, middle, closing):
    return opening * DEEP + middle + closing * DEEP


def variable(kind, value="zeroinitializer", space=1):
    return f"@g = addrspace({space}) global {kind} {value}\n"


def copy(kind):
    place = "ptr addrspace(1) %p"
    return kernel(f"%x = load {kind}, {place}\nstore volatile {kind} %x, {place}")


def named_chain():
    links = "".join(f"%t{i} = type {{ %t{i + 1} }}\n" for i in range(DEEP // 10))
    return links + f"%t{DEEP // 10} = type {{ i32 }}\n" + variable("%t0")


def doubling():
    links = "".join(f"%t{i + 1} = type {{ %t{i}, %t{i} }}\n" for i in range(40))
    return "%t0 = type { i8 }\n" + links + copy("%t40")


def stack(kind):
    return kernel(f"%a = alloca {kind}, addrspace(5)\nstore volatile i8 0, ptr addrspace(5) %a")


def lds(size):
    rest = variable(f"[{size} x i8]", "poison", 3)
    return kernel("store volatile i8 0, ptr addrspace(3) @g", rest=rest)


def assembly(text, constraints=""):
    return kernel(f'call void asm sideeffect "{text}", "{constraints}"()')


def registers():
    operands = ", ".join(f"<32 x i32> splat (i32 {number})" for number in range(3))
    call = f'call void asm sideeffect "", "v,v,v"({operands})'
    return kernel(call, attributes='"amdgpu-num-vgpr"="64"')


def long_line():
    pair = "{ <2 x i32>, <4 x i16> }"
    member = f"{pair} {{ <2 x i32> splat (i32 1), <4 x i16> splat (i16 2) }}"
    return variable(f"[40000 x {pair}]", f"[{', '.join([member] * 40000)}]")


INPUTS = {
    "line": long_line,
    "arrays": lambda: variable(nested("[1 x ", "i8", "]")),
    "structs": lambda: variable(nested("{", "i8", "}")),
    "names": named_chain,
    "functions": lambda: "declare " + nested("void (", "i8", ")") + " @f()",
    "constants": lambda: variable("i32", nested("add (i32 ", "1", ", i32 1)")),
    "doubling": doubling,
    "array": lambda: variable(f"[{2**40} x i32]"),
    "section": lambda: variable(f"[{2**30} x i32]").replace("global", "constant"),
    "overflow": lambda: variable(f"[{2**40} x [{2**40} x i32]]"),
    "value": lambda: copy(f"[{2**30} x i32]"),
    "lanes": lambda: copy(f"<{2**31} x i32>"),
    "integer": lambda: copy("i8388607"),
    "stack": lambda: stack(f"[{2**31} x i64]"),
    "frame": lambda: stack("[300000 x i8]"),
    "lds": lambda: lds(65540),
    "arguments": lambda: kernel("", f"[{2**29} x i32] %a"),
    "alignment": lambda: variable("i8", f"0, align {2**30}"),
    "digits": lambda: variable("double", "1." + "1" * DEEP),
    "repeats": lambda: assembly(".rept 1000000000\\0As_nop 0\\0A.endr"),
    "rounds": lambda: assembly(".rept 4000\\0A" * 2 + "s_nop 0" + "\\0A.endr" * 2),
    "brackets": lambda: assembly("s_mov_b32 s0, " + nested("(", "1", ")")),
    "registers": registers,
}

print(INPUTS[sys.argv[1]]())
