"""Shows that gfxc cures each hazard of a file, and that the emulator faults on it uncured.

usage: cure_and_fault.py FILE FOLDER

A target is a processor, with "/64" after it for wave64. A case is a paragraph that starts with
"== NAME: TARGET...". Its lines are inline assembly, but for these:

    + LINE    gfxc must add this line here. Without it the kernel must fault...
    ! TEXT    ...with this in the message.
    ~ TEXT    With the cure it faults with this, on something that the emulator lacks.
    if        The rest is behind a branch, which is not taken.

s[20:21] points at a buffer, and v0 to v11 and s4 to s11 are 0.
"""

import re
import subprocess
import sys
from pathlib import Path

source, folder = Path(sys.argv[1]), Path(sys.argv[2])
START = [f"v_mov_b32 v{i}, 0" for i in range(12)] + [f"s_mov_b32 s{i}, 0" for i in range(4, 12)]
START += ["s_cmp_eq_u32 s20, 0", "s_waitcnt_depctr 0", "s_setprio 1"]
CLOBBERS = [f"~{{v{i}}}" for i in range(12)] + [f"~{{s{i}}}" for i in (*range(4, 12), 102)]
KERNEL = """
define amdgpu_kernel void @{name}(ptr addrspace(1) %out, i32 %flag) {{
  %go = icmp ne i32 %flag, 0
  {before}
  br i1 %go, label %then, label %end
then:
  {after}
  br label %end
end:
  ret void
}}
"""


def run(*command):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def make(*command):
    done = run(*command)
    if done.returncode:
        sys.exit(done.stderr)


def statement(lines):
    text, constraints = "\\0A".join(lines), ",".join(["{s[20:21]}", "s", "~{vcc}", *CLOBBERS])
    operands = "ptr addrspace(1) %out, ptr addrspace(3) @lds"
    return f'call void asm sideeffect "{text}", "{constraints}"({operands})' if lines else ""


def kernel(name, lines):
    code = [line for line in lines if line[0] not in "+!~"]
    split = code.index("if") if "if" in code else len(code)
    return KERNEL.format(
        name=name, before=statement(START + code[:split]), after=statement(code[split + 1 :])
    )


def remove_cures(assembly, name, lines):
    place = assembly.index("s_setprio 1", assembly.index(f"{name}:"))
    end = assembly.index("s_endpgm", place)
    for line in lines:
        if line == "if" or line[0] in "!~":
            continue
        mnemonic = re.sub(r"(?<=\dx)\w+", "", line.split()[0])  # MFMA has two spellings
        wanted = re.escape(line[2:]) + "$" if line[0] == "+" else mnemonic
        place = next((i for i in range(place + 1, end) if re.match(wanted, assembly[i])), None)
        if place is None:
            sys.exit(f"{name}: no `{line}` in its place in {folder}/cured.s")
        if line[0] == "+":
            assembly[place] = ""


def check(target, cases):
    cpu, _, wave = target.partition("/")
    is_gfx9 = cpu.startswith("gfx9")
    flags = [f"-mcpu={cpu}", f"-mattr=+wavefrontsize{wave or (64 if is_gfx9 else 32)}"]
    module = "@lds = internal addrspace(3) global [64 x i8] poison\n"
    module += "".join(kernel(*case) for case in cases.items())
    if is_gfx9:
        module = module.replace("s_waitcnt_depctr 0", "s_nop 1").replace(",~{s102}", "")
    (folder / "cases.ll").write_text(module)
    make("gfxc", *flags, "cases.ll", "-o", "cured.s")
    make("gfxc", *flags, "cases.ll", "-filetype=hsaco", "-o", "cured")
    assembly = [line.strip() for line in (folder / "cured.s").read_text().splitlines()]
    metadata = assembly.index(".amdgpu_metadata")
    for name, lines in cases.items():
        remove_cures(assembly, name, lines)
    text = assembly[:metadata] + (folder / "cured.s").read_text().splitlines()[metadata:]
    (folder / "uncured.s").write_text("\n".join(text) + "\n")
    make("llvm-mc", "-triple=amdgcn-amd-amdhsa", *flags, "-filetype=obj", "uncured.s", "-o", "o")
    make("ld.lld", "-shared", "o", "-o", "uncured")
    for name, lines in cases.items():
        for code, mark in (("cured", "~"), ("uncured", "!")):
            launch = ["--kernel", name, "--grid", "1", "--block", "1", "out:out:64", "i32:1"]
            done = run("gfxc-run", code, *launch)
            fault = next((line[2:] for line in lines if line[0] == mark), "")
            if done.returncode != (3 if fault or mark == "!" else 0) or fault not in done.stderr:
                yield f"{name} on {target}, {code}: status {done.returncode} {done.stderr}"


def main():
    folder.mkdir(exist_ok=True)
    cases = re.findall(r"^== (\w+): (.*)\n((?:.+\n)+)", source.read_text(), re.M)
    failures = []
    for target in sorted({target for _, targets, _ in cases for target in targets.split()}):
        chosen = {name: body.splitlines() for name, on, body in cases if target in on.split()}
        failures += check(target, chosen)
    return "\n".join(failures) or (0 if cases else "there are no cases")


sys.exit(main())
