#!/usr/bin/env python3
"""Compiles generated kernels, runs them in gfxc-run, and compares with the same IR on the host."""

import argparse
import concurrent.futures
import pathlib
import random
import re
import shutil
import subprocess
import sys
import tempfile

import loops
import programs
import sweeps

# Each family, and how many of its seeds the quick slice takes.
FAMILIES = {
    sweeps.integers: 12,
    sweeps.floats: 4,
    sweeps.flushed: 9,
    sweeps.patterns: 4,
    sweeps.approximations: 2,
    sweeps.vectors: 16,
    sweeps.shapes: 16,
    sweeps.arguments: 2,
    programs.expressions: 8,
    programs.memory: 8,
    programs.control: 12,
    programs.graphs: 6,
    loops.loops: 6,
    programs.exchanges: 2,
    programs.pressure: 6,
    programs.calls: 6,
    programs.linked: 4,
}
TARGETS = (
    "-mcpu=gfx1100",
    "-mcpu=gfx942",
    "-mcpu=gfx1201",
    "-mcpu=gfx1250",
    "-mcpu=gfx90a",
    "-mcpu=gfx950",
    "-mcpu=gfx1030",
    "-mcpu=gfx1010",
    "-mcpu=gfx1011 -mattr=+wavefrontsize64,+cumode",
    "-mcpu=gfx1100 -mattr=+wavefrontsize64",
    "-mcpu=gfx1100 -mattr=-real-true16",
    "-mcpu=gfx1100 -mattr=+real-true16",
)
TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
# llc takes a function in another object to need no more registers than those in its own.
ALL_REGISTERS = """
define weak hidden void @use_registers() "amdgpu-agpr-alloc"="0" {
  call void asm sideeffect "", "~{v191},~{s101}"()
  ret void
}
"""
HOST_MAIN = """
@input = global [{input_size} x i8] zeroinitializer, align 64
@output = global [{output_size} x i8] zeroinitializer, align 64
@lane = global i32 0
@group = global i32 0
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)
define i32 @host.workitem.id.x() {{
  %id = load i32, ptr @lane
  ret i32 %id
}}
define i32 @host.workgroup.id.x() {{
  %id = load i32, ptr @group
  ret i32 %id
}}
define i64 @host.ballot.i64(i1 %vote) {{
  %all = sext i1 %vote to i64
  ret i64 %all
}}
define i32 @host.mbcnt.lo(i32, i32) {{
  ret i32 0
}}
define i32 @host.mbcnt.hi(i32, i32) {{
  ret i32 0
}}
define void @host.s.barrier() {{
  ret void
}}
define i32 @host.xor(i32 %a, i32 %b) {{
  %xor = xor i32 %a, %b
  ret i32 %xor
}}
define i32 @main() {{
entry:
  call i64 @read(i32 0, ptr @input, i64 {input_size})
  br label %loop
loop:
  %item = phi i32 [0, %entry], [%next, %loop]
  %lane = urem i32 %item, {block}
  %group = udiv i32 %item, {turns}
  store i32 %lane, ptr @lane
  store i32 %group, ptr @group
  call void @test(ptr @input, ptr @output{arguments})
  %next = add i32 %item, 1
  %more = icmp ult i32 %next, {items}
  br i1 %more, label %loop, label %done
done:
  call i64 @write(i32 1, ptr @output, i64 {output_size})
  ret i32 0
}}
"""


class Failure(Exception):
    def __init__(self, message, slot=None):
        super().__init__(message)
        self.slot = slot


def module_text(case, functions):
    return "\n".join(sorted(case.declarations) + functions) + "\n"


def host_text(case):
    text = module_text(case, case.functions)
    text = re.sub(r"declare \w+ @llvm\.amdgcn.*|,? addrspace\(\d\)|amdgpu_kernel|#0", "", text)
    text = re.sub(r" (fast|contract|nsz|nnan|ninf)\b", "", text)
    text = re.sub(r'asm ".*"', "@host.xor", text)
    text = text.replace("@llvm.amdgcn.", "@host.").replace("addrspacecast", "bitcast")
    text = re.sub(r"(@llvm\.mem\w+)(\.p\d)+", r"\1", text)
    text = re.sub(r"declare void @llvm\.mem.*", "", text)
    return text + HOST_MAIN.format(
        input_size=len(case.input),
        output_size=case.output_size + 64,
        block=case.block,
        turns=case.block * case.host_rounds,
        items=case.items * case.host_rounds,
        arguments="".join(f", {value}" for value, _ in case.arguments),
    )


