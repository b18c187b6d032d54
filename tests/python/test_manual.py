"""Runs the sessions in docs/python.md. `…` and `⋮` stand for any text."""
import doctest
import re
import unittest

from support import PROJECT, forbid_warnings, run


class ManualTest(unittest.TestCase):
    def test_the_page_is_true(self):
        forbid_warnings()
        run(f"cp -r {PROJECT}/examples/mixer/. . && gcc -g -O3 main.c mix.c -o mixer")
        page = PROJECT / "docs/python.md"
        sessions = "\n".join(re.findall(r"(?s)```pycon\n(.*?)```", page.read_text()))
        doctest.ELLIPSIS_MARKER = "<ANY>"
        sessions = sessions.replace("…", "<ANY>").replace("⋮", "<ANY>")
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        outcome = runner.run(doctest.DocTestParser().get_doctest(sessions, {}, page.name, None, 0))
        self.assertGreater(outcome.attempted, 0)
        self.assertEqual(outcome.failed, 0)
