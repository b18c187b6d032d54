/* Mach-O files, as clang, lld, dsymutil and Go's linker write them. What is expected comes from the
 * source, and from LLVM's tools. */
#include "support/test.h"

#include <stdlib.h>

#define SOURCE FIXTURES "/macho/program.c"
#define LLVM "PATH=/usr/lib/llvm-22/bin:$PATH; "

typedef struct {
    const char *name, *architecture, *link_flags;
} MachoLayout;

static const MachoLayout layouts[] = {
    {"arm64-chained", "arm64", "-fixup_chains"},
    {"arm64-opcodes", "arm64", "-no_fixup_chains"},
    {"x86_64-chained", "x86_64", "-fixup_chains -dylib -no_data_in_code_info"},
    {"x86_64-opcodes", "x86_64", "-no_fixup_chains"},
};

/* Makes NAME.o, NAME and NAME.dSYM. */
static void build(const MachoLayout *layout, const char *flags) {
    run(LLVM "n=%s a=%s; test -e $n || { clang -g -O2 -mllvm -aarch64-min-jump-table-entries=4 %s "
             "--target=$a-apple-macos13 -c " SOURCE " -o $n.o && "
             "ld64.lld -arch $a -platform_version macos 13 13 -undefined dynamic_lookup %s $n.o "
             "$FIXTURES/macho/system.tbd -o $n && dsymutil $n; }",
        layout->name, layout->architecture, flags, layout->link_flags);
}

static int build_all(void **state) {
    int status = scratch_enter(state);
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        build(&layouts[i], i % 2 ? "-gdwarf-5" : "-gdwarf-4");
    run(LLVM "llvm-lipo -create arm64-chained x86_64-opcodes -output both; "
             "d=Contents/Resources/DWARF; mkdir -p both.dSYM/$d; llvm-lipo -create "
             "{arm64-chained,x86_64-opcodes}.dSYM/$d/* -output both.dSYM/$d/both");
    return status;
}

static const char *address_of(const char *file, const char *symbol) {
    return run("llvm-nm-22 %s | awk '$3 == \"_%s\" { printf \"0x%%s\", $1 }'", file, symbol);
}

static const char *uuid_of(const char *file) {
    return run("llvm-dwarfdump-22 --uuid %s | awk '{ printf \"%%s\", $2 }'", file);
}

static void assert_agrees_with_llvm(const char *file) {
    run("llvm-objdump-22 -d --section=__text --no-show-raw-insn %s | "
        "sed -nE '/nop|addb/d; s/^ *([0-9a-f]+): .*/0x\\1/p' | head -3000 > all; "
        "llvm-symbolizer-22 --obj %s -a --output-style=GNU < all | grep -B2 ':[1-9]' | grep ^0x > "
        "known",
        file, file);
    const char *ask = "--output-style=GNU --functions=none --obj";
    const char *expected = run("llvm-symbolizer-22 %s %s < known", ask, file);
    assert_true(count_occurrences(expected, "\n") > 40);
    assert_string_equal(run("$COMPAT/llvm-symbolizer %s %s < known", ask, file), expected);
}

static void addresses_have_the_lines_that_llvm_gives(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        assert_agrees_with_llvm(layouts[i].name);
        assert_agrees_with_llvm(format("%s.o", layouts[i].name));
    }
    run("cp -r arm64-chained.dSYM indexed.dSYM; cp arm64-chained indexed; strata index indexed");
    assert_agrees_with_llvm("arm64-chained");
}

/* Xcode's dsymutil leaves such a unit where it has dropped all of an object's code. */
static void a_unit_that_is_only_a_header_is_no_damage(void **state) {
    (void)state;
    write_file("empty.s", ".section __DWARF,__debug_info,regular,debug\n"
                          ".long 7\n.short 4\n.long 0\n.byte 8\n");
    run("t=--target=arm64-apple-macos13; clang-22 $t -gdwarf-4 -S " SOURCE " -o - | "
        "cat - empty.s | clang-22 $t -c -x assembler - -o empty.o");
    Outcome outcome = attempt("strata symbolize empty.o %s", address_of("empty.o", "greet"));
    assert_contains(outcome.out, "program.c:");
    assert_string_equal(outcome.err, "");

    write_file("pair.c", "struct pair { int a, b; } pair;\n");
    run("t=--target=arm64-apple-macos13; clang-22 $t -gdwarf-4 -S pair.c -o - | "
        "cat empty.s - | clang-22 $t -c -x assembler - -o after.o");
    assert_contains(run("strata layout after.o pair"), "8 bytes");
}

