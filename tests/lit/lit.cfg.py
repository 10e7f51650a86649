# `lit -sv tests/lit` tests build/. `--param bin=FOLDER` names another build, and
# `--param llvm=FOLDER` another place for LLVM's tools. The tests' own programs exist only in a
# build with tests, which `--param helpers=FOLDER` names if it is another.
import os
import shlex
import sys
from pathlib import Path

import lit.formats

source = Path(__file__).resolve().parent
binaries = Path(lit_config.params.get("bin", source.parent.parent / "build")).resolve()
helpers = Path(lit_config.params.get("helpers", binaries)).resolve()
llvm = lit_config.params.get("llvm", "/usr/lib/llvm-22/bin")

config.name = "gfxc"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = {".ll", ".mir", ".test"}
config.excludes = {"Inputs"}
config.test_source_root = str(source)
config.test_exec_root = str(binaries / "lit")
config.environment["PATH"] = os.pathsep.join(
    [str(binaries), str(helpers), llvm, os.environ["PATH"]]
)
# A sanitizer's finding must not pass for the exit status of a refusal.
config.environment["ASAN_OPTIONS"] = config.environment["UBSAN_OPTIONS"] = "abort_on_error=1"
config.substitutions += [
    ("%python", shlex.quote(sys.executable)),
    ("%run-everywhere", shlex.quote(str(source / "Inputs" / "run-everywhere"))),
    ("%like-llvm-mc", shlex.quote(str(source / "assembler" / "Inputs" / "like-llvm-mc"))),
    ("%helpers", shlex.quote(str(helpers))),
    ("%examples", shlex.quote(str(source.parent.parent / "examples"))),
]
if "GFXC_SANITIZE:BOOL=ON" in (binaries / "CMakeCache.txt").read_text():
    config.available_features.add("sanitizers")
