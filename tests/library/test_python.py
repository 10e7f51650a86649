"""The Python package, laid out as its wheel is."""

import ctypes
import pickle
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from installed import ROOT, SCRATCH, install

sys.path.insert(0, str(install("python")))
import gfxc  # noqa: E402

SAXPY = """
define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) %x, ptr addrspace(1) %y) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, ptr addrspace(1) %x, i32 %i
  %to = getelementptr float, ptr addrspace(1) %y, i32 %i
  %p = load float, ptr addrspace(1) %from
  %q = load float, ptr addrspace(1) %to
  %r = call float @llvm.fma.f32(float %a, float %p, float %q)
  store float %r, ptr addrspace(1) %to
  ret void
}
"""
COUNTER = """
@count = addrspace(1) global i32 0
declare i32 @next(i32)
define amdgpu_kernel void @tick(ptr addrspace(1) %out, ptr addrspace(3) %lds, ptr %null) {
  %old = load i32, ptr addrspace(1) @count
  %new = call i32 @next(i32 %old)
  store i32 %new, ptr addrspace(1) @count
  store volatile i32 %new, ptr addrspace(3) %lds
  %back = load volatile i32, ptr addrspace(3) %lds
  %is_null = icmp eq ptr %null, null
  %result = select i1 %is_null, i32 %back, i32 -1
  store i32 %result, ptr addrspace(1) %out
  ret void
}
"""
NEXT = b"define i32 @next(i32 %x) {\n %y = add i32 %x, 7\n ret i32 %y\n}"


class Assemble(unittest.TestCase):
    def test_one_compilation_gives_code_and_assembly(self):
        code = gfxc.compile(SAXPY, "gfx942", filetype="obj", flags=["-keep-assembly"])
        plain = gfxc.compile(SAXPY, "gfx942", filetype="obj")
        self.assertEqual(code, plain)
        self.assertIsNone(plain.assembly)
        self.assertEqual(code.assembly, gfxc.compile(SAXPY, "gfx942", filetype="asm").decode())
        x, y = np.arange(4, dtype=np.float32), np.ones(4, np.float32)
        gfxc.run(gfxc.assemble(code.assembly), np.float32(2), x, y, grid=4, block=4)
        self.assertEqual(y.tolist(), [1, 3, 5, 7])

    def test_an_error_has_its_place(self):
        with self.assertRaises(gfxc.CompileError) as caught:
            gfxc.assemble("s_nop 0\n s_bogus", "gfx942")
        self.assertEqual((caught.exception.line, caught.exception.column), (2, 2))

    def test_the_package_has_the_code_generators(self):
        for name in "libtriton_amd_codegen.so", "libamdgpu.so":
            library = ctypes.CDLL(str(Path(gfxc.__file__).with_name(name)))
            self.assertFalse(hasattr(library, "gfxc_compile"))


class Compile(unittest.TestCase):
    def test_outputs_and_kernels(self):
        self.assertIn("gfx942", gfxc.cpus())
        code = gfxc.compile(SAXPY, cpu="gfx942")
        self.assertEqual(code[:4], b"\x7fELF")
        kernel = code.kernels["saxpy"]
        self.assertEqual((kernel.wave_size, kernel.uses_dynamic_stack), (64, False))
        self.assertEqual(pickle.loads(pickle.dumps(code)).kernels, code.kernels)
        self.assertIn(b"s_endpgm", gfxc.compile(SAXPY, "gfx942", filetype="asm"))
        wide = gfxc.compile(SAXPY, "gfx1100", flags=["-mattr=+wavefrontsize64"])
        self.assertEqual(wide.kernels["saxpy"].wave_size, 64)

    def test_limits_and_mix(self):
        ir = """define amdgpu_kernel void @k() "amdgpu-waves-per-eu"="1,2"
                    "amdgpu-flat-work-group-size"="1,64" { ret void }"""
        kernel = gfxc.compile(ir, "gfx942", flags=["-j2"]).kernels["k"]
        self.assertEqual((kernel.occupancy, kernel.max_occupancy), (2, 8))
        self.assertIn("attribute", kernel.occupancy_limits)
        self.assertEqual((kernel.branch_count, kernel.vmem_count), (1, 0))

    def test_bitcode(self):
        bits = subprocess.check_output(["llvm-as-22"], input=SAXPY.encode())
        self.assertEqual(gfxc.compile(bits, "gfx1100"), gfxc.compile(SAXPY, "gfx1100"))

    def test_errors(self):
        with self.assertRaises(gfxc.CompileError) as caught:
            gfxc.compile("\n  nonsense", "gfx942", name="é.ll")
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((error.file, error.line, error.column), ("é.ll", 2, 3))
        self.assertRegex(str(error), r"^é.ll:2:3: error: .*\n  nonsense\n  \^$")
        self.assertRaisesRegex(ValueError, "gfx803", gfxc.compile, SAXPY, "gfx803")
        self.assertRaisesRegex(ValueError, "null", gfxc.compile, SAXPY, "gfx942\0")
        self.assertRaises(TypeError, gfxc.compile, SAXPY, "gfx942", link="ocml.bc")
        self.assertRaises(TypeError, gfxc.compile, 5, "gfx942")

    def test_log(self):
        pieces = []
        gfxc.compile(SAXPY, "gfx942", flags=["-time-passes"], log=pieces.append)
        self.assertIn("total", "".join(pieces))

    def test_threads(self):
        ir = (ROOT / "examples/matmul.ll").read_text()
        with ThreadPoolExecutor(4) as pool:
            codes = set(pool.map(lambda _: gfxc.compile(ir, "gfx1100"), range(32)))
        self.assertEqual(len(codes), 1)


