/* Logs that real programs write of a planted crash. The crashing file is stripped, and but for Go's
 * it is moved when loaded, as in production. */
#include "stacktrace/crash.h"

#define HANDLERS "$FIXTURES/stacktrace/handlers.cc"

/* Builds full/NAME, and a stripped NAME. */
static void build_stripped(const char *name, const char *compiler) {
    run("mkdir -p full");
    build_crash(format("full/%s", name), compiler);
    run("strip full/%s -o %s", name, name);
}

/* The faulting stack, less the library's frames. */
static const char *program_s_stack(void) {
    return format("%s%s%s%s", frame_at("store", "the fault"),
                  frame_at("inner", "the call that faults"), frame_at("outer", "outer's call"),
                  frame_at("main", "main's call"));
}

static void gdb(void **state) {
    (void)state;
    build_stripped("server", "gcc");
    run("gdb -nx -batch -ex run -ex bt --args ./server fault | grep '^#' > log");
    assert_log_has("--binary full/server", program_s_stack());
    run("gdb -nx -batch -ex 'handle SIGSEGV nostop' -ex 'catch syscall exit_group' -ex run -ex bt "
        "--args ./server handler | sed -n '/signal handler called/,$p' > log");
    assert_log_has("--binary full/server", program_s_stack());
}

static void valgrind(void **state) {
    (void)state;
    build_stripped("server", "gcc");
    run("valgrind -q --tool=none --vex-guest-chase=no ./server fault 2> log || true");
    assert_log_has("--binary full/server", program_s_stack());
    assert_contains(run("strata trace --binary full/server log"), ", writing *place");
}

static void glog(void **state) {
    (void)state;
    run("g++ -c -DGLOG " HANDLERS " -o glog.o");
    const char *const layouts[] = {"-pie", "-no-pie"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        build_stripped("server", format("gcc %s glog.o -Wl,--no-as-needed -lglog", layouts[i]));
        run("./server fault 2>&1 | grep -v 'PC: ' > log || true");
        /* The trampoline is in a library that nothing names, so only the code can tell. */
        assert_log_has("--binary full/server", program_s_stack());
        assert_contains(run("strata trace --binary full/server log"), ", writing *place");
    }
}

static void abseil(void **state) {
    (void)state;
    run("g++ -c -DABSEIL " HANDLERS " -o abseil.o");
    build_stripped("server",
                   "gcc -no-pie abseil.o -Wl,--no-as-needed -labsl_failure_signal_handler");
    run("./server fault 2>&1 | grep 'PC: ' > log || true");
    assert_log_has("--binary full/server", frame_at("store", "the fault"));
}

static void llvm(void **state) {
    (void)state;
    run("g++ -c $(llvm-config-22 --cxxflags) " HANDLERS " -o llvm.o");
    build_stripped("tool", "gcc llvm.o -Wl,--no-as-needed $(llvm-config-22 --ldflags --libs)");
    run("LLVM_SYMBOLIZER_PATH=$(command -v llvm-symbolizer-22) ./tool fault 2> log || true");
    assert_contains(read_file("log").data, "/tool+0x");
    assert_string_equal(traced("grep -v libLLVM log | strata trace --binary full/tool"),
                        program_s_stack());
    run("LLVM_DISABLE_SYMBOLIZATION=1 ./tool fault 2> log || true");
    /* A number of two digits leaves no gap before the module. */
    run("sed -i -E '/libLLVM/d; s/^([0-9])  /1\\1 /' log");
    assert_log_has("--binary full/tool", faulting_stack());
}

static void the_jvm(void **state) {
    (void)state;
    run("mkdir -p native; gcc -g -shared -fPIC -Wl,-Bsymbolic " CRASH_SOURCE " " LIBRARY_SOURCE
        " $FIXTURES/stacktrace/agent.c -o native/libgame.so; "
        "java -agentpath:$PWD/native/libgame.so -XX:-CreateCoredumpOnCrash -XX:ErrorFile=hs_err "
        "-version || true; grep -v '^V ' hs_err > log");
    /* The library's folder is only in the list at the end. */
    const char *expected =
        format("%s%sAgent_OnLoad agent.c:5\n", frame_at("store", "the fault"), faulting_stack());
    assert_log_has("", expected);
    assert_log_has("--binary native/libgame.so", expected);
}

