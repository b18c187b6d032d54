"""Threads, forks and signals. A named pipe holds a compile under way as long as a test likes."""
import faulthandler
import multiprocessing
import os
import signal
import socket
import sys
import threading
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import strata
from support import forbid_warnings, mark_frames, nest, places, run

PATIENCE_SECONDS = 120


def stalled_source(name):
    """A source file whose compiler reads the pipe NAME.pipe to its end."""
    os.mkfifo(f"{name}.pipe")
    Path(f"{name}.c").write_text(f'#include "{name}.pipe"\nint f(void) {{ return 1; }}\n')
    return strata.open(f"{name}.c")


def succeeds_in_child(check):
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(PATIENCE_SECONDS)
            os._exit(0 if check() else 1)
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


class ProcessTest(unittest.TestCase):
    def setUp(self):
        forbid_warnings()
        faulthandler.dump_traceback_later(2 * PATIENCE_SECONDS, exit=True)
        self.addCleanup(faulthandler.cancel_dump_traceback_later)
        self.library, self.mark = nest()

    def finds_the_mark(self, symbolizer):
        return places(symbolizer.symbolize(self.library, [self.mark] * 100)[-1]) == mark_frames()

    def test_ctrl_c_stops_a_call_and_its_compiler(self):
        source = stalled_source("interrupted")

        def interrupt():
            # It can get here only if the call has released the interpreter's lock.
            pipe = open("interrupted.pipe", "wb", buffering=0)
            os.kill(os.getpid(), signal.SIGINT)
            return pipe

        self.addCleanup(signal.signal, signal.SIGINT,
                        signal.signal(signal.SIGINT, signal.default_int_handler))
        with ThreadPoolExecutor() as pool:
            with self.assertRaises(KeyboardInterrupt):
                interrupter = pool.submit(interrupt)
                source.show("f")
            with interrupter.result() as pipe, self.assertRaises(BrokenPipeError):
                while True:
                    pipe.write(b" ")
                    threading.Event().wait(0.01)
        os.remove("interrupted.pipe")
        Path("interrupted.pipe").touch()
        self.assertEqual(source.show("f").sections[0].name, "f")

    def test_symbolizing_lets_other_threads_run(self):
        symbolizer, ticks, is_over = strata.Symbolizer(), [], threading.Event()
        batch, *_ = strata._native.requests_read(self.library, [self.mark] * 200_000)
        handle, task = symbolizer._resource.get(), strata._native.task_create()

        def tick():
            while not is_over.wait(0.0001):
                ticks.append(None)

        # Now a thread gets the lock only when another gives it up.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        with ThreadPoolExecutor() as pool:
            pool.submit(tick)
            ticks.clear()
            for _ in range(200):
                if not ticks:
                    strata._native.symbolize(task, symbolizer=handle, requests=batch)
            ticks_meanwhile = len(ticks)
            is_over.set()
        self.assertGreater(ticks_meanwhile, 0)

    def test_threads_share_objects_even_as_they_are_closed(self):
        symbolizer, program = strata.Symbolizer(), strata.open(self.library)
        expected = run("strata show nest crust")

        def use(turn):
            if turn == 40:
                symbolizer.close(), program.close()
            try:
                return self.finds_the_mark(symbolizer) and str(program.show("crust")) == expected
            except ValueError as error:
                return str(error)

        with ThreadPoolExecutor(8) as pool:
            outcomes = set(pool.map(use, range(60)))
        self.assertEqual(outcomes - {"the input is closed"}, {True, "the symbolizer is closed"})

    def test_a_child_goes_on_with_what_its_parent_read(self):
        run("cp nest removed")
        symbolizer = strata.Symbolizer()
        frames = symbolizer.symbolize("removed", [self.mark])
        os.remove("removed")
        self.assertTrue(
            succeeds_in_child(lambda: symbolizer.symbolize("removed", [self.mark]) == frames))

    def test_a_child_does_not_wait_for_a_thread_that_it_lacks(self):
        run("strip --strip-debug nest -o undebugged")
        symbolizer = strata.Symbolizer()

        def function():
            return symbolizer.symbolize("undebugged", [self.mark])[0][0].function

        # The thread is still opening the file while a debuginfod server keeps it waiting.
        with (warnings.catch_warnings(action="ignore"), ThreadPoolExecutor() as pool,
              socket.create_server(("127.0.0.1", 0)) as server,
              mock.patch.dict(os.environ, DEBUGINFOD_CACHE_PATH=os.path.abspath("downloads"),
                              DEBUGINFOD_URLS=f"http://127.0.0.1:{server.getsockname()[1]}",
                              no_proxy="127.0.0.1")):
            in_parent = pool.submit(function)
            with server.accept()[0] as connection:
                del os.environ["DEBUGINFOD_URLS"]
                in_child = succeeds_in_child(lambda: function() == "crust")
                connection.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                self.assertEqual((in_parent.result(), in_child), ("crust", True))

    def test_a_fork_may_come_while_other_threads_are_in_the_library(self):
        is_over, program = threading.Event(), strata.open(self.library)
        large, symbolizers = "/usr/bin/python3", [strata.Symbolizer()]
        start = int(run(f"nm -D {large} | grep -w PyObject_Call").split()[0], 16)
        addresses = range(start, start + 20_000, 10)

        def keep_busy(work):
            while not is_over.is_set():
                work()

        def symbolize_afresh():
            symbolizers[0] = strata.Symbolizer(quiet_misses=True)
            symbolizers[0].symbolize(large, addresses)

        def check():
            return (symbolizers[0].symbolize(large, [start])[0][-1].function == "PyObject_Call"
                    and self.finds_the_mark(symbolizers[0]) and program.show("crust").lines)

        with ThreadPoolExecutor() as pool:
            busy = [pool.submit(keep_busy, symbolize_afresh),
                    pool.submit(keep_busy, lambda: program.show("crust"))]
            outcomes = [succeeds_in_child(check) for _ in range(20)]
            is_over.set()
        self.assertEqual([work.result() for work in busy], [None, None])
        self.assertEqual(outcomes, [True] * 20)

    def test_a_call_works_while_the_interpreter_ends(self):
        Path("late.py").write_text("import os, strata\n"
                                   "class Late:\n"
                                   "    def __del__(self, stack=strata.native_stack):\n"
                                   "        os.write(1, stack()[-1][-1].function.encode())\n"
                                   "late = Late()\n")
        self.assertEqual(run(f"timeout {PATIENCE_SECONDS} {sys.executable} late.py"), "_start")

    def test_a_symbolizer_goes_to_a_worker_and_frames_come_back(self):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            frames, = pool.apply(strata.Symbolizer().symbolize, ([(self.library, self.mark)],))
        self.assertEqual(places(frames), mark_frames())
