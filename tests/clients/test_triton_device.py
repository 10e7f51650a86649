"""Triton's own launches, on CPU tensors, with the emulator as the device."""

import contextlib
import io
import tempfile
import unittest

import gfxc
import numpy as np
import torch
import triton
import triton.language as tl
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.tools.tensor_descriptor import TensorDescriptor


def setUpModule():
    triton.knobs.cache.dir = unittest.enterModuleContext(tempfile.TemporaryDirectory())


@triton.jit
def scale(x, out, factor, count, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + offsets, tl.load(x + offsets, offsets < count) * factor, offsets < count)


@triton.jit
def product(a, b, out):
    square = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)
    tl.store(out + square, tl.dot(a.load([0, 0]), tl.load(b + square)))


@triton.jit
def add_one(out, SIZE: tl.constexpr):
    tl.atomic_add(out + tl.arange(0, 4), 1.0, tl.arange(0, 4) < SIZE)


@triton.jit
def take_turns(turn, order):
    """The last program goes first."""
    own = tl.num_programs(0) - 1 - tl.program_id(0)
    while tl.atomic_cas(turn, own, own) != own:
        pass
    tl.store(order + own, tl.program_id(0))
    tl.atomic_add(turn, 1)


@triton.jit
def say(x):
    tl.device_print("100%, x is", tl.load(x))


@triton.jit
def inspect(a, b, out, step):
    tl.store(out, a.to(tl.int64) - b.to(tl.int64))
    tl.store(out + 1, a.to(tl.int64) % 16)
    tl.store(out + 2, tl.load(a + step).to(tl.int64))


@triton.jit(debug=True)
def insist(x, MESSAGE: tl.constexpr):
    tl.device_assert(tl.load(x) < 3, MESSAGE)


@gluon.jit
def fetch_tile(tensor, out):
    lanes: gl.constexpr = gl.BlockedLayout([1, 1], [2, 16], [4, 1], [1, 0])
    tile = gl.allocate_shared_memory(tensor.dtype, tensor.block_shape, tensor.layout)
    gl.amd.gfx1250.tdm.async_load(tensor, [4, 8], tile)
    gl.amd.gfx1250.tdm.async_wait(0)
    gl.thread_barrier()
    rows = gl.arange(0, 8, gl.SliceLayout(1, lanes))[:, None]
    columns = gl.arange(0, 16, gl.SliceLayout(0, lanes))[None, :]
    gl.store(out + rows * 16 + columns, tile.load(lanes))


