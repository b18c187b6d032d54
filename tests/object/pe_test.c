/* Windows' programs and objects, through the commands. Addresses come from llvm-objdump, and lines
 * from the source. */
#include "support/test.h"

#define SOURCE FIXTURES "/pe/library.cc"
#define LLVM "PATH=/usr/lib/llvm-22/bin:$PATH; "
#define COMPILE \
    "clang -O2 -DFACTOR=5 -fno-exceptions -ffunction-sections -c $FIXTURES/pe/library.cc -o a.obj"
#define LINK "lld-link /dll /noentry a.obj"

static const struct {
    const char *cpu, *machine; /* for clang, and for llvm-dlltool */
} targets[] = {{"x86_64", "i386:x86-64"}, {"i686", "i386"}, {"aarch64", "arm64"}};

/* Makes a.obj, and from it a DLL. */
static void build(size_t target, const char *flags, const char *link_flags, const char *name) {
    run(LLVM "llvm-dlltool -m %s -d $FIXTURES/pe/outside.def -l outside.lib && " COMPILE
             " --target=%s-pc-windows-msvc %s && " LINK " outside.lib %s /out:%s",
        targets[target].machine, targets[target].cpu, flags, link_flags, name);
}

/* The address of the first instruction that matches, at or after the line that matches `from`. */
static const char *address_in(const char *file, const char *from, const char *instruction) {
    return run(LLVM "llvm-objdump -d --no-show-raw-insn %s | sed -n '/%s/,$p' | grep -E -m1 '%s' | "
                    "sed -E 's/^ *([0-9a-f]+):.*/0x\\1/' | tr -d '\\n'; true",
               file, from, instruction);
}

static const char *import_call(const char *file) {
    return address_in(file, "plain>:", "\t(call|blr)");
}

static const char *frames_of_import_call(void) {
    return format("notify(int)\nlibrary.cc:%u\nplain\nlibrary.cc:%u\n",
                  line_of(SOURCE, "in notify"), line_of(SOURCE, "calls notify"));
}

static void dwarf_gives_inlined_calls_on_each_processor(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        build(i, "-gdwarf", "/debug:dwarf /base:0x20000000", "a.dll");
        const char *call = import_call("a.dll"), *frames = frames_of_import_call();
        assert_string_equal(run("$COMPAT/addr2line -Cfis -e a.dll %s", call), frames);
        assert_string_equal(run("$COMPAT/addr2line --relative-address -Cfis -e a.dll $(printf %%x "
                                "$((%s - 0x20000000)))",
                                call),
                            frames);
        assert_string_equal(
            run("$COMPAT/llvm-symbolizer --relative-address -e a.dll $((%s - 0x20000000))", call),
            run(LLVM "llvm-symbolizer-22 -e a.dll %s", call));
        assert_string_equal(
            run("strata index a.dll >&2 && $COMPAT/addr2line -Cfis -e a.dll %s", call), frames);
    }
}

static void dwarf_from_windows_has_absolute_paths_of_its_own(void **state) {
    (void)state;
    run("mkdir -p sdk; echo 'static int get(volatile int *p) { return *p; }' > sdk/get.h");
    write_file("main.c", "#include <get.h>\nint f(int *p) { return get(p); }\n");
    for (int version = 4; version <= 5; version++) {
        run(LLVM "clang -O2 -gdwarf-%d --target=x86_64-windows-gnu -I$PWD/sdk -c main.c -o a.obj "
                 "-ffile-prefix-map=$PWD/sdk=C:/sdk '-fdebug-compilation-dir=D:\\work'",
            version);
        assert_string_equal(run("$COMPAT/addr2line -i -e a.obj 0"),
                            "C:/sdk/get.h:1\nD:\\work/main.c:2\n");
    }
}

static void an_object_shows_each_function_with_its_own_lines(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        build(i, "-gdwarf", "", "a.dll");
        const char *area = run("strata show a.obj Box::area");
        assert_contains(area, format("library.cc:%u", line_of(SOURCE, "in area")));
        assert_contains(run("strata list a.obj | grep ^sum"),
                        format("library.cc:%u", line_of(SOURCE, "int sum(")));
        const char *plain = run("strata show a.obj plain");
        assert_matches(plain, "(rip \\+ |\\[4\\*e.. \\+ |:lo12:)table");
        assert_matches(plain, "__imp__?through_slot");
        assert_contains(plain, "inlined notify");
    }
}