static void assert_names_everything(const char *file) {
    const char *greet = run("strata show %s greet", file);
    assert_matches(greet, "(call|bl) +puts( |$)");
    assert_contains(greet, "\"and welcome\"");
    assert_contains(greet, "\"good evening\""); /* through a pointer that dyld moves */
    const char *choose = run("strata show %s choose", file);
    assert_matches(choose, "(call|bl) +hidden( |$)");
    assert_matches(choose, "\\.quad +report$"); /* and one that it binds */
    assert_true(count_occurrences(choose, "-.L") >= 6);
    assert_lacks(choose, "not a known instruction");
    const char *hidden = run("strata show %s hidden", file);
    assert_matches(hidden, "imported_level@GOTPCREL|:got:imported_level");
    assert_contains(hidden, "counts");
    assert_contains(hidden, "depth");
    assert_contains(run("strata show %s main", file), "scale");
}

static void code_is_shown_with_names(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        assert_names_everything(layouts[i].name);
        assert_names_everything(format("%s.o", layouts[i].name));
    }
}

static void stripped_functions_are_kept_apart(void **state) {
    (void)state;
    run("mkdir bare; llvm-strip-22 -x x86_64-chained -o bare/library");
    const char *hidden = address_of("x86_64-chained", "hidden");
    assert_contains(run("strata list bare/library"),
                    format("sub_%llx", strtoull(hidden, NULL, 16)));
    assert_contains(run("strata symbolize bare/library %s", hidden), "??");
    assert_contains(run("strata symbolize bare/library --debug-dir . %s", hidden), "hidden at ");

    build(&(MachoLayout){"bare/unlisted", "arm64", "-no_function_starts"}, "");
    hidden = address_of("bare/unlisted", "hidden");
    run("rm -r bare/unlisted.dSYM; llvm-strip-22 -x bare/unlisted");
    assert_contains(run("strata list bare/unlisted"),
                    format("sub_%llx", strtoull(hidden, NULL, 16)));
}

static void a_dsym_is_found_by_its_uuid(void **state) {
    (void)state;
    const char *main = address_of("arm64-opcodes", "main");
    run("mkdir -p T.app/Contents/MacOS lone renamed archive/dSYMs; cp arm64-opcodes lone/tool; "
        "cp arm64-opcodes T.app/Contents/MacOS; cp arm64-opcodes renamed/tool; "
        "for to in T.app.dSYM renamed/old.dSYM archive/dSYMs; do cp -r arm64-opcodes.dSYM $to; "
        "done; "
        "p=store/$(echo %s | sed 's/^..../&-/' | tr - /); mkdir -p ${p%%/*}; "
        "cp arm64-opcodes.dSYM/*/*/DWARF/* $p",
        uuid_of("arm64-opcodes"));
    Outcome alone = attempt("strata symbolize lone/tool %s", main);
    assert_lacks(alone.out, "program.c");
    assert_matches(alone.err, "lone/tool: its dSYM was not found.*dsymutil");
    assert_string_equal(
        attempt("$COMPAT/addr2line -e lone/tool %s; $COMPAT/llvm-symbolizer -e lone/tool %s; "
                "llvm-strip-22 -S lone/tool -o lone/plain; strata symbolize lone/plain %s",
                main, main, main)
            .err,
        "");
    static const char *const ways[] = {
        "T.app/Contents/MacOS/arm64-opcodes", "renamed/tool",
        "lone/tool --debug-dir archive",      "lone/tool --debug-dir store",
        "lone/tool --debug-dir T.app.dSYM",   "T.app.dSYM/"};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        assert_contains(run("strata symbolize %s %s", ways[i], main), "program.c:");
    run("cd T.app.dSYM/*/*/DWARF; mv * T; touch Helper Updater");
    assert_contains(run("strata symbolize T.app.dSYM %s", main), "program.c:");
}

static void the_dsym_of_another_build_is_refused(void **state) {
    (void)state;
    run("mkdir old");
    build(&(MachoLayout){"old/tool", "arm64", ""}, "-DFACTOR=77");
    run("cp arm64-chained old/tool");
    Outcome outcome = attempt("strata symbolize old/tool %s", address_of("old/tool", "main"));
    assert_contains(outcome.out, "main");
    assert_lacks(outcome.out, "program.c");
    assert_contains(outcome.err, "refused: it is from another build than old/tool");
}