class Run(unittest.TestCase):
    def setUp(self):
        self.code = gfxc.compile(SAXPY, "gfx1100")
        self.x, self.y = np.arange(100, dtype=np.float32), np.ones(100, np.float32)

    def launch(self, *arguments, **options):
        return gfxc.run(self.code, *arguments, **({"grid": 100, "block": 100} | options))

    def test_arrays_change_in_place(self):
        stats = self.launch(np.float32(2), self.x, self.y)
        np.testing.assert_array_equal(self.y, 2 * self.x + 1)
        self.assertEqual(stats.waves, 4)

    def test_clocks_are_counted_on_request(self):
        plain = self.launch(np.float32(2), self.x, self.y)
        timed = self.launch(np.float32(2), self.x, self.y, count_clocks=True)
        self.assertIsNone(plain.clocks)
        self.assertGreater(timed.clocks, 0)
        self.assertEqual(timed.cycles, plain.cycles)
        self.assertEqual(timed, self.launch(np.float32(2), self.x, self.y, count_clocks=True))

    def test_two_dimensions(self):
        a, b = np.random.default_rng(1).integers(-9, 9, (2, 32, 32)).astype(np.float32)
        c = np.zeros_like(a)
        code = gfxc.compile((ROOT / "examples/matmul.ll").read_text(), "gfx942")
        gfxc.run(code, a, b, c, np.int32(32), kernel="matmul", grid=c.shape, block=(16, 16))
        np.testing.assert_array_equal(c, a @ b)

    def test_libraries_variables_lds_and_null(self):
        (SCRATCH / "next.ll").write_bytes(NEXT)
        code = gfxc.compile(COUNTER, "gfx942", link=[NEXT])
        self.assertEqual(code, gfxc.compile(COUNTER, "gfx942", link=[SCRATCH / "next.ll"]))
        emulator, out = gfxc.Emulator(code), np.zeros(1, np.int32)
        self.assertEqual(emulator.kernels, ["tick"])
        for expected in (7, 14):
            emulator.run(out, gfxc.Lds(4), None, grid=1, block=1)
            self.assertEqual(out[0], expected)

    def test_a_context_keeps_libraries_by_their_bytes(self):
        def library(step):
            text = f"""%pair = type {{ i16, [3 x <3 x float>], i32 }}
            @table = internal addrspace(4) constant %pair
              {{ i16 1, [3 x <3 x float>] poison, i32 {step} }}
            define i32 @unused(<5 x i7> %x) {{ ret i32 0 }}
            define i32 @next(i32 %x) {{
              %whole = load %pair, ptr addrspace(4) @table
              %step = extractvalue %pair %whole, 2
              %y = add i32 %x, %step
              ret i32 %y
            }}"""
            return subprocess.check_output(["llvm-as-22"], input=text.encode())

        # Its own types take the numbers that the library's had when it was opened.
        other_types = "define void @other(<7 x half> %x, {i8, i64} %y) { ret void }" + COUNTER
        self.assertEqual(len(library(5)), len(library(6)))
        for step, source in (5, COUNTER), (6, COUNTER), (5, other_types), (6, COUNTER):
            code = gfxc.compile(source, "gfx942", link=[library(step)])
            out = np.zeros(1, np.int32)
            gfxc.Emulator(code).run(out, gfxc.Lds(4), None, grid=1, block=1)
            self.assertEqual(out[0], step)
        for _ in range(2):
            with self.assertRaisesRegex(gfxc.CompileError, "the bitcode is malformed"):
                gfxc.compile(COUNTER, "gfx942", link=[library(5)[:200]])

    def test_a_tuple_is_a_struct(self):
        ir = """define amdgpu_kernel void @k({i16, ptr addrspace(1)} %job) {
          %value = extractvalue {i16, ptr addrspace(1)} %job, 0
          %to = extractvalue {i16, ptr addrspace(1)} %job, 1
          %old = atomicrmw add ptr addrspace(1) %to, i16 %value monotonic
          ret void
        }"""
        out = np.zeros(2, np.int16)
        gfxc.run(gfxc.compile(ir, "gfx942"), (np.int16(3), out), grid=5000, block=1, threads=3)
        self.assertEqual(list(out), [15000, 0])

    def test_faults(self):
        a, short = np.float32(2), self.x[:99]
        self.assertRaises(gfxc.Fault, self.launch, a, self.x, self.y[:99])
        self.assertWarnsRegex(gfxc.KernelWarning, "undefined", self.launch, a, short, self.y)
        self.assertRaises(gfxc.Fault, self.launch, a, short, self.y, strict=True)
        self.launch(a, short, self.y, strict=True, unchecked=True)
        self.y.flags.writeable = False
        self.assertRaises(gfxc.Fault, self.launch, a, self.x, self.y)

    def test_refusals(self):
        a, x, y = np.float32(2), self.x, self.y
        self.assertRaisesRegex(TypeError, "argument 1 .*np.float32", self.launch, 2.0, x, y)
        self.assertRaisesRegex(ValueError, "contiguous", self.launch, a, x[::-1], y)
        self.assertRaisesRegex(ValueError, "byte order", self.launch, a, x.astype(">f4"), y)
        self.assertRaisesRegex(TypeError, "objects", self.launch, a, x.astype(object), y)
        self.assertRaisesRegex(ValueError, "grid", self.launch, a, x, y, grid=2**32 + 100)
        self.assertRaisesRegex(ValueError, "dimensions", self.launch, a, x, y, block=(10, 10))
        self.assertRaises(gfxc.RunError, self.launch, np.float64(2), x, y)
        self.assertRaises(gfxc.RunError, self.launch, a, x)
        self.assertRaises(gfxc.RunError, gfxc.Emulator, b"no code")
        np.testing.assert_array_equal(y, 1)
