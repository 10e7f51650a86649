"""The types of legal IR, which also describe the operands of machine instructions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    name: str
    element_bits: int
    lanes: int = 1
    fraction_bits: int = 0  # 0 for an integer

    @property
    def bits(self) -> int:
        return self.element_bits * self.lanes

    @property
    def width(self) -> int:
        """The bits that hold a value: one for a truth value, or else whole dwords."""
        return 1 if self.bits == 1 else -(-self.bits // 32) * 32

    @property
    def is_float(self) -> bool:
        return self.fraction_bits > 0

    @property
    def element(self) -> "Type":
        return TYPES[self.name.removeprefix("v2")] if self.lanes > 1 else self

    # The fields of a float element.

    @property
    def sign(self) -> int:
        return 1 << self.element_bits - 1

    @property
    def fraction(self) -> int:
        return (1 << self.fraction_bits) - 1

    @property
    def infinity(self) -> int:
        return self.sign - 1 - self.fraction

    @property
    def quiet(self) -> int:
        return 1 << self.fraction_bits - 1

    @property
    def bias(self) -> int:
        return self.infinity >> self.fraction_bits + 1

    def in_each_lane(self, element: int) -> int:
        return sum(element << lane * self.element_bits for lane in range(self.lanes))


I1, I16, I32, I64 = (Type(f"i{bits}", bits) for bits in (1, 16, 32, 64))
F16, BF16 = Type("f16", 16, 1, 10), Type("bf16", 16, 1, 7)
F32, F64 = Type("f32", 32, 1, 23), Type("f64", 64, 1, 52)
V2I16, V2F16, V2BF16, V2F32 = (
    Type(f"v2{type.name}", type.bits, 2, type.fraction_bits) for type in (I16, F16, BF16, F32)
)

# Tuples go up to 32 dwords. These stand for them all: the longest has room for a part of a part.
TUPLES = (I64, Type("v3i32", 96), Type("v4i32", 128))
WORDS = (I32, I64)
INTEGERS = (I16, I32, I64, V2I16)
SCALAR_FLOATS = (F16, BF16, F32, F64)
FLOATS = (*SCALAR_FLOATS, V2F16, V2BF16, V2F32)
TYPES = {type.name: type for type in (I1, *INTEGERS, *FLOATS, *TUPLES)}