class Device(unittest.TestCase):
    def test_each_processor_gets_its_own_code(self):
        x = torch.arange(1000.0)
        for cpu in "gfx942", "gfx1100", "gfx1201":
            gfxc.emulate_in_triton(cpu)
            out = torch.zeros(1000, device=triton.runtime.driver.active.get_active_torch_device())
            compiled = scale[(4,)](x[100:], out, 1.5, 900, 256)
            self.assertEqual(compiled.metadata.arch, cpu)
            self.assertEqual(out.tolist(), [*(x[100:] * 1.5).tolist(), *[0] * 100])

    def test_matrices_and_a_tensor_descriptor(self):
        gfxc.emulate_in_triton("gfx942", strict=True)
        a, b = torch.randint(-4, 5, (2, 32, 32)).half()
        out = torch.zeros(32, 32)
        product[(1,)](TensorDescriptor.from_tensor(a, [32, 32]), b, out)
        self.assertTrue(torch.equal(out, a.float() @ b.float()))

    def test_programs_wait_for_later_ones(self):
        gfxc.emulate_in_triton("gfx1100")
        turn, order = torch.zeros(1, dtype=torch.int32), torch.zeros(12, dtype=torch.int32)
        take_turns[(12,)](turn, order)
        self.assertEqual(order.tolist(), [*reversed(range(12))])

    def test_atomics_on_an_odd_number_of_halves(self):
        for cpu in "gfx942", "gfx1100":
            gfxc.emulate_in_triton(cpu, strict=True)
            out = torch.zeros(3, dtype=torch.float16)
            add_one[(5,)](out, 3)
            self.assertEqual(out.tolist(), [5, 5, 5])

    def test_an_overrun_is_a_fault(self):
        gfxc.emulate_in_triton("gfx1100")
        with self.assertRaisesRegex(gfxc.Fault, "writes 4 bytes at offset 400 of argument 1"):
            scale[(1,)](torch.zeros(101), torch.zeros(100), 2.0, 101, 128)

    def test_views_lie_in_their_storage(self):
        gfxc.emulate_in_triton("gfx942")
        x, out = torch.arange(64.0), torch.zeros(3, dtype=torch.int64)
        inspect[(1,)](x[9:], x, out, -2)
        self.assertEqual(out.tolist(), [36, 4, 7])
        with self.assertRaisesRegex(gfxc.Fault, "at offset -4 of argument 0"):
            inspect[(1,)](x[9:], x, out, -10)

    def test_storages_that_overlap_and_are_not_aligned(self):
        gfxc.emulate_in_triton("gfx942")
        x, out = np.arange(64, dtype=np.float32), torch.zeros(3, dtype=torch.int64)
        a, b = torch.from_numpy(x[6:]), torch.from_numpy(x[1:9])
        inspect[(1,)](a, b, out, -2)
        self.assertEqual(out.tolist(), [20, a.data_ptr() % 16, 4])

    def test_an_assertion_prints_any_message(self):
        gfxc.emulate_in_triton("gfx942")
        for message in *("x" * size for size in range(1, 9)), "n % size is 5%":
            with (
                contextlib.redirect_stdout(io.StringIO()) as output,
                self.assertRaisesRegex(gfxc.Fault, "the kernel trapped"),
            ):
                insist[(1,)](torch.tensor([5]), message, num_warps=1)
            self.assertIn(f"'{message}'", output.getvalue())

    def test_what_a_kernel_needs_to_work_out_its_occupancy(self):
        gfxc.emulate_in_triton("gfx942")
        x = torch.zeros(1024)
        compiled = scale[(1,)](x, x, 2.0, 1024, 1024)
        self.assertRegex(compiled.asm["amdgcn"], rf"\.vgpr_count: +{compiled.n_regs}\n")
        properties = triton.runtime.driver.active.utils.get_device_properties(0)
        waves = properties["max_num_regs"] // properties["warpSize"] // compiled.n_regs
        self.assertGreaterEqual(waves, properties["max_threads_per_sm"] // properties["warpSize"])

    def test_a_tdm_descriptor_from_the_host(self):
        gfxc.emulate_in_triton("gfx1250", strict=True)
        x, out = torch.arange(200.0).reshape(10, 20), torch.ones(8, 16)
        padded = gl.PaddedSharedLayout.with_identity_for([[16, 4]], [8, 16], [1, 0])
        fetch_tile[(1,)](gluon.amd.gfx1250.TensorDescriptor.from_tensor(x, [8, 16], padded), out)
        self.assertTrue(torch.equal(out, torch.nn.functional.pad(x[4:, 8:], (0, 4, 0, 2))))

    def test_printing(self):
        gfxc.emulate_in_triton("gfx942")
        with contextlib.redirect_stdout(io.StringIO()) as output:
            say[(1,)](torch.tensor([77]), num_warps=1)
        self.assertRegex(output.getvalue(), r"pid \(0, 0, 0\) .*100%, x is: 77\n")

    def test_the_autotuner_goes_by_the_model(self):
        gfxc.emulate_in_triton("gfx942")
        configs = [triton.Config({"BLOCK": block}) for block in (1, 1024, 2)]
        tuned = triton.autotune(configs, key=[])(scale)
        x, out = torch.ones(1024), torch.zeros(1024)
        tuned[lambda meta: (1024 // meta["BLOCK"],)](x, out, 2.0, 1024)
        self.assertEqual((tuned.best_config.kwargs, out.sum().item()), ({"BLOCK": 1024}, 2048))

    def test_refusals(self):
        with self.assertRaisesRegex(ValueError, "no GPU 'gfx11-generic'"):
            gfxc.emulate_in_triton("gfx11-generic")
        gfxc.emulate_in_triton("gfx942")
        with self.assertRaisesRegex(TypeError, "a torch tensor on the CPU"):
            scale[(1,)](torch.zeros(4, device="meta"), torch.zeros(4), 2.0, 4, 4)
