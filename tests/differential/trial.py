"""One generated kernel on its way through the tools."""

import re
import subprocess

import host

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
# llc takes a function in another object to need no more registers than those in its own.
ALL_REGISTERS = """
define weak hidden void @use_registers() "amdgpu-agpr-alloc"="0" {
  call void asm sideeffect "", "~{v191},~{s101}"()
  ret void
}
"""


class Failure(Exception):
    def __init__(self, message, slot=None):
        super().__init__(message)
        self.slot = slot


class Crash(Failure):
    """A signal ended a tool."""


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


class Folder:
    """Where commands run, and are written down."""

    def __init__(self, options, path):
        self.options, self.path = options, path

    def run(self, tool, *arguments, **redirections):
        """Returns what it wrote to standard error."""
        home = self.options.build if tool.startswith("gfxc") else self.options.llvm
        command = [str(home / tool), *arguments]
        with open(self.path / "commands.txt", "a") as log:
            print(*command, file=log)
        redirections |= {"cwd": self.path, "stderr": subprocess.PIPE}
        done = subprocess.run(["timeout", "120", *command], **redirections)
        text = done.stderr.decode(errors="replace")
        if done.returncode:
            message = re.search(r".*error.*|$", text)[0] or text.strip().split("\n")[0]
            kind = Crash if done.returncode < 0 else Failure
            raise kind(f"{tool} gave status {done.returncode}: {message}")
        return text

    def run_on_host(self, modules, passes=None):
        """Returns each case's output."""
        (self.path / "host.ll").write_text(host.program(modules))
        (self.path / "host.bin").write_bytes(b"".join(case.input for case, _ in modules))
        # LLVM's x86 back end, or its code, crashes on some odd vectors.
        for tried in (passes, "scalarizer", "default<O1>"):
            if tried:
                self.run("opt", "-S", f"-passes={tried}", "host.ll", "-o", "host.ll")
            try:
                self.interpret()
                break
            except Failure:
                if tried == "default<O1>":
                    raise
        with open(self.path / "wanted.bin", "rb") as outputs:
            return [outputs.read(case.buffer_size) for case, _ in modules]

    def interpret(self):
        with open(self.path / "host.bin") as source, open(self.path / "wanted.bin", "w") as sink:
            builtins = f"--extra-archive={self.options.builtins}"
            self.run("lli", *host.FLAGS, builtins, "host.ll", stdin=source, stdout=sink)