/* Past 65,279 sections, the assembler writes the other form of header and symbols. */
static void a_big_object_is_read(void **state) {
    (void)state;
    run("for i in $(seq 66000); do echo \".section .d$i,\\\"dr\\\"\"; done > big.s && "
        "printf '.section .last,\"xr\"\\n.globl last\\nlast: call other\\nret\\n' >> big.s && "
        "clang-22 --target=x86_64-pc-windows-msvc -c big.s -o big.obj");
    assert_memory_equal(read_file("big.obj").data, "\0\0\xff\xff", 4);
    assert_matches(run("strata show big.obj last"), "call +other$");
}

static void imports_are_named_in_a_stripped_file(void **state) {
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
        build(i / 2, "", i % 2 ? "/delayload:outside.dll" : "", "a.dll");
        assert_contains(run("strata show a.dll plain"), "__imp_through_slot");
        const char *measure = run("strata show a.dll measure");
        assert_matches(measure, "(call|bl) +through_thunk$");
        assert_contains(measure, "__imp_outside_ordinal_23");
        assert_contains(measure, "\"measured\"");
    }
}

static void an_export_does_not_lend_its_name_to_the_code_after_it(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        build(i, "", "/debug:symtab", "named.dll");
        build(i, "", "", "a.dll");
        assert_contains(run("$COMPAT/addr2line -fe a.dll %s", import_call("named.dll")), "plain\n");
        const char *inside = address_in("named.dll", "unexported.*>:", "\t");
        assert_contains(run("$COMPAT/addr2line -Cfe named.dll %s", inside), "::unexported(");
        assert_string_equal(run("$COMPAT/addr2line -fe a.dll %s", inside), "??\n??:0\n");
    }
}

static void a_debug_link_is_followed_but_not_to_another_build(void **state) {
    (void)state;
    build(0, "-gdwarf", "/debug:dwarf /build-id:no", "a.dll");
    const char *call = import_call("a.dll");
    run(LLVM "llvm-objcopy --only-keep-debug a.dll a.debug && "
             "llvm-objcopy --strip-all --add-gnu-debuglink=a.debug a.dll");
    assert_string_equal(run("$COMPAT/addr2line -Cfis -e a.dll %s", call), frames_of_import_call());
    build(0, "-gdwarf -O1", "/debug:dwarf /build-id:no", "a.debug");
    Outcome outcome = attempt("$COMPAT/addr2line -fis -e a.dll %s", call);
    assert_string_equal(outcome.out, "plain\n??:?\n");
    assert_contains(outcome.err, "a.debug: refused");
}

static void a_pdb_is_found_in_each_place_but_not_another_builds(void **state) {
    (void)state;
    build(0, "-g -gcodeview", "/debug '/pdbaltpath:C:\\out\\Lib.pdb' /pdb:saved.pdb", "a.dll");
    const char *call = import_call("a.dll");
    const char *line = format("library.cc:%u", line_of(SOURCE, "in notify"));
    const char *key = run(LLVM "llvm-pdbutil dump -summary saved.pdb | grep GUID: | "
                               "cut -d: -f2 | tr -cd 0-9A-F; printf 1");
    const char *places[] = {"Lib.pdb", "a.pdb", "store/Lib.pdb",
                            format("store/Lib.pdb/%s/Lib.pdb", key),
                            format("store/li/lib.pdb/%s/lib.pdb", key)};
    const char *ask = format("strata symbolize --debug-dir store a.dll %s", call);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        run("install -D saved.pdb %s", places[i]);
        assert_contains(run("%s; rm -rf store %s", ask, places[i]), line);
    }
    build(0, "-g -gcodeview -O1", "/debug /pdb:Lib.pdb", "other.dll");
    Outcome outcome = attempt("%s", ask);
    assert_lacks(outcome.out, "library.cc");
    assert_matches(outcome.err, "Lib.pdb: refused: .*GUID differs");
}

static void microsofts_thunks_tables_and_chains_are_understood(void **state) {
    (void)state;
    run("clang-22 --target=x86_64-pc-windows-msvc -c $FIXTURES/pe/microsoft.s -o a.obj "
        "&& " LLVM LINK " /out:a.dll");
    assert_int_equal(count_occurrences(run("strata list a.dll"), "\n"), 3); /* and the leaf */
    const char *choose = run("strata show a.dll choose");
    assert_contains(choose, "12 instructions");
    assert_contains(choose, "[rip + __ImageBase]");
    assert_matches(choose, "jmp +split$");
    assert_int_equal(count_occurrences(choose, "@IMGREL\n"), 3);
    const char *split = run("strata show a.dll split");
    assert_contains(split, "10 instructions");
    assert_matches(split, "mov +eax, 22$");

    run("clang-22 --target=aarch64-pc-windows-msvc -c $FIXTURES/pe/microsoft_arm64.s -o a.obj "
        "&& " LLVM LINK " /out:a.dll");
    choose = run("strata show a.dll choose");
    assert_contains(choose, "12 instructions");
    assert_int_equal(count_occurrences(choose, ".byte   (.L"), 3);
}

