"""Each report is what its command prints, and its attributes are all of the command's JSON."""
import json
import os
import pickle
import re
import time
import unittest
import warnings
from pathlib import Path

import strata
from support import attempt, forbid_warnings, line_of, mixer, run, symbol_address


def write_recording(path, counts):
    """The text of `perf script`, with so many samples at the start of each function of `mixer`."""
    program = os.path.abspath("mixer")
    lines = [f"1/1 PERF_RECORD_MMAP 1/1: [0x70000(0x9000) @ 0]: x {program}"]
    for function, count in counts.items():
        lines += [f"1/1 1000 cpu-clock: {0x70000 + symbol_address(program, function):x} "
                  f"({program})"] * count
    Path(path).write_text("\n".join(lines) + "\n")


class ReportsTest(unittest.TestCase):
    def setUp(self):
        forbid_warnings()
        mixer()
        self.source, self.program = strata.open("mix.c"), strata.open(Path("mixer"))
        self.here = os.getcwd()

    def assert_holds(self, value, member, path):
        if isinstance(member, dict):
            for key, inner in member.items():
                name = "pass_name" if key == "pass" else key
                self.assert_holds(getattr(value, name), inner, f"{path}.{key}")
        elif isinstance(member, list):
            self.assertEqual(len(value), len(member), path)
            for item, inner in zip(value, member):
                self.assert_holds(item, inner, path)
        elif isinstance(value, bytes):
            self.assertEqual(value, bytes.fromhex(member), path)
        else:
            self.assertEqual(hex(value) if path.endswith(".address") else value, member, path)

    def assert_is_command(self, report, command):
        self.assertEqual(str(report), attempt(f"strata {command}"))
        self.assertEqual(report.text(color=True), attempt(f"strata {command} --color always"))
        members = json.loads(attempt(f"strata {command} --json"))
        self.assert_holds(pickle.loads(pickle.dumps(report)), members, command)
        self.assertRegex(repr(report), rf"^<{type(report).__name__}: .+>$")

    def test_functions(self):
        functions = self.program.functions(sort="address")
        self.assert_is_command(functions, "list mixer --all --sort address")
        addresses = {function.name: function.address for function in functions}
        self.assertEqual(addresses["mix"], symbol_address("mixer", "mix"))
        self.assertEqual(set(functions), set(self.program.functions()))
        self.assertEqual([each in functions for each in ("mix", "mi", functions[0])],
                         [True, False, True])
        square, = self.source.functions("SQUARE")
        self.assertEqual((square.absence_kind, square.hosts[0].linkage_name), ("inlined", "energy"))
        self.assertEqual(len(self.source.functions("absent")), 0)

    def test_show(self):
        listing = self.source.show("mix", cpu="avx2", opt=3, flags="-DGAIN=2.5F -fno-plt")
        self.assert_is_command(
            listing, "show mix.c mix --cpu avx2 --opt 3 --flag=-DGAIN=2.5F --flag=-fno-plt")
        self.assertEqual(listing.loops[0].summary.vector_bits, 256)
        self.assertEqual(listing.positions[listing.loops[0].statement].line,
                         line_of("mix.c", "out[i] +="))
        self.assert_is_command(self.program.show("energy", view="machine", syntax="att"),
                               "show mixer energy --view machine --syntax att")
        self.assert_is_command(self.source.show("energy", view="remarks", remark_kinds="missed"),
                               "show mix.c energy --view remarks --remark-kind missed")
        self.assertEqual(self.program.graph("mix"), run("strata show mixer mix --graph"))
        by_address = self.program.show(symbol_address("mixer", "offset"))
        self.assertEqual(by_address.sections[0].name, "offset")

    def test_a_listed_function_is_shown_and_not_its_namesake(self):
        for number in (1, 2):
            Path(f"{number}.c").write_text(
                f"__attribute__((used)) static int twin(void) {{ return {number}111; }}\n")
        run("gcc -g -O2 -shared 1.c 2.c -o twins.so")
        twins = strata.open("twins.so")
        self.assertRaises(strata.AmbiguousError, twins.show, "twin")
        self.assertEqual({Path(twin.file).name: re.search(r"return (\d+)", str(twins.show(twin)))[1]
                          for twin in twins.functions("twin")}, {"1.c": "1111", "2.c": "2111"})

    def test_a_listed_function_is_explained_and_compared_without_its_namesake(self):
        for step in (3, 5):
            for name, body in (("one", "*p++ = n;"), ("two", f"*p++ = n * {step};")):
                Path(f"{name}.c").write_text(
                    f"__attribute__((used)) static void twin(int *p, int n) {{\n"
                    f"    while (n--) {body}\n}}\n")
            run(f"gcc -g -O1 -shared one.c two.c -o step{step}.so")
        old = strata.open("step3.so")
        twins = {Path(twin.file).name: twin for twin in old.functions("twin")}
        for name, twin in twins.items():
            self.assertEqual([Path(loop.file).name for loop in old.why(twin).loops], [name])
        self.assertTrue(old.diff("step5.so", twins["one.c"]).same)
        self.assertFalse(old.diff("step5.so", twins["two.c"]).same)

    def test_why(self):
        why = self.source.why("offset", experiments=False)
        self.assert_is_command(why, f"why {self.here}/mix.c offset --no-experiments")
        self.assertIn("float-order", [cause.kind for cause in why.loops[0].causes])
        why = self.source.why("mix")
        self.assert_is_command(why, f"why {self.here}/mix.c mix")
        self.assertTrue(why.loops[0].experiments[0].vectorized)

    def test_diff(self):
        changes = self.program.diff("louder")
        self.assert_is_command(changes, "diff mixer louder")
        self.assertEqual({change.name for change in changes.functions}, {"gain", "mix"})
        self.assertEqual(changes.markdown(), attempt("strata diff mixer louder --markdown"))
        self.assert_is_command(self.program.diff(strata.open("louder"), "mix", width=130),
                               "diff mixer louder mix --width 130")
        self.assertTrue(changes)
        self.assertFalse(self.program.diff("louder", "energy"))
        loop = self.source.diff("mix", opt=3, cpu="sse2", vs={"cpu": "avx2"}).functions[0].loops[0]
        self.assertEqual((loop.before.vector_bits, loop.after.vector_bits), (128, 256))
        listed, = self.source.functions("energy")
        self.assertFalse(self.source.diff(listed, vs={}, view="remarks", opt=3,
                                          remark_kinds=iter(["missed"])))

    def test_an_edit_is_noticed_and_compared_with_a_commit(self):
        run("mkdir past && cd past && echo 'int f(void) { return 1111; }' >f.c && git init -q && "
            "git add f.c && git -c user.name=test -c user.email=test@localhost commit -qm f")
        source = strata.open("past/f.c")
        old = source.show("f")
        time.sleep(0.02)
        Path("past/f.c").write_text("int f(void) { return 22222; }\n")
        os.chdir("past")
        self.addCleanup(os.chdir, self.here)
        self.assertRegex(str(source.show("f")), "eax, 22222")
        self.assertNotIn("22222", str(old))
        self.assertRegex(str(source.diff("f", rev="HEAD")), r"(?s)\n-.*1111.*\n\+.*22222")

    def test_check(self):
        verdicts = self.program.check("mix.rules")
        self.assert_is_command(verdicts, "check mixer mix.rules")
        self.assertEqual([each.name for each in verdicts.verdicts if not each.passed], ["offset"])
        self.assertFalse(verdicts)
        self.assertTrue(self.source.check("mix: vector-width >= 256", cpu="avx2", opt=3))
        with self.assertWarnsRegex(strata.StrataWarning, "has no rules"):
            self.program.check("# none")

    def test_size_and_layout(self):
        self.assertEqual(sum(row.bytes for row in self.program.size().rows),
                         os.path.getsize("mixer"))
        self.assert_is_command(self.program.size(by="inlined"),
                               f"size {self.here}/mixer --by inlined")
        run("strip mixer -o stripped")
        growth = self.program.size("stripped")
        self.assert_is_command(growth, f"size {self.here}/mixer {self.here}/stripped")
        self.assertEqual(growth.total, os.path.getsize("stripped") - os.path.getsize("mixer"))
        Path("pair.c").write_text("struct pair { char a; long b; int c : 3; } pair;\n")
        layout = strata.open("pair.c").layout("pair")
        self.assert_is_command(layout, "layout pair.c pair")
        self.assertEqual([(member.kind, member.size) for member in layout.members[:3]],
                         [("field", 1), ("hole", 7), ("field", 8)])

    def test_hot(self):
        write_recording("first.txt", {"energy": 300, "mix": 100})
        write_recording("second.txt", {"energy": 30, "mix": 100})
        profile = strata.hot("first.txt")
        self.assert_is_command(profile, "hot first.txt")
        self.assertEqual([(function.name, function.share) for function in profile.functions],
                         [("energy", 75), ("mix", 25)])
        self.assertEqual(profile.folded(), run("strata hot first.txt --folded"))
        self.assert_is_command(self.program.show("mix", profile="first.txt", hot=True),
                               "show mixer mix --profile first.txt --hot")
        self.assertEqual(self.program.show(profile.functions[1]).sections[0].name, "mix")
        change = strata.hot("first.txt", Path("second.txt"))
        self.assert_is_command(change, "hot first.txt second.txt")
        self.assertEqual([(each.name, each.change) for each in change.functions],
                         [("energy", -270000), ("mix", 0)])

    def test_hot_reads_what_perf_recorded(self):
        run("perf record -q -e cpu-clock -o perf.data ./mixer")
        profile = strata.hot(project="mix.c", opt=3)
        self.assert_holds(profile, json.loads(profile.json()), "hot")
        self.assertEqual(profile.loops[0].line, line_of("mix.c", "sum += square"))

    def test_trace(self):
        attempt("./mixer 100000000 2>crash.log")
        with warnings.catch_warnings(action="ignore"):  # that libc's source is not here
            self.assertEqual(str(strata.trace("crash.log", context=1)),
                             attempt("strata trace crash.log --context 1"))
        trace = strata.trace("crash.log")
        self.assert_holds(trace.lines, list(map(json.loads, run(
            "strata trace crash.log --json").splitlines())), "trace")
        self.assertIn(("energy", line_of("mix.c", "sum += square")),
                      [(frame.function, frame.line) for entry in trace.entries
                       for frame in entry.frames])
        text = Path("crash.log").read_text()
        self.assertEqual(strata.trace(text).entries, trace.entries)
        self.assertEqual(strata.trace(text.encode()).entries, trace.entries)
        with self.assertWarnsRegex(strata.StrataWarning, "no stack frame"):
            strata.trace("all is well")

    def test_an_error_names_its_cause(self):
        Path("broken.c").write_text("int f(void) { return nothing; }\n")
        source, program = self.source, self.program
        for kind, words, fail in [
            (FileNotFoundError, "absent: No such file", lambda: strata.open("absent")),
            (strata.MissingFileError, "absent.log", lambda: strata.trace("absent.log")),
            (strata.NotFoundError, "(?s)enregy.*energy", lambda: program.show("enregy")),
            (strata.ToolError, "nothing. undeclared", lambda: strata.open("broken.c").show("f")),
            (strata.UnsupportedError, "CPU", lambda: program.show("mix", cpu="avx2")),
            (strata.BadInputError, "rules:1: ", lambda: program.check("mix: quick")),
            (strata.BadInputError, "UTF-16", lambda: program.check("a: inlined".encode("utf-16"))),
            (strata.LimitError, "rules", lambda: program.check("#" * 2**20 + "\n")),
            (ValueError, "view takes asm, ", lambda: source.show("mix", view="assembly")),
            (ValueError, "opt takes", lambda: source.show("mix", opt=9)),
            (ValueError, "top takes", lambda: program.size(top=-1)),
            (ValueError, "nothing to compare", program.diff),
            (TypeError, "top takes an integer", lambda: program.size(top="all")),
            (TypeError, "cpu takes a string", lambda: source.show("mix", cpu=2)),
            (TypeError, "target takes", lambda: source.why(None)),
            (TypeError, "'cpus'", lambda: source.show("mix", cpus="avx2")),
            (TypeError, "'cpus'", lambda: source.diff("mix", vs={"cpus": "avx2"})),
            (TypeError, "NoneType", lambda: strata.hot(None)),
        ]:
            with self.subTest(words), self.assertRaisesRegex(kind, words) as caught:
                fail()
            copy = pickle.loads(pickle.dumps(caught.exception))
            self.assertEqual((str(copy), vars(copy)),
                             (str(caught.exception), vars(caught.exception)))

    def test_advice_names_keywords_and_leaves_the_users_text_alone(self):
        with self.assertRaisesRegex(strata.UnsupportedError, 'add compiler="clang"$'):
            self.source.show("mix", view="passes", compiler="gcc")
        with self.assertWarnsRegex(strata.StrataWarning,
                                   "^/gone/--maps: .* with binaries= or sysroot=$"):
            strata.trace("/gone/--maps(+0x12) [0x7f0000000012]\n")
        Path("advising.c").write_text("#error give --maps\n")
        with self.assertRaisesRegex(strata.ToolError, "#error give --maps"):
            strata.open("advising.c").show("f")

    def test_an_input_can_be_pickled_and_closed(self):
        with self.program:
            copy, listing = pickle.loads(pickle.dumps(self.program)), self.program.show("mix")
        self.assertEqual(str(copy.show("mix")), str(listing))
        self.assertRaisesRegex(ValueError, "closed", self.program.functions)
        self.assertRaisesRegex(ValueError, "closed", copy.diff, self.program)
