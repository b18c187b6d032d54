"""Addresses to frames: what may be asked, and what comes back."""
import array
import ctypes
import gc
import os
import pickle
import re
import shutil
import sys
import unittest
from pathlib import Path

import numpy

import strata
from support import (NEST, forbid_warnings, line_of, mark_frames, nest, places, run,
                     symbol_address)


class SymbolizerTest(unittest.TestCase):
    def setUp(self):
        forbid_warnings()
        self.library, self.mark = nest()
        self.symbolizer = strata.Symbolizer()

    def test_each_pair_gets_its_frames_innermost_first(self):
        before = symbol_address(self.library, "before")
        frames, others = self.symbolizer.symbolize([(self.library, self.mark),
                                                    [Path(self.library), before]])
        self.assertEqual(places(frames), mark_frames())
        self.assertEqual([frame.file for frame in frames],
                         [str(NEST / name) for name in ("nest.h", "nest.h", "nest.c")])
        self.assertEqual([frame.inlined for frame in frames], [True, True, False])
        crust = frames[-1]
        self.assertEqual((crust.library, crust.address, crust.linkage_name, crust.function_file),
                         (self.library, self.mark, "crust", str(NEST / "nest.c")))
        self.assertEqual(crust.function_address, symbol_address(self.library, "crust"))
        self.assertEqual(crust.function_line, line_of(NEST / "nest.c", "void crust"))
        self.assertEqual(str(crust), f"crust at {NEST}/nest.c:{crust.line}:5")
        self.assertEqual(others[0].function, "before")
        self.assertEqual(self.symbolizer.symbolize([]), [])

    def test_a_large_batch_agrees_with_llvm(self):
        run("g++ -g -O2 -shared -fPIC -xc++ - -o maps.so <<E\n#include <map>\n#include <string>\n"
            "int add(std::map<std::string, int> &m, const char *key) { return ++m[key]; }\nE")
        start = int(re.search(r"^(\w+) T _Z3add", run("nm maps.so"), re.M)[1], 16)
        addresses = range(start, start + 300)
        expected = run(f"llvm-symbolizer-22 -e maps.so {' '.join(map(hex, addresses))}")
        answers = self.symbolizer.symbolize("maps.so", list(addresses) * 120)
        self.assertEqual([[frame.line for frame in frames] for frames in answers],
                         [list(map(int, re.findall(r":(\d+):\d+$", answer, re.M)))
                          for answer in expected.strip().split("\n\n")] * 120)
        self.assertRegex(answers[-1][-1].function, r"^add\(std::map<")
        mangled = strata.Symbolizer(demangle=False).symbolize("maps.so", [start])
        self.assertRegex(mangled[0][-1].function, "^_Z3add")

    def test_addresses_may_be_in_any_buffer_or_iterable(self):
        pair = [self.mark, symbol_address(self.library, "before")]
        wide = numpy.array(pair, numpy.uint64)
        for addresses in (wide, wide.astype("i8"), wide.astype("u4"), wide.astype(">u8"),
                          wide.repeat(3)[::3], wide[::-1].copy()[::-1], array.array("Q", pair),
                          memoryview(wide.tobytes()).cast("Q"), (ctypes.c_uint64 * 2)(*pair),
                          iter(pair), list(wide)):
            with self.subTest(addresses):
                answers = self.symbolizer.symbolize(self.library, addresses)
                self.assertEqual([frames[0].function for frames in answers], ["core", "before"])
        answers = self.symbolizer.symbolize(zip(numpy.array([self.library] * 2), wide))
        self.assertEqual([frames[0].function for frames in answers], ["core", "before"])

    def test_what_is_not_an_address_is_refused(self):
        library = self.library
        for kind, arguments in [
            (TypeError, (library,)), (TypeError, (None,)), (TypeError, ([library],)),
            (TypeError, ((library, 1),)), (TypeError, ([(library, 1, 2)],)),
            (TypeError, ([(1, library)],)), (TypeError, ([(library, "0x10")],)),
            (TypeError, (library, 16)), (TypeError, (library, bytes(8))),
            (TypeError, (library, memoryview(bytes(8)))),
            (TypeError, (library, numpy.ones(2))), (TypeError, (library, numpy.ones((2, 2), "u8"))),
            (ValueError, ([(library, -1)],)), (ValueError, ([(library, 1 << 64)],)),
            (ValueError, (library, numpy.array([1, -1]))), (ValueError, ([("a\0b", 1)],)),
            (ZeroDivisionError, (library, (1 // n for n in (1, 0)))),
        ]:
            with self.subTest(arguments), self.assertRaises(kind):
                self.symbolizer.symbolize(*arguments)

    def test_a_miss_gives_an_unknown_frame_and_one_warning_at_the_caller(self):
        with self.assertWarnsRegex(strata.StrataWarning, "absent.so: No such file") as caught:
            (frame,), = self.symbolizer.symbolize([("absent.so", 2**64 - 1)])
        self.assertEqual(caught.filename, __file__)
        self.assertEqual((frame.function, frame.file, frame.line, frame.library, frame.address),
                         ("??", None, 0, "absent.so", 2**64 - 1))
        self.assertEqual(repr(self.symbolizer.symbolize([("absent.so", 16)])),
                         "[[Frame(function='??', library='absent.so', address=0x10)]]")
        with self.assertWarnsRegex(strata.StrataWarning, "0x1"):
            self.symbolizer.symbolize(self.library, [1])
        strata.Symbolizer(quiet_misses=True).symbolize(self.library, [1])

    def test_a_path_need_not_be_utf8(self):
        shutil.copy(self.library, os.fsdecode(b"caf\xe9"))
        frames, = self.symbolizer.symbolize(b"caf\xe9", [self.mark])
        self.assertEqual(os.fsencode(frames[0].library), b"caf\xe9")
        self.assertEqual(places(frames), mark_frames())

    def test_a_pickled_symbolizer_has_its_options_and_finds_a_build(self):
        build_id = re.search(r"Build ID: (\w+)", run(f"readelf -n {self.library}"))[1]
        self.assertEqual(self.symbolizer.build_id(self.library), build_id)
        folder = f"debug/.build-id/{build_id[:2]}"
        run(f"mkdir -p {folder} && objcopy --only-keep-debug nest {folder}/{build_id[2:]}.debug")
        copy = pickle.loads(pickle.dumps(strata.Symbolizer(debug_dirs=Path("debug"))))
        frames, = copy.symbolize(copy.find_build(bytes.fromhex(build_id)), [self.mark])
        self.assertEqual(places(frames), mark_frames())
        self.assertEqual({pickle.loads(pickle.dumps(frame)) for frame in frames}, set(frames))
        self.assertNotEqual(frames[0], frames[1])
        self.assertRaises(strata.NotFoundError, self.symbolizer.find_build, build_id)
        self.assertRaises(strata.BadInputError, self.symbolizer.find_build, "nest")

    def test_frames_outlive_a_closed_symbolizer(self):
        with self.symbolizer:
            frames, = self.symbolizer.symbolize(self.library, [self.mark])
        self.symbolizer.close()
        self.assertEqual(places(frames), mark_frames())
        with self.assertRaisesRegex(ValueError, "closed"):
            self.symbolizer.symbolize([])

    def test_the_native_stack_has_the_c_code_that_called_python(self):
        Path("host.c").write_text("static inline __attribute__((always_inline))\n"
                                  "void inner(void (*f)(void)) { f(); }\n"
                                  "int outer(void (*f)(void)) { inner(f); return 1; }\n")
        run("gcc -g -O2 -shared -fPIC host.c -o host.so")
        stack = []
        ctypes.CDLL("./host.so").outer(
            ctypes.CFUNCTYPE(None)(lambda: stack.extend(strata.native_stack())))
        self.assertIn([("inner", 2), ("outer", 3)], map(places, stack))
        self.assertEqual(stack[0][0].library, os.path.realpath(sys.executable))

    def test_calls_leak_no_objects(self):
        program = strata.open(self.library)
        text = "define i32 @f(i32 %a) {\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n"

        def use():
            frames, = strata.Symbolizer().symbolize([(Path(self.library), self.mark)])
            repr(frames), str(frames[0]), hash(frames[0]), pickle.loads(pickle.dumps(frames))
            self.symbolizer.symbolize(self.library, array.array("Q", [self.mark]))
            program.diff(program, "crust", syntax="att", vs={}), program.show("crust", flags=[])
            for operation in strata.ir.read(text).walk():
                str(operation), [(repr(value), value.uses) for value in operation.operands]
            self.assertRaises(TypeError, self.symbolizer.symbolize, [(self.library, None)])
            self.assertRaises(strata.NotFoundError, program.show, "absent")
            self.assertRaises(TypeError, program.diff, program, vs={"flags": ["-g", 1]})

        def counts(rounds):
            for _ in range(rounds):
                use()
            gc.collect()
            sys._clear_type_cache()
            passed = None, self.library, self.mark
            return [sys.getallocatedblocks(), *map(sys.getrefcount, passed)]

        for before, after in zip(counts(20), counts(100)):
            self.assertLess(abs(after - before), 50)