def is_close(slot, wanted, got):
    def place(data):
        bits, sign = int.from_bytes(data, "little"), 1 << slot.type.bits - 1
        return sign - bits if bits & sign else bits

    return slot.ulps and abs(place(wanted) - place(got)) <= slot.ulps


def compare(case, wanted, got):
    if wanted == got:
        return
    for slot in case.slots:
        end = slot.offset + slot.stride * case.items
        if wanted[slot.offset : end] == got[slot.offset : end]:
            continue
        for item, at in enumerate(range(slot.offset, end, slot.stride)):
            a, b = wanted[at : at + slot.stride], got[at : at + slot.stride]
            if a != b and not is_close(slot, a, b):
                message = f"item {item} has {b[::-1].hex()}, not {a[::-1].hex()}"
                raise Failure(f"{slot.label} (result {slot.offset}): {message}", slot)
    if not any(slot.ulps for slot in case.slots):
        raise Failure("a store went between the results")


class Trial:
    """One case, with its files in a folder."""

    def __init__(self, options, case, folder):
        self.options, self.case, self.folder = options, case, folder
        (folder / "in.bin").write_bytes(case.input)

    def run(self, tool, *arguments, **redirections):
        home = self.options.build if tool.startswith("gfxc") else self.options.llvm
        command = [str(home / tool), *arguments]
        with open(self.folder / "commands.txt", "a") as log:
            print(*command, file=log)
        try:
            done = subprocess.run(
                command, cwd=self.folder, stderr=subprocess.PIPE, timeout=120, **redirections
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"{tool} did not finish") from None
        if done.returncode:
            message = done.stderr.decode(errors="replace").strip().split("\n")[0]
            raise Failure(f"{tool} gave status {done.returncode}: {message}")

    def run_on_host(self):
        (self.folder / "host.ll").write_text(host_text(self.case))
        try:
            return self.interpret()
        except Failure:  # LLVM's x86 back end crashes on some odd vectors
            self.run("opt", "-S", "-passes=scalarizer", "host.ll", "-o", "host.ll")
            return self.interpret()

    def interpret(self):
        wanted = self.folder / "wanted.bin"
        with open(self.folder / "in.bin") as source, open(wanted, "w") as sink:
            flags = ["-O0", "-mcpu=generic", "-fast-isel=0"]
            # These flush denormal bfloats, and LLVM gets ldexp of halves wrong with AVX-512.
            flags.append("-mattr=-avx512f,-avxneconvert")
            flags.append(f"--extra-archive={self.options.builtins}")
            self.run("lli", *flags, "host.ll", stdin=source, stdout=sink)
        return wanted.read_bytes()

    def write_module(self, name, functions, passes):
        attributes = f"attributes #0 = {{ nounwind noinline convergent {self.case.attributes} }}\n"
        text = TRIPLE + module_text(self.case, functions) + attributes
        (self.folder / name).write_text(text)
        if passes:
            self.run("opt", "-S", f"-passes={passes}", name, "-o", name)
            widths = re.findall(r"\bi(\d{3,})\b", (self.folder / name).read_text())
            if any(int(width) > 128 for width in widths):  # past gfxc's stated limit
                (self.folder / name).write_text(text)

    def write_modules(self):
        functions = self.case.functions
        if not self.case.links_with_llc:
            self.write_module("test.ll", functions, self.case.passes)
            return
        declared = [text.split(" {\n")[0].replace("define", "declare", 1) for text in functions]
        for side in range(2):
            chosen = [(text, declared[i])[(i + side) % 2] for i, text in enumerate(functions)]
            self.write_module(f"side{side}.ll", chosen, self.case.passes)

    def compile(self, flags, side):
        compiler, ours = ("llc", []) if self.options.llc else ("gfxc", ["-verify-machineinstrs"])
        if "--optimize" in flags:  # llc has no such flag
            flags = [flag for flag in flags if flag != "--optimize"]
            ours += [] if self.options.llc else ["--optimize"]
        if self.case.links_with_llc:
            self.run(compiler, *flags, *ours, "-filetype=obj", f"side{side}.ll", "-o", "ours.o")
            theirs = (self.folder / f"side{1 - side}.ll").read_text() + ALL_REGISTERS
            (self.folder / "llc.ll").write_text(theirs)
            self.run("llc", *flags, "-O2", "-filetype=obj", "llc.ll", "-o", "llc.o")
            self.run("ld.lld", "-shared", "ours.o", "llc.o", "-o", "test.hsaco")
        elif self.options.llc:
            self.run("llc", *flags, "-filetype=obj", "test.ll", "-o", "llc.o")
            self.run("ld.lld", "-shared", "llc.o", "-o", "test.hsaco")
        else:
            self.run("gfxc", *flags, *ours, "-filetype=hsaco", "test.ll", "-o", "test.hsaco")

    def emulate(self, perturbation):
        case = self.case
        launch = ["--kernel", "test", "--stack", "65536"]
        launch += ["--grid", str(case.items), "--block", str(case.block)]
        # Compilers take v_sqrt_f16 for exact, though it is documented to 0.51 ulp.
        if perturbation and not re.search(r"sqrt\.(v\d+)?f16", "".join(case.declarations)):
            launch += ["--perturb", str(perturbation)]
        words = ["in:in.bin", f"out:got.bin:{case.output_size + 64}"]
        words += [f"hex:{data.hex()}" for _, data in case.arguments]
        self.run("gfxc-run", "test.hsaco", "--strict", "--limit", "50000000", *launch, *words)
        return (self.folder / "got.bin").read_bytes()

    def write_slice(self, slot):
        """Leaves the part of the program that one result needs, for a person to read."""
        others = re.compile(rf"^.*; result (?!{slot.offset}$)\d+$", re.MULTILINE)
        functions = [others.sub("", text) for text in self.case.functions]
        self.write_module("slice.ll", functions, f"{self.case.passes or 'mem2reg'},adce")


