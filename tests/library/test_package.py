"""The Debian package, unpacked outside the checkout."""

import unittest

from installed import BUILD, ROOT, SCRATCH, run


class Package(unittest.TestCase):
    def test_it_compiles_and_runs_a_kernel(self):
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", SCRATCH / "package")
        [package] = (SCRATCH / "package").glob("gfxc_*.deb")
        self.assertIn("libc6", run("dpkg-deb", "--field", package, "Depends"))
        run("dpkg-deb", "--extract", package, SCRATCH / "root")
        usr = SCRATCH / "root/usr"

        source, code, output = (SCRATCH / name for name in ("k.ll", "k.hsaco", "k.bin"))
        source.write_text(
            "define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 %x) {\n"
            "  %y = mul i8 %x, 6\n  store i8 %y, ptr addrspace(1) %out\n  ret void\n}\n"
        )
        run(usr / "bin/gfxc", "-mcpu=gfx942", "-filetype=hsaco", source, "-o", code)
        run(usr / "bin/gfxc-run", code, "--grid", 1, "--block", 1, f"out:{output}:1", "hex:07")
        self.assertEqual(output.read_bytes(), bytes([42]))
        [driver] = usr.rglob("libgfxc-sim.so")
        preloaded = run(usr / "bin/gfxc-sim", "-mcpu=gfx942", "printenv", "LD_PRELOAD")
        self.assertEqual(preloaded.strip(), str(driver.resolve()))
        self.assertEqual(len(list(usr.rglob("gfxc-sim.1*"))), 1)

        self.assertEqual(len(list(usr.rglob("gfxc-wrap.1*"))), 1)
        opencl = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib", "-o", code]
        source = ROOT / "tests/lit/wrap/Inputs/triple.cl"
        run(usr / "bin/gfxc-wrap", "--log", SCRATCH / "log", "clang-22", source, *opencl)
        self.assertIn('"compiler": "gfxc"', (SCRATCH / "log").read_text())

        generators = {path.name for path in driver.parent.iterdir()}
        self.assertLessEqual({"libtriton_amd_codegen.so", "libamdgpu.so"}, generators)
        [library] = usr.rglob("libgfxc.so")
        self.assertLess(library.stat().st_size, 4_000_000)
        example, program = ROOT / "examples/matmul", SCRATCH / "matmul"
        run("cc", f"-I{usr}/include", f"{example}.c", library, "-lm", "-o", program)
        self.assertIn(
            "gfx1100", run(program, f"{example}.ll", "gfx1100", LD_LIBRARY_PATH=library.parent)
        )
        self.assertEqual(list(usr.rglob("*.py")), [])
