"""The claim that DPP or a swizzle moves what a ds_bpermute would, as AMD's manuals define them."""

from dataclasses import dataclass

import z3
from guards import constant
from rewrite_claims import Claim
from world import number, resize

LANE = z3.BitVecSort(32)
IS_ON, DATA = z3.Function("is_on", LANE, z3.BoolSort()), z3.Function("data", LANE, LANE)


def dpp_source(pattern: int, lane):
    """The lane that is read, and whether there is one."""
    row, place, count = lane & ~15, lane & 15, pattern & 15
    if pattern < constant("DPP_ROW_SHL"):
        return lane & ~3 | z3.LShR(number(pattern, 32), 2 * (lane & 3)) & 3, True
    mirrors = {constant("DPP_ROW_MIRROR"): 15, constant("DPP_ROW_HALF_MIRROR"): 7}
    if pattern in mirrors:
        return lane ^ mirrors[pattern], True
    return {
        constant("DPP_ROW_SHL"): (lane + count, z3.ULT(place + count, 16)),
        constant("DPP_ROW_SHR"): (lane - count, z3.UGE(place, count)),
        constant("DPP_ROW_ROR"): (row | place - count & 15, True),
        constant("DPP_ROW_SHARE"): (row | count, True),
        constant("DPP_ROW_XMASK"): (lane ^ count, True),
    }[pattern - count]


def read(lane):
    return z3.If(IS_ON(lane), DATA(lane), 0)


def moved(step: tuple, lane):
    """What one lane gets. A step is an operation, its control, and the step of its old value."""
    if step is None:
        return z3.BitVec("old", 32)
    op, control, old = step
    if op == "mov_dpp8":
        return read(lane & ~7 | z3.LShR(number(control, 32), 3 * (lane & 7)) & 7)
    if op == "swizzle" and control < 1 << 15:
        return read((lane & (control & 31 | 32) | control >> 5 & 31) ^ control >> 10)
    source, exists = dpp_source(control & constant("DPP_PATTERN_MASK"), lane)
    rows, banks = (number(control >> constant(f"DPP_{x}_MASK_SHIFT"), 32) for x in ("ROW", "BANK"))
    is_written = z3.LShR(rows, z3.LShR(lane, 4)) & z3.LShR(banks, z3.LShR(lane, 2) & 3) & 1 == 1
    missing = 0 if control & constant("DPP_BOUND_CTRL") else moved(old, lane)
    value = z3.If(z3.And(exists, IS_ON(source)), DATA(source), missing)
    return z3.If(is_written, value, moved(old, lane))


@dataclass(frozen=True)
class Shuffle(Claim):
    after: int | tuple | None
    address: int
    data: int
    lanes: int
    swizzle: int

    def sides(self, insts):
        return [], [self.address]  # so that all of it is expanded

    def step_of(self, insts, value: int):
        """None for what is no move of the data."""
        inst = insts[value]
        if inst.op == str(self.swizzle) and inst.operands[0] == self.data:
            return "swizzle", insts[inst.operands[1]].bits, None
        if inst.op in ("update_dpp", "mov_dpp8") and inst.operands[1] == self.data:
            return inst.op, inst.aux, self.step_of(insts, inst.operands[0])
        return None

    def renumbered(self, recipe):
        step = self.step_of(recipe.insts, self.after)
        return Shuffle(step, recipe.add(self.address), 0, self.lanes, 0)

    def failure(self, world, values):
        lane = resize(world.lane_number, 32)
        source = z3.LShR(values[self.address].bits, 2) & self.lanes - 1
        return z3.And(lane < self.lanes, IS_ON(lane), moved(self.after, lane) != read(source))
