"""The library inside programs that have their own floating-point modes, locales and threads."""

import unittest

from installed import ROOT, SCRATCH, install, run

PREFIX = install("Unspecified")
INPUTS = ROOT / "tests/library/Inputs"


class Hosts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        library = next(PREFIX.rglob("libgfxc.a"))
        run("cc", f"-I{PREFIX}/include", INPUTS / "host.c", library, "-lm", "-o", SCRATCH / "host")

    def check(self, habit, *flags, **variables):
        words = [habit, INPUTS / "numbers.ll", "-mcpu=gfx1100", "--optimize", *flags]
        self.assertEqual(run(SCRATCH / "host", *words, **variables), "the same\n")

    def test_floating_point_modes(self):
        self.check("modes", "-j2")

    def test_a_locale_with_decimal_commas_and_a_dotless_i(self):
        run("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", SCRATCH / "tr")
        self.check("locale", LOCPATH=SCRATCH, LC_ALL="tr")

    def test_many_threads(self):
        self.check("threads", "-j2")

    def test_ten_thousand_compiles_take_no_more_memory(self):
        self.check("many", "-filetype=hsaco")
