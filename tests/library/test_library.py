"""The installed libraries: what they export, and that programs build against them."""

import re
import unittest

from installed import ROOT, SCRATCH, install, run

PREFIX = install("Unspecified")
LIBRARIES = next(PREFIX.rglob("libgfxc.a")).parent
INPUTS = ROOT / "tests/library/Inputs"


def symbols(*words):
    return set(run("nm", "--format=just-symbols", *words).split())


def pkg_config(*words):
    return run("pkg-config", *words, "gfxc", PKG_CONFIG_PATH=LIBRARIES / "pkgconfig").split()


class Exports(unittest.TestCase):
    def test_only_what_the_headers_declare(self):
        headers = "".join(path.read_text() for path in (PREFIX / "include/gfxc").iterdir())
        declared = set(re.findall(r"\b(gfxc_\w+)\(", re.sub("//.*", "", headers)))
        self.assertIn("gfxc_compile", declared)
        self.assertEqual(symbols("-D", "--defined-only", LIBRARIES / "libgfxc.so"), declared)
        self.assertEqual(symbols("-g", "--defined-only", LIBRARIES / "libgfxc.a"), declared)
        listed = re.findall(r"^FUNCTION\(.*?, (\w+)", (INPUTS / "released.c").read_text(), re.M)
        self.assertEqual(set(listed), declared)

    def test_the_released_api_is_unchanged(self):
        flags = ["-std=c11", "-Wall", "-Wpedantic", "-Werror", "-shared", "-fPIC", "-Wl,-z,defs"]
        output = SCRATCH / "released.so"
        run("cc", *flags, INPUTS / "released.c", *pkg_config("--cflags", "--libs"), "-o", output)
        self.assertIn("[libgfxc.so.0]", run("readelf", "-d", output))

    def test_it_needs_only_the_c_library_and_never_exits_prints_or_opens(self):
        needed = re.findall(r"NEEDED.*\[(lib\w+)", run("readelf", "-d", LIBRARIES / "libgfxc.so"))
        self.assertLessEqual(set(needed), {"libc", "libm"})
        used = {name.split("@")[0] for name in symbols("-Du", LIBRARIES / "libgfxc.so")}
        self.assertIn("malloc", used)
        banned = "exit _exit abort __assert_fail printf fprintf puts fputs write open fopen getenv"
        self.assertEqual(used & set(banned.split()), set())

    def test_the_versions_agree(self):
        self.assertEqual(
            run(PREFIX / "bin/gfxc", "--version").split()[1:], pkg_config("--modversion")
        )


class Programs(unittest.TestCase):
    def check(self, program, is_shared):
        """The example fails unless its product is right."""
        output = run(program, ROOT / "examples/matmul.ll", "gfx1100", LD_LIBRARY_PATH=LIBRARIES)
        self.assertIn("gfx1100", output)
        self.assertEqual("libgfxc.so.0" in run("readelf", "-d", program), is_shared)

    def test_pkg_config(self):
        for kind, flags in (("shared", []), ("static", ["-static"])):
            found = pkg_config("--cflags", "--libs", *(f"-{flag}" for flag in flags))
            run("cc", *flags, ROOT / "examples/matmul.c", *found, "-lm", "-o", SCRATCH / kind)
            self.check(SCRATCH / kind, kind == "shared")

    def test_cmake(self):
        run("cmake", "-S", INPUTS, "-B", SCRATCH / "user", f"-DCMAKE_PREFIX_PATH={PREFIX}")
        run("cmake", "--build", SCRATCH / "user")
        self.check(SCRATCH / "user/shared", True)
        self.check(SCRATCH / "user/static", False)
