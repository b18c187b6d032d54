"""What a notebook shows."""
import os
import unittest
from html.parser import HTMLParser
from pathlib import Path

from IPython.lib.pretty import pretty
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

import strata

MARKUP = "</span></pre><script>alert(1)</script>&amp;"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.styles, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.styles.add(dict(attributes)["style"])

    def handle_data(self, data):
        self.text += data


class NotebookTest(unittest.TestCase):
    def assert_shows(self, html, text):
        page = Page(html)
        self.assertEqual(page.tags, {"pre", "span"})
        self.assertTrue(any(style.startswith("color:") for style in page.styles))
        self.assertEqual(page.text, text.rstrip("\n"))
        self.assertIn(MARKUP, page.text)

    def test_a_kernel_gives_colour_and_text_in_which_users_text_stays_text(self):
        Path("tag.c").write_text(f'const char *tag(void) {{ return "{MARKUP}"; }} // \x1b[31m\n')
        # With no folders of kernels, it starts this interpreter and not the system's.
        manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
                                transport="ipc", ip=os.path.abspath("kernel"))
        manager.start_kernel()
        self.addCleanup(manager.shutdown_kernel, now=True)
        client = manager.blocking_client()
        client.start_channels()
        self.addCleanup(client.stop_channels)
        client.wait_for_ready(timeout=120)
        messages = []
        client.execute_interactive("import strata; strata.open('tag.c').show('tag')",
                                   output_hook=messages.append, timeout=120)
        shown, = [each["content"]["data"] for each in messages if "data" in each["content"]]
        self.assertEqual(shown["text/plain"], str(strata.open("tag.c").show("tag")).rstrip("\n"))
        self.assert_shows(shown["text/html"], shown["text/plain"])
        self.assertIn(r"\x1b[31m", shown["text/plain"])

    def test_a_diff_is_in_colour_too(self):
        diff = strata.ir.diff('@a = constant [1 x i8] c"x"\n',
                              f'@a = constant [1 x i8] c"{MARKUP}"\n')
        self.assert_shows(diff._repr_html_(), str(diff))

    def test_a_long_report_is_cut_short_and_says_so(self):
        with self.assertWarns(strata.StrataWarning):
            trace = strata.trace("\a line\n" * 2500)
        self.assertEqual(Page(trace._repr_html_()).text,
                         "\\x07 line\n" * 2000 + "… and 500 more lines, which print() shows")
        self.assertEqual(pretty(trace),
                         "\a line\n" * 2000 + "… and 500 more lines, which print() shows")
        self.assertEqual(Page(trace.html()).text.count("line"), 2500)
