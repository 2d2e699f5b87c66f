"""Tests of the installed wheel's module. tools/scripts/test-wheel runs them in a project with a slip staged."""

import dataclasses
import json
import tempfile
import unittest
from pathlib import Path

import asbefore
from asbefore import Text

HALF = "def half(n: int) -> int:\n    return {}\n"


def without_empty(value):
    if isinstance(value, dict):
        return {key.rstrip("_"): without_empty(item) for key, item in value.items() if item}
    return [without_empty(item) for item in value] if isinstance(value, list) else value


class Module(unittest.TestCase):
    def test_a_proof_and_its_near_miss(self):
        old = Text(HALF.format("n // 2"))
        report = asbefore.compare(old, Text(HALF.format("(n + n) // 4")), "::half")
        self.assertEqual((report.status, report.results[0].verdict, report.results[0].proof.by), (0, "proved", "smt"))
        report = asbefore.compare(old, Text(HALF.format("(n + n + 2) // 4")), assume=["n > 10", "n < 20"])
        self.assertEqual((report.status, report.results[0].verdict), (1, "counterexample"))
        self.assertRegex(report.results[0].witness.code, r"half\(1[13579]\)")

    def test_the_objects_hold_all_of_the_json(self):
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "a b.json")
            report = asbefore.compare(staged=True, release=True, fail_on="never", save=saved, python=None)
            self.assertEqual(without_empty(dataclasses.asdict(report)), without_empty(json.loads(saved.read_text())))
        self.assertEqual((report.new.revision, report.release.bump, report.status), ("index", "major", 0))

    def test_verify(self):
        source = Text(HALF.format("n // 2") + "def other(n: int) -> int:\n    return 1 // n\n")
        report = asbefore.verify(source, "::half", requires="n >= 0", ensures="result <= n")
        self.assertEqual([(r.name, r.verdict) for r in report.results], [("half", "proved")])
        report = asbefore.verify(source, "::half", "::other", ensures="result <= n")
        self.assertEqual([r.verdict for r in report.results], ["counterexample"] * 2)
        self.assertEqual(asbefore.verify(Path("shop.py"), "::double").results[0].path, "shop.py")

    def test_infer(self):
        (half,) = asbefore.infer(Text(HALF.format("int(n / 2)")), "::half").functions
        found = [(p.name, p.certain, p.likely) for p in half.places]
        self.assertEqual(found, [("n", "", "int"), ("return", "int", "")])

    def test_text_means_what_it_says_in_any_encoding(self):
        body = "def size() -> int:\r\n    return len('é')\r\n"
        for head in "", "\ufeff", "# coding: latin-1\n":
            self.assertEqual(asbefore.verify(Text(head + body), ensures="result == 1").status, 0, head)

    def test_errors_name_the_cause(self):
        for arguments, options, cause in (
            (["v9"], {}, "unknown revision"),
            (["--help"], {}, "unknown revision"),
            ([Path("HEAD"), Path("shop.py")], {}, "./HEAD"),
            ([], {"colour": True}, "unknown flag: --colour"),
        ):
            with self.assertRaisesRegex(asbefore.Error, cause):
                asbefore.compare(*arguments, **options)


unittest.main()
