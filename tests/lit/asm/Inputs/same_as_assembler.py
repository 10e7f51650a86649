"""same_as_assembler.py CPU FILE: each statement of FILE gives the code that llvm-mc gives it.

A statement is a line, in which " / " stands for a line's end. One that starts with "CPU...:" is for
those processors alone.
"""

import re
import subprocess
import sys


def run(command, data):
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def functions(cpu, code):
    listing = run(["llvm-objdump", "-d", f"--mcpu={cpu}", "-"], code).decode()
    bodies = re.split(r"^[0-9a-f]+ <f\d+>:$", listing, flags=re.MULTILINE)[1:]
    return [re.findall(r"// [0-9A-F]+: ([0-9A-F ]*[0-9A-F])", body) for body in bodies]


def main():
    cpu, path = sys.argv[1:]
    statements = []
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            only, text = re.fullmatch(r"(?:(gfx[\w ]+): )?(.*)\n?", line).groups()
            if text and (not only or cpu in only.split()):
                statements.append(text.replace(" / ", "\n"))
    module = assembly = ""
    for number, text in enumerate(statements):
        quoted = "".join(f"\\{ord(c):02x}" for c in text.replace("$", "$$"))
        module += (
            f'define amdgpu_kernel void @f{number}() "amdgpu-flat-work-group-size"="1,64" {{\n'
        )
        module += f'call void asm "{quoted}", ""()\nret void }}\n'
        assembly += f"f{number}:\n{text}\ns_endpgm\n"
    flags = [f"-mcpu={cpu}", "-filetype=obj", "-o", "-"]
    ours = functions(cpu, run(["gfxc", "-verify-machineinstrs", *flags], module.encode()))
    theirs = functions(
        cpu, run(["llvm-mc", "-triple=amdgcn-amd-amdhsa", *flags], assembly.encode())
    )
    assert statements
    cases = zip(statements, ours, theirs, strict=True)
    wrong = [(text, a[: len(b)], b) for text, a, b in cases if a[: len(b)] != b]
    for case in wrong:
        print(*case)
    sys.exit(bool(wrong))


main()