class Trial(Folder):
    def __init__(self, options, case, path):
        super().__init__(options, path)
        self.case = case
        self.rules = set()  # that have fired
        self.has_llc_code = False  # in test.hsaco
        (path / "in.bin").write_bytes(case.input)

    def write_module(self, name, functions, passes):
        attributes = f"attributes #0 = {{ nounwind noinline convergent {self.case.attributes} }}\n"
        text = TRIPLE + self.case.text(functions) + attributes
        (self.path / name).write_text(text)
        if passes:
            try:
                self.run("opt", "-S", f"-passes={passes}", name, "-o", name)
                widths = re.findall(r"\bi(\d{3,})\b", (self.path / name).read_text())
                is_usable = all(int(width) <= 2048 for width in widths)  # gfxc's stated limit
            except Crash:
                print(f"opt crashed on {passes}, so the kernel stays as it was made", flush=True)
                is_usable = False
            if not is_usable:
                (self.path / name).write_text(text)

    def write_modules(self):
        functions = self.case.functions
        self.write_module("test.ll", functions, self.case.passes)
        if not self.case.links_with_llc:
            return
        declared = [text.split(" {\n")[0].replace("define", "declare", 1) for text in functions]
        for side in range(2):
            chosen = [(text, declared[i])[(i + side) % 2] for i, text in enumerate(functions)]
            path = self.path / f"side{side}.ll"
            self.write_module(path.name, chosen, self.case.passes)
            # These move inreg arguments, and opt gives them to definitions alone.
            path.write_text(re.sub(r' "amdgpu-no-[-\w]+"', "", path.read_text()))

    def compile_with_llc(self, flags, name="test.ll", others=()):
        flags = [flag for flag in flags if not flag.startswith(("--optimize", "-stress"))]
        level = [flag for flag in flags if flag.startswith("-O")][-1:]
        flags = [flag for flag in flags if not flag.startswith("-O")] + level
        self.run("llc", *flags, "-filetype=obj", name, "-o", "llc.o")
        self.run("ld.lld", "-shared", *others, "llc.o", "-o", "test.hsaco")
        self.has_llc_code = True

    def compile_with_gfxc(self, flags, *words):
        log = self.run("gfxc", *flags, "-verify-machineinstrs", "-report-rules", *words)
        self.rules.update(re.findall(r"^ +\d+  (.*)", log, re.M))
        self.has_llc_code = False

    def compile(self, flags, side):
        if self.case.links_with_llc:
            self.compile_with_gfxc(flags, "-filetype=obj", f"side{side}.ll", "-o", "ours.o")
            theirs = (self.path / f"side{1 - side}.ll").read_text() + ALL_REGISTERS
            (self.path / "llc.ll").write_text(theirs)
            self.compile_with_llc([*flags, "-O2"], "llc.ll", ["ours.o"])
        elif self.options.llc:
            self.compile_with_llc(flags)
        else:
            self.compile_with_gfxc(flags, "-filetype=hsaco", "test.ll", "-o", "test.hsaco")

    def run_with_llc(self, flags, level="-O2"):
        self.compile_with_llc([*flags, level])
        return self.emulate(0)

    def ask_host(self, text):
        """What the host makes of the module, or None if only llc's code can tell."""
        if self.case.needs_wave:
            return None
        try:
            return self.run_on_host([(self.case, text)])[0]
        except Crash:
            if self.options.llc:  # which can't be its own judge
                raise
            return None

    def judge(self, flags, wanted, got):
        """The host's back end has faults too. It is overruled only if llc's code and its own run of
        the optimised program both say the same as gfxc's."""
        case = self.case
        try:
            compare(case, wanted, got)
        except Failure as failure:
            if self.options.llc:
                raise
            if case.links_with_llc:
                self.blame_other_object(flags, wanted, failure)
                return
            try:
                [second] = self.run_on_host([(case, case.text(case.functions))], "default<O1>")
                compare(case, second, got)
                compare(case, self.run_with_llc(flags), got)
            except Failure:
                raise failure from None
            print(f"the host is overruled on {failure.slot and failure.slot.label}", flush=True)

    def blame_other_object(self, flags, wanted, failure):
        """llc's object is at fault only if gfxc's is right beside llc's plain code, and llc's
        optimised code is wrong in the same place with no help."""
        try:
            self.compile_with_llc([*flags, "-O0"], "llc.ll", ["ours.o"])
            compare(self.case, wanted, self.emulate(0))
            alone = self.run_with_llc(flags)
        except Failure:
            raise failure from None
        try:
            compare(self.case, wanted, alone)
        except Failure as theirs:
            if theirs.slot is failure.slot:
                print(f"llc -O2 is wrong by itself: {theirs}", flush=True)
                return
        raise failure

    def judge_by_llc(self, flags, got):
        """llc's optimiser has faults too. It is overruled only if its plain code says the same as
        gfxc's."""
        try:
            compare(self.case, self.run_with_llc(flags), got)
        except Failure as failure:
            try:
                compare(self.case, self.run_with_llc(flags, "-O0"), got)
            except Failure:
                raise failure from None
            print(f"llc -O2 is overruled by llc -O0: {failure}", flush=True)

    def emulate(self, perturbation):
        case = self.case
        launch = ["--kernel", "test", "--stack", "65536"]
        launch += ["--grid", str(case.items), "--block", str(case.block)]
        # Compilers take v_sqrt_f16 for exact, though it is documented to 0.51 ulp.
        has_half_root = re.search(r"sqrt\.(v\d+)?f16", "".join(case.declarations))
        if perturbation and not case.is_exact and not has_half_root:
            launch += ["--perturb", str(perturbation)]
        words = ["in:in.bin", f"out:got.bin:{case.buffer_size}"]
        words += [f"hex:{data.hex()}" for _, data in case.arguments]
        log = self.run("gfxc-run", "test.hsaco", "--strict", "--limit", "50000000", *launch, *words)
        # These are only warnings so that llc's code runs.
        if not self.has_llc_code and (form := re.search(r".*: (erratum|hazard): .*", log)):
            raise Failure(form[0])
        return (self.path / "got.bin").read_bytes()