/* The server crashes as it is about to make its first socket. */
static void xorg(void **state) {
    (void)state;
    write_file("socket.c", "int main(int, char **);\n"
                           "int socket(void) { return main(1, (char *[]){\"fault\"}); }\n");
    run("gcc -g -shared -fPIC -Wl,-Bsymbolic " CRASH_SOURCE " " LIBRARY_SOURCE
        " socket.c -o libdriver.so; "
        "ulimit -c 0; LD_PRELOAD=$PWD/libdriver.so Xvfb -displayfd 1 2> log || true");
    assert_log_has("", faulting_stack());
}

/* systemd-coredump needs the journal, so this calls the function that writes its stack traces. */
static void systemd(void **state) {
    (void)state;
    /* It reads the core in a user namespace, which a chroot or a container may refuse. */
    if (attempt("unshare --user true").status != 0) skip();
    build_stripped("server", "gcc");
    write_file("coredump.py",
               "import ctypes, os, sys\n"
               "trace = ctypes.c_char_p()\n"
               "ctypes.CDLL(sys.argv[1]).parse_elf_object(\n"
               "    os.open('core', os.O_RDONLY), b'server', False, ctypes.byref(trace), None)\n"
               "print(trace.value.decode())\n");
    run("gdb -nx -batch -ex run -ex 'gcore core' --args ./server fault; "
        "python3 coredump.py /usr/lib/*/systemd/libsystemd-shared-*.so > log");
    assert_log_has("--binary full/server", faulting_stack());
}

/* The lines in `file` of the frames that the log on standard input gets. */
static const char *lines_in(const char *file, const char *command) {
    return run("%s | sed -nE 's,^ +\\S+ at .*/%s:([0-9]+).*,\\1,p' | xargs", command, file);
}

static void go(void **state) {
    (void)state;
    const char *source = FIXTURES "/stacktrace/crash.go";
    run("GOCACHE=$PWD/gocache go build -o gopher %s; GOTRACEBACK=system ./gopher 2> log || true",
        source);
    unsigned fault = line_of(source, "the fault");
    assert_string_equal(lines_in("crash.go", "sed 1,2d log | strata trace --binary gopher"),
                        format("%u %u %u\n", fault, line_of(source, "outer's call"),
                               line_of(source, "main's call")));
}

static void rust(void **state) {
    (void)state;
    const char *source = FIXTURES "/stacktrace/crash.rs";
    run("mkdir -p full; rustc -g -Copt-level=1 %s -o full/crab; strip full/crab -o crab; "
        "for run in 1 2; do RUST_BACKTRACE=full ./crab || true; done 2> log",
        source);
    const char *stack = format("%u %u %u", line_of(source, "the panic"),
                               line_of(source, "outer's call"), line_of(source, "main's call"));
    assert_string_equal(attempt("sed 's/$/\\r/' log | strata trace --binary full/crab").err, "");
    /* Each run has its own load address, and a report may arrive in pieces. */
    assert_string_equal(lines_in("crash.rs", "strata trace --binary full/crab log"),
                        format("%s %s\n", stack, stack));
    assert_string_equal(lines_in("crash.rs", "{ RUST_BACKTRACE=full ./crab || true; } 2>&1 | "
                                             "strata trace --binary full/crab"),
                        format("%s\n", stack));
    Outcome other = attempt("strata trace --binary $(command -v bash) log");
    assert_string_equal(other.out, read_file("log").data);
    assert_contains(other.err, "does not show where");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gdb),     cmocka_unit_test(valgrind), cmocka_unit_test(glog),
        cmocka_unit_test(abseil),  cmocka_unit_test(llvm),     cmocka_unit_test(the_jvm),
        cmocka_unit_test(go),      cmocka_unit_test(rust),     cmocka_unit_test(xorg),
        cmocka_unit_test(systemd),
    };
    return RUN_TESTS(tests);
}