static void clangs_table_is_found_when_its_address_is_taken_early(void **state) {
    (void)state;
    write_file("a.s", ".globl f\nf: lea 3f(%rip), %rdx\n.rept 20\ninc %ecx\n.endr\n"
                      "movslq (%rdx,%rcx,4), %rax\nadd %rdx, %rax\njmp *%rax\n"
                      "1: ret\n2: ret\n3: .long 1b - 3b, 2b - 3b\n");
    run(LLVM "clang --target=x86_64-pc-windows-msvc -c a.s -o a.obj && " LINK
             " /export:f /out:a.dll");
    const char *list = run("strata list a.dll");
    assert_matches(list, "^f +26 instructions");
    assert_int_equal(count_occurrences(list, "\n"), 1);
}

static void a_diff_finds_only_the_function_that_changed(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        build(i, "-gdwarf", "/debug:dwarf", "a.dll");
        build(i, "-gdwarf", "/debug:dwarf /base:0x30000000 /functionpadmin:64", "moved.dll");
        assert_int_equal(attempt("strata diff a.dll moved.dll").status, 0);
        build(i, "-gdwarf -UFACTOR -DFACTOR=77", "/debug:dwarf /base:0x30000000", "b.dll");
        const char *diff = attempt("strata diff a.dll b.dll").out;
        assert_contains(diff, "sum");
        assert_lacks(diff, "measure");
        assert_lacks(diff, "plain");
    }
}

static void size_accounts_for_each_byte(void **state) {
    (void)state;
    build(0, "-gdwarf", "/debug:dwarf", "a.dll");
    assert_contains(run("strata size a.dll | tr -d ,"),
                    format("%zu  100.0%%", read_file("a.dll").size));
    assert_matches(run("strata size a.dll --by data"), "^ *400 .* table ");
}

static void go_programs_have_lines_and_keep_their_names_when_stripped(void **state) {
    (void)state;
    write_file("main.go", "package main\n\nfunc main() {\n\tprintln(1)\n}\n");
    run("export GOOS=windows GOARCH=amd64 GOCACHE=$PWD/cache GOPATH=$PWD/path GOFLAGS=; "
        "go build -o a.exe main.go && go build -ldflags=-s -o stripped.exe main.go");
    assert_contains(run("strata show a.exe main.main"), "main.go:4");
    assert_matches(run("strata show stripped.exe main.main"), "call +runtime.printint$");
}

static void a_file_that_is_cut_short_says_so(void **state) {
    (void)state;
    build(0, "", "", "a.dll");
    for (unsigned size = 100; size < 2000; size *= 2) {
        Outcome outcome = attempt("head -c %u a.dll > cut.dll; strata list cut.dll", size);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, "cut.dll: is cut short");
    }
}

static void a_source_for_windows_is_shown_as_assembly_and_as_machine_code(void **state) {
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
        const char *show =
            format("strata show " SOURCE " $name --compiler clang-22 --view %s -- -DFACTOR=5 "
                   "--target=%s-pc-windows-msvc",
                   i % 2 ? "machine" : "asm", targets[i / 2].cpu);
        assert_contains(run("name=measure; %s", show), "unexported(shapes::Box<int> const&)");
        assert_contains(run("name=__delayLoadHelper2; %s", show), "return *slot");
        const char *plain = run("name=plain; %s", show);
        if (i != 2) assert_contains(plain, "inlined notify"); /* not in i386's assembly */
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dwarf_gives_inlined_calls_on_each_processor),
        cmocka_unit_test(dwarf_from_windows_has_absolute_paths_of_its_own),
        cmocka_unit_test(an_object_shows_each_function_with_its_own_lines),
        cmocka_unit_test(a_big_object_is_read),
        cmocka_unit_test(imports_are_named_in_a_stripped_file),
        cmocka_unit_test(an_export_does_not_lend_its_name_to_the_code_after_it),
        cmocka_unit_test(a_debug_link_is_followed_but_not_to_another_build),
        cmocka_unit_test(a_pdb_is_found_in_each_place_but_not_another_builds),
        cmocka_unit_test(microsofts_thunks_tables_and_chains_are_understood),
        cmocka_unit_test(clangs_table_is_found_when_its_address_is_taken_early),
        cmocka_unit_test(a_diff_finds_only_the_function_that_changed),
        cmocka_unit_test(size_accounts_for_each_byte),
        cmocka_unit_test(go_programs_have_lines_and_keep_their_names_when_stripped),
        cmocka_unit_test(a_source_for_windows_is_shown_as_assembly_and_as_machine_code),
        cmocka_unit_test(a_file_that_is_cut_short_says_so),
    };
    return RUN_TESTS(tests);
}