def configurations(options, case, seed):
    """By default the first two targets, and one of the others in turn."""
    if options.flags:
        return [options.flags.split()]
    # The emulator lacks instructions of gfx1250 that only llc uses, such as v_bitop3_b16.
    # Where s[0:3] lead to the stack, llc's kernels overwrite them with inreg arguments.
    unlinkable = re.compile("gfx(1250|10|90)")
    targets = [name for name in TARGETS if not (case.links_with_llc and unlinkable.search(name))]
    levels = ("-O3 --optimize",) if case.is_raw else ("-O0", "-O3", "-O3 --optimize", "-O3")
    if options.every_target:
        return [f"{name} {level}".split() for name in targets for level in dict.fromkeys(levels)]
    chosen = [*targets[:2], targets[2 + seed % (len(targets) - 2)]]
    return [
        f"{name} {levels[(seed // 3 + i) % len(levels)]}".split() for i, name in enumerate(chosen)
    ]


def check(options, family, seed):
    """Returns the number of runs, and what went wrong."""
    name = f"{family.__name__}-{seed}"
    case = family(random.Random(name), seed)
    with tempfile.TemporaryDirectory() as folder:
        trial, flags, runs = Trial(options, case, pathlib.Path(folder)), [], 0
        try:
            wanted = trial.run_on_host()
            trial.write_modules()
            for runs, flags in enumerate(configurations(options, case, seed), 1):
                trial.compile(flags, (seed + runs) % 2)
                compare(case, wanted, trial.emulate(seed + runs if runs % 2 == 0 else 0))
        except Failure as failure:
            if options.keep:
                shutil.copytree(folder, options.keep / name, dirs_exist_ok=True)
                if failure.slot:
                    Trial(options, case, options.keep / name).write_slice(failure.slot)
            return runs, f"{name} {' '.join(flags)}: {failure}"
    return runs, None


def parse_options():
    def path(text):
        return pathlib.Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    names = [family.__name__ for family in FAMILIES]
    parser.add_argument("families", nargs="*", help=f"of {', '.join(names)}; all by default")
    parser.add_argument("--build", type=path, default="build", help="where gfxc and gfxc-run are")
    parser.add_argument("--llvm", type=path, default="/usr/lib/llvm-22/bin", help="LLVM's tools")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, help="seeds of each family; a quick slice by default")
    parser.add_argument("--every-target", action="store_true", help="each at every level")
    parser.add_argument("--flags", help="compile with these flags alone")
    parser.add_argument("--llc", action="store_true", help="test llc in gfxc's place")
    parser.add_argument("--keep", type=path, help="a folder for the files of failed cases")
    parser.add_argument("--jobs", type=int, help="cases at a time; one for each core by default")
    options = parser.parse_args()
    if unknown := set(options.families) - set(names):
        parser.error(f"no family is called {', '.join(sorted(unknown))}")
    query = [options.llvm / "clang", "--rtlib=compiler-rt", "-print-libgcc-file-name"]
    options.builtins = subprocess.check_output(query, text=True).strip()
    return options


def main():
    options = parse_options()
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        checks = [
            pool.submit(check, options, family, options.first + index)
            for family, quick in FAMILIES.items()
            if family.__name__ in options.families or not options.families
            for index in range(options.count or quick)
        ]
        total = failures = 0
        for pending in checks:
            runs, message = pending.result()
            total += runs
            if message:
                failures += 1
                print(message, flush=True)
    print(f"{len(checks)} kernels, {total} runs, {failures} failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
