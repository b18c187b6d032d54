/* Debug files that are wrong, missing or on a server. The right ones are in layouts_test.c. */
#include "symbolize/probe.h"

#include <inttypes.h>

#define DETACH                                                              \
    " && objcopy --only-keep-debug out out.debug && objcopy --strip-debug " \
    "--add-gnu-debuglink=out.debug out"

static Outcome ask(const char *folder, const char *before) {
    return attempt("cd %s; %s $COMPAT/addr2line -fis -e out %" PRIx64, folder, before,
                   mark_address(format("%s/out", folder)));
}

static void another_builds_debug_file_is_refused(void **state) {
    (void)state;
    const char *cases[][2] = {{"sha1", "build ID differs"}, {"none", "checksum differs"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        build_in("stale", format("gcc -g -Wl,--build-id=%s " NEST DETACH
                                 " && gcc -g -Wl,--build-id=%s " NEST "-other -O1 && "
                                 "objcopy --only-keep-debug out-other out.debug",
                                 cases[i][0], cases[i][0]));
        Outcome outcome = ask("stale", "");
        assert_string_equal(outcome.out, "crust\n??:?\n");
        assert_matches(outcome.err, format("out.debug: refused: .*%s", cases[i][1]));
    }
}

static void another_builds_split_file_is_refused(void **state) {
    (void)state;
    build_in("split",
             "clang -g -gsplit-dwarf -O2 -c nest.c entry.c && clang -nostdlib *.o -o out && "
             "clang -g -gsplit-dwarf -O2 -Dbefore=other -c nest.c");
    Outcome outcome = ask("split", "");
    assert_contains(outcome.err, "nest.dwo: refused");
    assert_string_equal(outcome.out,
                        format("crust\nnest.h:%u\n", line_of("split/nest.h", "at the mark")));
}

static void without_its_alternate_file_a_name_comes_from_the_symbols(void **state) {
    (void)state;
    build_in("dwz",
             "gcc -g " NEST " && cp out copy && dwz -m shared.debug out copy && rm shared.debug");
    Outcome outcome = ask("dwz", "");
    assert_contains(outcome.err, "alternate debug file shared.debug was not found");
    assert_contains(outcome.out,
                    format("\ncrust\nnest.c:%u\n", line_of("dwz/nest.c", "calls mantle")));
    assert_contains(
        ask("dwz", "cp copy shared.debug; objcopy -R .note.gnu.build-id shared.debug;").err,
        "refused");
}

static void every_command_warns_once_and_names_the_file_once(void **state) {
    (void)state;
    build_in("lost", "gcc -g -gsplit-dwarf " NEST " && rm *.dwo");
    uint64_t mark = mark_address("lost/out");
    const char *path = format("%.*s/lost/out", STR_ARG(str_trim(str_of(run("pwd")))));
    write_file("profile.txt",
               format("1/1 PERF_RECORD_MMAP2 1/1: [0x70000(0x9000) @ 0 00:00 0 0]: r-xp %s\n"
                      "1/1 1 cpu-clock: %" PRIx64 " (%s)\n",
                      path, 0x70000 + mark, path));
    const char *commands[] = {format("show %s crust", path), format("list %s", path),
                              format("symbolize %s %" PRIx64, path, mark), "hot profile.txt",
                              format("index %s", path)};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_string_equal(
            attempt("strata %s 2>&1 >/dev/null | grep nest.dwo", commands[i]).out,
            format("strata: warning: %s: its split debug file out-nest.dwo was not found\n", path));
}

/* Starts a server for the folder `served`, on a port that is free, and waits for it to scan. */
#define SERVE                                                                                      \
    "until port=$((20000 + RANDOM %% 10000)); ! (: </dev/tcp/127.0.0.1/$port) 2>/dev/null; do :; " \
    "done\n"                                                                                       \
    "debuginfod -p $port -d :memory: -F served 2>server.log >&2 & trap \"kill $!; wait\" EXIT\n"   \
    "export DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/downloads "          \
    "no_proxy=127.0.0.1\n"                                                                         \
    "for id in $(llvm-readelf-22 -n served/* | sed -n 's/.*Build ID: //p'); do\n"                  \
    "  for try in $(seq 600); do\n"                                                                \
    "    curl -sfo /dev/null $DEBUGINFOD_URLS/buildid/$id/debuginfo && break; sleep 0.1\n"         \
    "  done\n"                                                                                     \
    "done\n"

static void debuginfod_serves_the_debug_file_and_its_alternate(void **state) {
    (void)state;
    build_in("remote",
             "gcc -g " NEST " && cp out copy && dwz -m shared.debug out copy && mkdir served && "
             "objcopy --only-keep-debug out served/out.debug && mv shared.debug served && strip "
             "out && rm copy");
    assert_string_equal(ask("remote", "").out, "??\n??:0\n");
    Outcome outcome = ask("remote", format(SERVE));
    assert_string_equal(outcome.out, mark_frames());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_builds_debug_file_is_refused),
        cmocka_unit_test(another_builds_split_file_is_refused),
        cmocka_unit_test(without_its_alternate_file_a_name_comes_from_the_symbols),
        cmocka_unit_test(every_command_warns_once_and_names_the_file_once),
        cmocka_unit_test(debuginfod_serves_the_debug_file_and_its_alternate),
    };
    return RUN_TESTS(tests);
}
