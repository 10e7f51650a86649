"""Triton's source, through gfxc, run in the emulator, beside numpy."""

import sys
import tempfile
import unittest
from pathlib import Path

import gfxc
import numpy as np
import triton

sys.path.insert(0, str(Path(__file__).parents[2] / "bench"))
import triton_kernels as kernels  # noqa: E402

CPUS = ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"]
with_llvm = {}


def setUpModule():
    triton.knobs.cache.dir = unittest.enterModuleContext(tempfile.TemporaryDirectory())
    with_llvm["add"] = kernels.compile_kernel(kernels.add, "gfx942", 256)


def random(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def through_gfxc(compiled, optimize=False):
    ir, cpu = compiled.asm["llir"], compiled.metadata.arch
    flags = ["-fp-contract=fast", f"--dynamic-lds={compiled.metadata.shared}"]
    return gfxc.compile(ir, cpu, optimize=optimize, flags=flags)


def launch(compiled, programs, *arguments):
    """Triton adds two arguments, for scratch memory that these kernels don't use."""
    facts = compiled.metadata
    block = facts.num_warps * facts.warp_size
    grid = (programs[0] * block, *programs[1:])
    options = {"grid": grid, "block": block, "kernel": facts.name, "lds": facts.shared}
    gfxc.run(compiled.kernel, *arguments, None, None, **options)


class Kernels(unittest.TestCase):
    optimize = False

    def setUp(self):
        gfxc.use_in_triton(optimize=self.optimize)

    def check(self, kernel, block, programs, inputs, n, expected, tolerance):
        for cpu in CPUS:
            with self.subTest(cpu):
                out = np.full(expected.shape, np.nan, np.float32)
                compiled = kernels.compile_kernel(kernel, cpu, block)
                self.assertEqual(compiled.kernel, through_gfxc(compiled, self.optimize))
                launch(compiled, programs, *inputs, out, np.int32(n))
                np.testing.assert_allclose(out, expected, rtol=tolerance, atol=tolerance)

    def test_add(self):
        x, y = random(2, 2000)
        self.check(kernels.add, 1024, [2], [x, y], 2000, x + y, 0)

    def test_tanh(self):
        x = random(496)
        self.check(kernels.tanh, 256, [2], [x], 496, np.tanh(x), 1e-6)

    def test_softmax(self):
        x = random(3, 784)
        self.check(kernels.softmax, 1024, [3], [x], 784, softmax(x), 1e-6)

    def test_matmul(self):
        a, b = random(2, 128, 128, dtype=np.float16)
        self.check(kernels.matmul, 64, [2, 2], [a, b], 128, a.astype(float) @ b, 1e-4)

    def test_attention(self):
        q, k, v = random(3, 128, 64, dtype=np.float16)
        expected = softmax(q.astype(float) @ k.T / 8) @ v
        self.check(kernels.attention, 64, [2], [q, k, v], 128, expected, 1e-3)


class OptimizedKernels(Kernels):
    optimize = True


class Hook(unittest.TestCase):
    def setUp(self):
        gfxc.use_in_triton()

    def test_optimize_leaves_out_llvms_optimiser(self):
        optimised = kernels.compile_kernel(kernels.add, "gfx942", 256)
        gfxc.use_in_triton(optimize=True)
        raw = kernels.compile_kernel(kernels.add, "gfx942", 256)
        self.assertGreater(raw.asm["llir"].count("\n"), optimised.asm["llir"].count("\n"))

    def test_the_assembly_is_that_of_the_code(self):
        compiled = kernels.compile_kernel(kernels.softmax, "gfx1100", 1024)
        x, out = random(2, 784)
        code = gfxc.assemble(compiled.asm["amdgcn"])
        block = compiled.metadata.num_warps * compiled.metadata.warp_size
        sizes = {"grid": block, "block": block, "lds": compiled.metadata.shared}
        gfxc.run(code, x, out, np.int32(784), None, None, **sizes)
        np.testing.assert_allclose(out, softmax(x), rtol=1e-6, atol=1e-6)

    def test_the_cache_tells_the_compilers_apart(self):
        theirs, ours = with_llvm["add"], kernels.compile_kernel(kernels.add, "gfx942", 256)
        self.assertNotEqual(ours.hash, theirs.hash)
        self.assertEqual(ours.asm["llir"], theirs.asm["llir"])
        self.assertEqual(ours.kernel, through_gfxc(ours))
        self.assertNotEqual(ours.kernel, theirs.kernel)

    def test_assembly_that_the_user_changes_is_assembled(self):
        def hook(_backend, stages, *_):
            make = stages["amdgcn"]
            stages["amdgcn"] = lambda *words: make(*words).replace("v_add_f32", "v_mul_f32")

        with triton.knobs.runtime.scope():
            triton.knobs.runtime.add_stages_inspection_hook = hook
            compiled = kernels.compile_kernel(kernels.add, "gfx1100", 128)
        x, y, out = random(3, 128)
        launch(compiled, [1], x, y, out, np.int32(128))
        np.testing.assert_array_equal(out, x * y)
