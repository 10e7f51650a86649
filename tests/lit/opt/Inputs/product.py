"""Prints a kernel for a 4 by 4 product of matrices, or writes an input and its result."""

import struct
import sys
from pathlib import Path

DEPTH = 40

if len(sys.argv) == 3:
    data = [index * 7 % 11 - 5 for index in range(8 * DEPTH)]
    sums = [
        sum(data[8 * k + row] * data[8 * k + 4 + column] for k in range(DEPTH))
        for row in range(4)
        for column in range(4)
    ]
    Path(sys.argv[1]).write_bytes(struct.pack(f"<{len(data)}f", *data))
    Path(sys.argv[2]).write_bytes(struct.pack("<16f", *sums))
    sys.exit()

print("define amdgpu_kernel void @product(ptr noalias %out, ptr noalias %in) {")
print("%lane = call i32 @llvm.amdgcn.workitem.id.x()")
print(f"%mine = getelementptr [{8 * DEPTH} x float], ptr %in, i32 %lane")
for i in range(2 * DEPTH):
    print(f"%at{i} = getelementptr <4 x float>, ptr %mine, i32 {i}")
    print(f"%v{i} = load <4 x float>, ptr %at{i}")
    for lane in range(4):
        print(f"%x{4 * i + lane} = extractelement <4 x float> %v{i}, i32 {lane}")
vector = "poison"
for result in range(16):
    total = "0.0"
    for k in range(DEPTH):
        factors = f"%x{8 * k + result // 4}, %x{8 * k + 4 + result % 4}"
        print(f"%p{result}.{k} = fmul contract float {factors}")
        print(f"%s{result}.{k} = fadd contract float {total}, %p{result}.{k}")
        total = f"%s{result}.{k}"
    print(f"%r{result} = insertelement <16 x float> {vector}, float {total}, i32 {result}")
    vector = f"%r{result}"
print(f"store <16 x float> {vector}, ptr %out\nret void\n}}")
