"""Usage: same_object.py A B. Fails unless two relocatable ELF files mean the same.

It compares the header, each section, each symbol that is not local, and each relocation. A local
symbol counts as its place. Line tables may be encoded differently, and call frames are left out.
"""

import struct
import sys
from pathlib import Path

PASSED_OVER = (".debug_line", ".debug_line_str", ".debug_frame", ".eh_frame", ".llvm_addrsig")
SYMTAB, STRTAB, RELA, NOBITS, GROUP = 2, 3, 4, 8, 17


def describe(path):
    data = Path(path).read_bytes()
    (start,) = struct.unpack_from("<Q", data, 40)
    count, names = struct.unpack_from("<HH", data, 60)
    headers = [struct.unpack_from("<IIQQQQIIQQ", data, start + 64 * i) for i in range(count)]

    def contents(header):
        return data[header[4] : header[4] + header[5]]

    def string(table, offset):
        at = headers[table][4] + offset
        return data[at : data.index(0, at)].decode("latin-1")

    def section(index):
        return string(names, headers[index][0]) if 0 < index < count else index

    facts = {"header": (data[:20], data[48:52])}
    (table,) = (header for header in headers if header[1] == SYMTAB)
    targets = []
    for name, info, other, index, value, size in struct.iter_unpack("<IBBHQQ", contents(table)):
        name = string(table[6], name)
        targets.append((name, 0) if info >> 4 else (section(index), value))
        if info >> 4 or (info & 15 in (1, 2) and not name.startswith(".L")):
            facts[f"symbol {name}"] = (info, other, section(index), value, size)
    for index, header in enumerate(headers):
        _, kind, flags, _, _, size, _, info, alignment, entry_size = header
        if kind == RELA and section(info) not in PASSED_OVER:
            for offset, kind, symbol, addend in struct.iter_unpack("<QIIq", contents(header)):
                base, value = targets[symbol]
                facts[f"relocation {section(info)}+{offset}"] = (kind, base, value + addend)
        elif kind == GROUP:
            members = [word for (word,) in struct.iter_unpack("<I", contents(header))][1:]
            facts[f"group {sorted(map(section, members))}"] = True
        elif index and kind not in (SYMTAB, STRTAB, RELA) and section(index) not in PASSED_OVER:
            facts[f"section {section(index)}"] = (kind, flags, size, alignment, entry_size)
            for at in range(0, size if kind != NOBITS else 0, 64):
                facts[f"bytes {section(index)}+{at}"] = contents(header)[at : at + 64].hex(" ", -4)
    return facts


first, second = map(describe, sys.argv[1:])
differing = [key for key in first | second if first.get(key) != second.get(key)]
for key in differing[:4]:
    print(f"{key}:\n  {first.get(key)}\n  {second.get(key)}")
sys.exit(bool(differing))
