/* Against GNU addr2line, on a C program that both read alike. */
#include "stacktrace/crash.h"

#define SHAPES FIXTURES "/compat/shapes.cc"

static void same_as_gnu(const char *arguments) {
    assert_string_equal(run("$COMPAT/addr2line %s", arguments), run("addr2line %s", arguments));
}

static void build(void **state) {
    (void)state;
    build_crash("a.out", "gcc -gdwarf-4");
    run("g++ -g -gdwarf-4 -O0 " SHAPES " -o shapes; "
        "gcc -m32 -g -gdwarf-4 -O1 -ffunction-sections -c " LIBRARY_SOURCE " -o small.o; "
        "nm -S a.out | awk 'NF == 4 && $3 ~ /[tT]/' | while read start size rest; do "
        "  seq $((0x$start)) $((0x$start + 0x$size - 1)); done | xargs printf '%%x\\n' > "
        "addresses");
    assert_contains(run("addr2line -pi < addresses"), "(inlined by)");
    assert_contains(run("addr2line < addresses"), "(discriminator");
}

static void prints_every_combination_alike(void **state) {
    (void)state;
    const char *const letters[] = {" -a", " -f", " -i", " -p", " -s"};
    for (unsigned set = 0; set < 1U << COUNT_OF(letters); set++) {
        const char *flags = "";
        for (size_t i = 0; i < COUNT_OF(letters); i++)
            if (set >> i & 1) flags = format("%s%s", flags, letters[i]);
        run("$COMPAT/addr2line %s < addresses | cmp - <(addr2line %s < addresses)", flags, flags);
    }
}

static void takes_every_spelling_of_the_options(void **state) {
    (void)state;
    write_file("options", "-f --exe 'shapes'\n@more\n");
    write_file("more", "-C\n");
    const char *const spellings[] = {
        "-fCe shapes",
        "-afipsCeshapes",
        "@options",
        "--functions --demangle --exe=shapes",
        "--func --de --ex shapes --pretty --addr --base --inl",
        "-f --demangle=gnu-v3 -e shapes",
        "-f --demangle=none -e shapes",
        "-fC -r -R --no-recurse-limit --recurse-limit -e shapes",
        "-b elf64-little --target=default -e shapes",
    };
    const char *address = "$(nm shapes | awk '/Point5width/ {print $1}')";
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        same_as_gnu(format("%s %s", spellings[i], address));
        same_as_gnu(format("%s %s", address, spellings[i]));
    }
    run("for flag in -h -H --help -v -V --version; do $COMPAT/addr2line -f -C $flag | grep "
        "addr2line || exit; done");
}

static void reads_requests_alike(void **state) {
    (void)state;
    same_as_gnu(
        "-af -e shapes main main+4 'main + 0x10' work+010 'Point::width()' _ZNK5Point5widthEv+4 "
        "_start _fini nowhere nowhere+4 , '' 0 0x0 fffffffffffffffffff");
    same_as_gnu("-af $(head -1 addresses | sed 's/.*/& 0x& 0X& &,junk 0000&/')");
    same_as_gnu("-af < <(head -3 addresses | sed 's/.*/  &\\r/'; printf 0x10)");
    same_as_gnu("-a -e shapes plain");
    assert_string_equal(
        run("$COMPAT/addr2line -fCs -e shapes space::grid+8"),
        format("space::grid\nshapes.cc:%u\n", line_of(SHAPES, "grid's definition")));
}

static void reads_sections_and_32_bit_files_alike(void **state) {
    (void)state;
    same_as_gnu("-af -e small.o -j .text.call_back 0 4 0x100000004 0x1000");
    same_as_gnu("-af -e small.o --section=.text.hidden 0 4");
    same_as_gnu("-af -j .text 0 0x100000");
    assert_contains(run("$COMPAT/addr2line -f -e small.o call_back+4"), "call_back\n");
}

static void fails_alike(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"-e absent", "absent"},
        {"-e addresses", "addresses"},
        {"-j .absent", "cannot find section .absent"},
        {"-b pdp", "invalid bfd target"},
        {"--demangle=x", "unknown demangling style"},
        {"-z", "Usage"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome ours = attempt("$COMPAT/addr2line %s 0", cases[i][0]);
        assert_int_equal(ours.status, attempt("addr2line %s 0", cases[i][0]).status);
        assert_string_equal(ours.out, "");
        assert_contains(ours.err, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(build),
        cmocka_unit_test(prints_every_combination_alike),
        cmocka_unit_test(takes_every_spelling_of_the_options),
        cmocka_unit_test(reads_requests_alike),
        cmocka_unit_test(reads_sections_and_32_bit_files_alike),
        cmocka_unit_test(fails_alike),
    };
    return RUN_TESTS(tests);
}
