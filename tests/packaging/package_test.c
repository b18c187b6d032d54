/* The .deb, unpacked outside the checkout, and other projects built against it. */
#include "symbolize/probe.h"

#include <inttypes.h>

#define CONSUMER FIXTURES "/consumer"
#define LIBRARIES "$(dirname $(find $PWD/root -name libstrata.a))"

/* Returns the arguments that name the mark in a program. */
static const char *unpack(void) {
    static const char *mark;
    if (mark) return mark;
    run("cpack --config $BUILD/CPackConfig.cmake -B package && dpkg-deb -x package/strata_*.deb "
        "root");
    build_in("program", "gcc -g " NEST);
    return mark = format("program/out %" PRIx64, mark_address("program/out"));
}

static void the_main_job_runs_from_the_package(void **state) {
    (void)state;
    const char *mark = unpack();
    assert_contains(run("root/usr/bin/strata symbolize %s", mark), "inlined into crust");
    assert_contains(run("root/usr/bin/strata show program/out crust"), "inlined mantle");
    const char *loaded = run("LD_DEBUG=files root/usr/bin/strata show program/out crust 2>&1");
    assert_matches(loaded, "calling init: .*/strata/libstrata-llvm-");
    assert_lacks(loaded, "libLLVM");
    assert_string_equal(run("root/usr/libexec/strata/compat/addr2line -fis -e %s", mark),
                        mark_frames());
    assert_string_equal(run("ls root/usr/bin"), "strata\n");

    const char *needs = run("dpkg-deb -f package/strata_*.deb Depends");
    const char *packages[] = {"libllvm22", "libc6", "libisal2", "libjansson4", "libzstd1"};
    for (size_t i = 0; i < COUNT_OF(packages); i++) assert_contains(needs, packages[i]);
}

static void the_libraries_export_just_what_the_headers_declare(void **state) {
    (void)state;
    unpack();
    const char *declared = run("cat root/usr/include/strata/*.h | grep -v '^#' | tr '\\n' ' ' | "
                               "grep -oP 'STRATA_API[^;(]*\\Kstrata_\\w+(?=\\()' | sort");
    assert_contains(declared, "strata_symbolize_batch\n");
    assert_string_equal(run("nm -gj --defined-only " LIBRARIES "/libstrata.a | sort"), declared);
    assert_string_equal(run("nm -Dj --defined-only " LIBRARIES
                            "/libstrata.so.0 | grep -v ^STRATA_ | "
                            "sed 's/@@STRATA_.*//' | sort"),
                        declared);
}

static void each_header_stands_alone_in_c_and_cxx(void **state) {
    (void)state;
    unpack();
    run("set -e; for header in root/usr/include/strata/*.h; do\n"
        "gcc -std=c99 -Wall -Wextra -pedantic -Werror -fsyntax-only -Iroot/usr/include -xc "
        "$header\n"
        "g++ -std=c++11 -Wall -Wextra -pedantic -Werror -fsyntax-only -Iroot/usr/include -xc++ "
        "$header\ndone");
}

static void a_consumer_builds_through_pkg_config(void **state) {
    (void)state;
    const char *mark = unpack();
    run("export PKG_CONFIG_PATH=" LIBRARIES "/pkgconfig\n"
        "gcc " CONSUMER "/where.c $(pkg-config --cflags --libs strata) -o shared &&\n"
        "gcc " CONSUMER "/where.c $(pkg-config --cflags --libs --static strata | sed "
        "'s/-lstrata/-l:libstrata.a/') -o static");
    assert_string_equal(run("LD_LIBRARY_PATH=" LIBRARIES " ./shared %s && ./static %s", mark, mark),
                        "core\ncore\n");
}

static void check_cmake_consumer(const char *folder, const char *setting) {
    const char *mark = unpack();
    run("cmake -S " CONSUMER " -B %s -G Ninja %s && ninja -C %s where_strata where_static", folder,
        setting, folder);
    assert_string_equal(run("%s/where_strata %s && %s/where_static %s", folder, mark, folder, mark),
                        "core\ncore\n");
}

static void a_consumer_builds_through_find_package(void **state) {
    (void)state;
    check_cmake_consumer("found", "-DCMAKE_PREFIX_PATH=$PWD/root/usr");
}

static void a_consumer_builds_through_fetch_content(void **state) {
    (void)state;
    /* A repository of the working tree, so that what is not yet committed is tested too. */
    run("mkdir origin && git -C $PROJECT ls-files -co --exclude-standard | "
        "tar -C $PROJECT -c --ignore-failed-read -T - | tar -C origin -x && cd origin && git init "
        "-qb main && "
        "git add -A && git -c user.name=test -c user.email=test@localhost commit -qm tree");
    check_cmake_consumer("fetched", "-DSTRATA_URL=file://$PWD/origin");
}

static void the_manual_page_has_every_command(void **state) {
    (void)state;
    unpack();
    Outcome page = attempt("MANWIDTH=120 man --warnings -l root/usr/share/man/man1/strata.1*");
    assert_string_equal(page.err, "");
    Str name;
    for (Str names = str_of(run("strata --help | sed -nE 's/^  ([a-z]+( [a-z]+)?) .*/\\1/p'"));
         str_next_line(&names, &name);)
        assert_contains(page.out, format("strata %.*s", STR_ARG(name)));
    assert_contains(page.out, "--debug-dir FOLDER");
}

static const char *complete_in_bash(const char *words) {
    return run("source root/usr/share/bash-completion/completions/strata; COMP_WORDS=(strata %s); "
               "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _strata; echo -n ${COMPREPLY[*]}",
               words);
}

/* Types into a real zsh, presses Tab, and has the line echoed. */
static const char *complete_in_zsh(const char *words) {
    write_file(
        "type.zsh",
        "zmodload zsh/zpty; zpty shell zsh -fi\n"
        "zpty -w shell 'fpath+=($PWD/root/usr/share/zsh/vendor-completions); autoload compinit;"
        " compinit -uD; strata() { echo \"<$*>\" }; echo $((6 * 7))ready'\n"
        "zpty -r shell seen '*42ready*'\n"
        "zpty -w shell \"strata $1\"$'\\t'\n"
        "zpty -r shell seen '*<[a-z]*>*'; print -r -- $seen\n");
    return run("TERM=xterm timeout 120 zsh -f type.zsh '%s'", words);
}

static void shells_complete_commands_and_options(void **state) {
    (void)state;
    unpack();
    assert_string_equal(complete_in_bash("sym"), "symbolize");
    assert_string_equal(complete_in_bash("ir p"), "print passes");
    assert_string_equal(complete_in_bash("show a.c --saf"), "--safety-checks");
    assert_string_equal(complete_in_bash("show a.c ''"), "");
    assert_contains(complete_in_zsh("sym"), "<symbolize>");
    assert_contains(complete_in_zsh("ir pr"), "<ir print>");
    assert_contains(complete_in_zsh("show a.c --saf"), "<show a.c --safety-checks>");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_main_job_runs_from_the_package),
        cmocka_unit_test(the_libraries_export_just_what_the_headers_declare),
        cmocka_unit_test(each_header_stands_alone_in_c_and_cxx),
        cmocka_unit_test(a_consumer_builds_through_pkg_config),
        cmocka_unit_test(a_consumer_builds_through_find_package),
        cmocka_unit_test(a_consumer_builds_through_fetch_content),
        cmocka_unit_test(the_manual_page_has_every_command),
        cmocka_unit_test(shells_complete_commands_and_options),
    };
    return RUN_TESTS(tests);
}
