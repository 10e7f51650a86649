"""Decides whether a logged rewrite is right."""

from functools import cache

import z3
from division_samples import failing_sample
from expansion_claims import PRODUCTS, Expansion
from integers import solve_with_integers
from merge_claims import Merge
from products import MatchingWorld
from rewrite_claims import Address, Bytes, Claim, Division, Dots, Narrowing
from rewrite_log import Entry
from shuffle_claims import Shuffle
from solving import SHORT_EFFORT, solve, values_in
from terms import Recipe, evaluate, expansions
from world import World

READERS = {
    "address": Address,
    "bytes": Bytes.read,
    "division": Division,
    "dots": Dots,
    "expansion": Expansion.read,
    "narrowing": Narrowing.read,
    "shuffle": Shuffle,
}
VERDICTS = ("proved", "tested", "unchecked", "undecided", "wrong")
KINDS = sorted([*READERS, "merge"])
TESTED = "tested"  # for a division that Z3 can't decide, and that passes its samples
INTEGER_EFFORT = 2_000_000


def solve_bits(formula, effort: int):
    formula = z3.simplify(formula)
    if z3.is_false(formula):
        return z3.unsat, None
    answer, model = solve(formula, effort)
    return answer, model and values_in(model, formula)


@cache
def decide(claim: Claim, steps: tuple):
    """Z3's answer to whether it can fail, or TESTED, and the values with which it does."""

    def failure(world: World):
        return claim.failure(world, evaluate(steps, world))

    if claim.length:
        world = MatchingWorld(claim.length)
        formula = failure(world)
        if world.multiplies and solve_bits(formula, SHORT_EFFORT)[0] == z3.unsat:
            return z3.unsat, None
    if isinstance(claim, Expansion) and claim.name not in PRODUCTS:  # products are not its own
        world = World(0, opaque_products=True)
        formula = failure(world)
        if world.multiplies and solve_bits(formula, claim.effort)[0] == z3.unsat:
            return z3.unsat, None
    world = World(0, False)
    formula = failure(world)
    if claim.is_linear and world.multiplies:
        answer, values = solve_with_integers(formula, INTEGER_EFFORT)
        if answer != z3.unknown:
            return answer, values
    if isinstance(claim, Division) and world.multiplies:
        width = evaluate(steps, World(0, False))[claim.dividend].bits.size()
        values = failing_sample(formula, claim.divisor, width)
        return TESTED if values is None else z3.sat, values
    return solve_bits(formula, claim.effort)


def verdict_of(entry: Entry) -> tuple[str, str]:
    """One of VERDICTS, and for a failure what to say."""
    if entry.kind == "merge":
        claim = Merge.read(entry.insts, entry.arguments)
    elif entry.kind in READERS:
        claim = READERS[entry.kind](*entry.arguments)
    else:
        return "wrong", "no claim allows that"
    if claim is None:
        return "unchecked", ""
    for expanded in expansions(entry.insts, *claim.sides(entry.insts)):
        recipe = Recipe(entry.insts, expanded, claim.reads_flags)
        renumbered = claim.renumbered(recipe)
        answer, values = decide(renumbered, tuple(recipe.steps))
        if answer is TESTED:
            return TESTED, ""
        if answer != z3.sat:
            return ("proved", "") if answer == z3.unsat else ("undecided", str(claim))
    return "wrong", f"{claim}, with " + ", ".join(
        f"{x} = {y:#x}" for x, y in sorted(values.items())
    )
