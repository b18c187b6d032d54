/* The same objects linked at other addresses have no changed function, yet a change anywhere in the
 * constants that they use is found. */
#include "support/test.h"

static const char ballast[] =
    "const int unused_table[1111] = {1}; char unused_buffer[5000] = {1}; char "
    "unused_zeroes[3000];\n"
    "const char *unused(int i) { return i ? \"some more text\" : unused_zeroes; }\n";

static void assert_none_changed(const char *what) {
    const char *names = run("{ strata diff a b --json; true; } > changes && jq -e '.same_count > "
                            "5' changes > /dev/null && "
                            "jq -r '.functions[] | select(.kind == \"changed\") | .name' changes");
    if (*names) fail_msg("%s changed:\n%s", what, names);
}

static void the_cxx_library_is_the_same_at_other_addresses(void **state) {
    (void)state;
    write_file("ballast.c", ballast);
    write_file("main.cc",
               "#include <sstream>\nint main() { std::wostringstream out; out << 1.5; }");
    run("gcc -O2 -c ballast.c && g++ -O2 -c main.cc && g++ -static main.o -o a && g++ -static "
        "ballast.o main.o -o b");
    assert_none_changed("libstdc++");
}

/* A handler goes on with the high part of an address, or the GOT's, from before the call. */
static const char handlers[] =
    "extern int shared[64]; static int own, more; extern \"C\" void risk(int *);\n"
    "struct Guard { ~Guard() { risk(&own); risk(shared); more++; } };\n"
    "#define F(n) void f##n(int x) { Guard guard; while (x--) { risk(&own); risk(shared + n); "
    "more++; } }\n"
    "F(1) F(2) F(3) F(4) F(5) F(6)\n";

static const char runtime[] = "int shared[64]; void risk(int *p) { *p = 1; } void _start(void) {}\n"
                              "void __gxx_personality_v0(void) {} void _Unwind_Resume(void) {} "
                              "void __cxa_end_cleanup(void) {}\n"
                              "void __cxa_begin_catch(void) {} void _ZSt9terminatev(void) {} void "
                              "__aeabi_unwind_cpp_pr0(void) {}\n"
                              "void __aeabi_unwind_cpp_pr1(void) {}\n";

static void other_processors_and_linkers(void **state) {
    (void)state;
    static const char *const triples[] = {"aarch64-linux-gnu", "arm-linux-gnueabihf",
                                          "riscv64-linux-gnu"};
    static const char *const modes[] = {"-static", "-pie", "-shared"};
    write_file("ballast.c", ballast);
    write_file("handlers.cc", handlers);
    write_file("runtime.c", runtime);
    for (size_t t = 0; t < COUNT_OF(triples); t++) {
        run("clang-22 --target=%s -O2 -fPIC -c ballast.c handlers.cc runtime.c", triples[t]);
        for (size_t i = 0; i < 2 * COUNT_OF(modes); i++) {
            const char *link =
                format("%s %s", i % 2 ? "ld.lld-22" : format("%s-ld", triples[t]), modes[i / 2]);
            run("%s handlers.o runtime.o -o a && %s ballast.o handlers.o runtime.o -o b", link,
                link);
            assert_none_changed(format("%s, %s", triples[t], link));
        }
    }
}

static const char tables[] = "const unsigned char large[1 << 20] = {1, [777777] = BYTE};\n"
                             "int reads_large(int i) { return large[i]; } int reads_large_too(int "
                             "i) { return large[i] + 1; }\n"
                             "int one(void) { return 1; } int two(void) { return 2; }\n"
                             "int (*const calls[300])(void) = {[0 ... 298] = one, CALLEE};\n"
                             "int dispatches(int i) { return calls[i]() + 1; }\n"
                             "const char *const words[300] = {[0 ... 298] = \"same\", WORD};\n"
                             "const char *says(int i) { return words[i]; }\n"
                             "static const int inner[] = {1, 2, INNER}, outer[] = {4}; const int "
                             "*const rows[] = {inner, outer};\n"
                             "int goes_through(int i, int k) { return rows[i][k]; }\n"
                             "const char *names(unsigned i) { static const char *const all[] = "
                             "{\"north\", \"east\", \"south\", SIDE};\n"
                             "return all[i & 3]; }\n"
                             "int main(void) { return 0; }\n";

static void finds_a_change_anywhere_in_a_table(void **state) {
    (void)state;
    static const struct {
        const char *flag, *names;
    } changes[] = {
        {"-DBYTE=2", "reads_large\nreads_large_too\n"},
        {"-DCALLEE=two", "dispatches\n"},
        {"-DWORD='\"else\"'", "says\n"},
        {"-DINNER=9", "goes_through\n"},
        {"-DSIDE='\"left\"'", "names\n"},
    };
    static const char *const compilers[] = {"gcc -fno-pie -no-pie", "clang-22 -fuse-ld=lld"};
    static const char command[] = "%s -O2 -w -DBYTE=1 -DCALLEE=one -DWORD='\"same\"' -DINNER=3 "
                                  "-DSIDE='\"west\"' %s tables.c -o %s";
    write_file("ballast.c", ballast);
    write_file("tables.c", tables);
    for (size_t c = 0; c < COUNT_OF(compilers); c++) {
        run(command, compilers[c], "", "a");
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            run(command, compilers[c], format("%s ballast.c", changes[i].flag), "b");
            assert_string_equal(run("{ strata diff a b --json; true; } | jq -r '.functions[] | "
                                    "select(.kind == \"changed\") | .name' | sort"),
                                changes[i].names);
        }
    }
}

static void warns_of_a_change_in_data_that_no_listing_shows(void **state) {
    (void)state;
    write_file("data.c", "int counter = FIRST; static const char table[999] = {[900] = ENTRY};\n"
                         "int main(int n) { return table[n] + counter; }\n");
    run("b() { gcc -O2 -w data.c \"$@\"; }; b -DFIRST=1 -DENTRY=1 -o a && b -DFIRST=2 -DENTRY=1 -o "
        "b && "
        "b -DFIRST=1 -DENTRY=2 -s -o c && strip a -o bare");
    assert_contains(attempt("strata diff a b").err,
                    "b: no function differs, but the data does, first at counter+0x0");
    assert_contains(attempt("strata diff bare c").err, "the data does, first at .rodata+");
    assert_string_equal(attempt("strata diff a a").err, "");
}

/* Its text is written in batches, and its JSON all at once. */
static void a_whole_binary_is_shown_with_every_function_once(void **state) {
    (void)state;
    run("for i in $(seq 300); do echo \"int f$i(int x) { return x * $i; }\"; done > many.c && gcc "
        "-O2 -shared many.c -o many.so");
    const char *names = run("strata show many.so | grep -oP '^\\S+(?=:)'");
    assert_string_equal(names,
                        run("strata show many.so --json | jq -r '.sections[].name // empty'"));
    assert_true(count_occurrences(names, "\n") >= 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cxx_library_is_the_same_at_other_addresses),
        cmocka_unit_test(other_processors_and_linkers),
        cmocka_unit_test(finds_a_change_anywhere_in_a_table),
        cmocka_unit_test(warns_of_a_change_in_data_that_no_listing_shows),
        cmocka_unit_test(a_whole_binary_is_shown_with_every_function_once),
    };
    return RUN_TESTS(tests);
}
