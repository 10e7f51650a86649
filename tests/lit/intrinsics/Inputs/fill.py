"""Writes 16 KB to the file `input`, in bytes that make moderate numbers in any float format."""

import random
from pathlib import Path

moderate = [sign | size for sign in (0, 0x80) for size in range(0x38, 0x43)]
Path("input").write_bytes(bytes(random.Random(1).choices(moderate, k=16384)))
