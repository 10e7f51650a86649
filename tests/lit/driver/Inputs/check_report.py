"""Prints a JSON report's limits, and checks its instruction mix against the assembly."""

import collections
import json
import re
import sys
from pathlib import Path

KINDS = {
    "wait": "s_wait|s_nop|v_nop|s_delay_alu|s_clause",
    "branch": "s_c?branch|s_endpgm|s_setpc|s_swappc",
    "smem": "s_(buffer_)?load",
    "salu": "s_",
    "matrix": "v_mfma|v_wmma",
    "valu": "v_",
    "lds": "ds_",
    "vmem": "",
}

kernels = json.loads(Path(sys.argv[1]).read_text("utf-8"))["kernels"]
names = re.findall(r"^\t([a-z]\w+)", Path(sys.argv[2]).read_text("latin-1"), re.M)
found = collections.Counter(next(k for k in KINDS if re.match(KINDS[k], name)) for name in names)
for kind in KINDS:
    assert sum(kernel[f"{kind}_count"] for kernel in kernels) == found[kind], kind
for kernel in kernels:
    print(ascii(kernel["name"]), kernel["occupancy"], kernel["occupancy_limits"])