static void a_slice_is_chosen_by_name_or_by_uuid(void **state) {
    (void)state;
    assert_contains(attempt("strata list both").err, "with code for x86_64 and arm64");
    assert_contains(attempt("strata list both:arm64e").err, "has no code for arm64e");
    assert_contains(attempt("strata list arm64-chained:x86_64").err, "only for arm64");
    assert_matches(run("strata show both:arm64 greet"), "bl +puts");
    assert_matches(run("strata show both --arch x86_64 greet"), "call +puts");

    const char *hidden = address_of("arm64-chained", "hidden");
    const char *expected = run("llvm-symbolizer-22 --obj both:arm64 %s", hidden);
    assert_matches(expected, "^hidden\n.*program.c");
    assert_string_equal(run("$COMPAT/llvm-symbolizer 'both:arm64 %s'", hidden), expected);
    assert_string_equal(run("$COMPAT/llvm-symbolizer --default-arch=arm64 --obj both %s", hidden),
                        expected);
    assert_string_equal(
        run("$COMPAT/llvm-symbolizer --dsym-hint=both.dSYM --build-id=$(echo %s | tr -d -) %s",
            uuid_of("arm64-chained"), hidden),
        expected);
}

static void a_crash_report_chooses_its_slice(void **state) {
    (void)state;
    unsigned long long offset =
        strtoull(address_of("arm64-chained", "hidden"), NULL, 16) - 0x100000000;
    write_file("crash.txt",
               format("Thread 0 Crashed:\n0   both  \t0x%llx 0x104000000 + %llu\n\nBinary Images:\n"
                      "  0x104000000 - 0x104003fff both (*) <%s> /Users/someone/both\n",
                      0x104000000 + offset, offset, uuid_of("arm64-chained")));
    run("mkdir builds; cp both builds/renamed; cp -r both.dSYM builds");
    static const char *const ways[] = {"--binary both", "--binary both.dSYM",
                                       "--binary builds/renamed", "--binary builds",
                                       "--debug-dir builds"};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        assert_matches(run("strata trace %s crash.txt", ways[i]), "hidden.*program.c:");
}

static void builds_are_compared_and_measured(void **state) {
    (void)state;
    run("strata diff x86_64-chained x86_64-opcodes; strata diff arm64-chained arm64-opcodes");
    build(&(MachoLayout){"changed", "arm64", ""}, "-DFACTOR=77");
    Outcome outcome = attempt("strata diff arm64-chained changed");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.out, "main");
    assert_lacks(outcome.out, "choose");
    write_file("rules", "greet: no-calls\n");
    assert_int_equal(attempt("strata check changed rules").status, 1);
    assert_matches(run("strata size changed --by data"), "400 .*counts");
    assert_contains(run("strata size changed --by section"), "__TEXT,__text");
}

static void go_programs_have_lines_in_compressed_sections(void **state) {
    (void)state;
    write_file("hello.go", "package main\n\nfunc main() {\n\tprintln(\"hello\")\n}\n");
    run("GOOS=darwin GOARCH=arm64 GOCACHE=$PWD/go-cache go build -o hello hello.go");
    assert_matches(run("strata symbolize hello %s", address_of("hello", "main.main")),
                   "main.main at .*hello.go:3");
    assert_matches(run("strata show hello main.main"), "bl +runtime.printstring");
}

static void a_source_is_shown_for_macos(void **state) {
    (void)state;
    const char *target = "--compiler clang-22 -- --target=arm64-apple-macos13";
    assert_matches(run("strata show " SOURCE " greet %s", target), "bl +_puts");
    assert_matches(run("strata show " SOURCE " greet --view machine %s", target), "bl +puts");
}

static void damage_is_named(void **state) {
    (void)state;
    static const struct {
        const char *make, *cause;
    } cases[] = {
        {"head -c 100 arm64-chained", "too few to hold its load commands"},
        {"head -c 5000 arm64-chained", "is cut short"},
        {"head -c 5000 both", "too few to hold its slices"},
        {"printf '\\xca\\xfe\\xba\\xbe\\0\\0\\0\\x28'", "over the limit of 32"},
        {"printf '\\xca\\xfe\\xba\\xbe\\0\\0\\0\\x3d'", "is not an ELF file"}, /* a Java class */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt("%s > damaged; strata symbolize damaged 0", cases[i].make);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i].cause);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_have_the_lines_that_llvm_gives),
        cmocka_unit_test(a_unit_that_is_only_a_header_is_no_damage),
        cmocka_unit_test(code_is_shown_with_names),
        cmocka_unit_test(stripped_functions_are_kept_apart),
        cmocka_unit_test(a_dsym_is_found_by_its_uuid),
        cmocka_unit_test(the_dsym_of_another_build_is_refused),
        cmocka_unit_test(a_slice_is_chosen_by_name_or_by_uuid),
        cmocka_unit_test(a_crash_report_chooses_its_slice),
        cmocka_unit_test(builds_are_compared_and_measured),
        cmocka_unit_test(go_programs_have_lines_in_compressed_sections),
        cmocka_unit_test(a_source_is_shown_for_macos),
        cmocka_unit_test(damage_is_named),
    };
    return cmocka_run_group_tests(tests, build_all, scratch_leave);
}
