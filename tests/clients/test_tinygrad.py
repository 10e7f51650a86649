"""tinygrad's programs, through gfxc, run on tinygrad's own mock GPU, beside numpy."""

import os
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing

PROGRAM = """
import numpy as np
from tinygrad import Tensor
import gfxc

gfxc.use_in_tinygrad()
a, b = np.random.default_rng(1).standard_normal((2, 32, 32)).astype(np.float32)
found = (Tensor(a) @ Tensor(b)).relu().softmax().numpy()
powers = np.exp(np.maximum(a @ b, 0))
np.testing.assert_allclose(found, powers / powers.sum(-1, keepdims=True), rtol=1e-3)
"""


@unittest.skipUnless("TINYGRAD" in os.environ, "TINYGRAD names no checkout of tinygrad")
class Tinygrad(unittest.TestCase):
    def check(self, cpu, renderer, workers):
        with tempfile.TemporaryDirectory() as folder:
            variables = {
                "PYTHONPATH": os.pathsep.join([os.environ["TINYGRAD"], *sys.path]),
                "PYTHONDONTWRITEBYTECODE": "1",
                "DEV": f"MOCKKFD+AMD:{renderer}:{cpu}",
                "PARALLEL": str(workers),
                "CACHEDB": f"{folder}/cache.db",
                "CC": "clang-22",
            }
            subprocess.run([sys.executable, "-c", PROGRAM], env=os.environ | variables, check=True)
            with closing(sqlite3.connect(variables["CACHEDB"])) as cache:
                rows = cache.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
                (table,) = [name for (name,) in rows if cpu in name]
                self.assertRegex(table, f"^compile_gfxc_.*_{cpu}")
                (count,) = cache.execute(f"SELECT count(*) FROM '{table}'").fetchone()
                self.assertGreater(count, 1)

    def test_it_is_the_default(self):
        self.check("gfx1100", "", 0)

    def test_worker_processes_use_it_too(self):
        self.check("gfx1201", "LLVM", 2)
