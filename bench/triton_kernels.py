"""Triton kernels of the usual kinds, for the benchmarks and tests/clients."""

# Triton reads a kernel's annotations, and takes its parameters to be tensors of its own.
# mypy: allow-untyped-decorators
from typing import Any

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.language.extra.hip import libdevice


@triton.jit
def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


@triton.jit
def tanh(x: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, libdevice.tanh(tl.load(x + at, at < n)), at < n)


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * n + column
    row = tl.load(x + at, column < n, -float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), column < n)


@triton.jit
def matmul(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr, STEP: tl.constexpr
) -> None:
    """Of square matrices, whose size is a multiple of BLOCK."""
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, n, STEP):
        inner = start + tl.arange(0, STEP)
        left = tl.load(a + rows * n + inner[None, :])
        total = tl.dot(left, tl.load(b + inner[:, None] * n + columns), total)
    tl.store(c + rows * n + columns, total)


@triton.jit
def attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    n: tl.tensor,
    BLOCK: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """One head, on n tokens, a multiple of BLOCK."""
    width = tl.arange(0, WIDTH)[None, :]
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    queries = tl.load(q + rows * WIDTH + width)
    peak = tl.full((BLOCK,), -float("inf"), tl.float32)
    weight = tl.zeros((BLOCK,), tl.float32)
    total = tl.zeros((BLOCK, WIDTH), tl.float32)
    for start in range(0, n, 64):
        at = (start + tl.arange(0, 64)[:, None]) * WIDTH + width
        scores = tl.dot(queries, tl.trans(tl.load(k + at))) * 0.125
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        powers = tl.exp(scores - new_peak[:, None])
        fade = tl.exp(peak - new_peak)
        weight = weight * fade + tl.sum(powers, 1)
        total = tl.dot(powers.to(tl.float16), tl.load(v + at), total * fade[:, None])
        peak = new_peak
    tl.store(out + rows * WIDTH + width, total / weight[:, None])


POINTERS = {
    add: ["*fp32"] * 3,
    tanh: ["*fp32"] * 2,
    softmax: ["*fp32"] * 2,
    matmul: ["*fp16", "*fp16", "*fp32"],
    attention: ["*fp16"] * 3 + ["*fp32"],
}


def compile_kernel(kernel: Any, cpu: str, block: int, **options: Any) -> Any:
    """As Triton's launcher specialises it for small, aligned tensors, and n a multiple of 16."""
    pointers = POINTERS[kernel]
    usual = {"BLOCK": block, "STEP": 32, "WIDTH": 64}
    constants = {name: options.pop(name, usual[name]) for name in usual if name in kernel.arg_names}
    types = [*pointers, "i32", *["constexpr"] * len(constants)]
    signature = dict(zip(kernel.arg_names, types, strict=True))
    aligned, small = ["tt.divisibility", 16], ["tt.pointer_range", 32]
    hints = {(index,): [aligned, small] for index in range(len(pointers))}
    source = ASTSource(kernel, signature, constants, hints | {(len(pointers),): [aligned]})
    target = GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
    return triton.compile(source, target, options)
