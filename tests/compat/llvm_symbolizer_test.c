/* Against llvm-symbolizer, and against the source where that has no answer. */
#include "support/test.h"

#define SHAPES FIXTURES "/compat/shapes.cc"
#define OURS "$COMPAT/llvm-symbolizer"
#define THEIRS "llvm-symbolizer-22"

/* Builds `shapes`, and lists requests for all its code, frames and data in files of those names. */
static void build_shapes(const char *compiler) {
    /* A copy, as LLVM ignores -s for a name that the compiler recorded as absolute. */
    run("cp " SHAPES " .; %s -g shapes.cc -o shapes; llvm-nm-22 -S shapes > symbols; "
        "awk '$3 ~ /[tT]/ && $2 !~ /^0+$/' symbols | while read start size rest; do "
        "  seq $((0x$start)) 3 $((0x$start + 0x$size - 1)); done | xargs printf '0x%%x\\n' > code; "
        "sed 's/^/FRAME /' code > frames; "
        "awk '$3 ~ /[bBdD]/ && $2 !~ /^0+$/ {print \"DATA 0x\" $1}' symbols > data",
        compiler);
}

static void same_as_llvm(const char *arguments) {
    run(OURS " %s > ours; " THEIRS " %s > theirs; test -s ours && diff ours theirs >&2", arguments,
        arguments);
}

static void answers_alike_for_every_compiler(void **state) {
    (void)state;
    const char *const compilers[] = {
        "clang++-22 -O0",
        "clang++-22 -O2 -gdwarf-4",
        "g++ -O2 -gdwarf-4",
        ("clang++-22 -O1 --target=aarch64-linux-gnu -fsanitize=hwaddress -shared -fPIC -nostdlib "
         "-fuse-ld=lld"),
    };
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        build_shapes(compilers[i]);
        same_as_llvm("-e shapes < <(cat code frames data)");
    }
    /* The last has tag offsets. */
    assert_matches(read_file("ours").data, " [0-9]+ [0-9]+$");
}

static void prints_every_style_alike(void **state) {
    (void)state;
    build_shapes("clang++-22 -O2 -Wl,--build-id=0xaabbccdd");
    run("{ cat code frames data; printf '%%s\\n' work work+4 nowhere 0 'DATA 0' 'FRAME 0' , 4096; "
        "} > all");
    write_file("options", "--no-demangle -a");
    const char *const options[] = {
        "",
        "-pa",
        "--verbose",
        "--no-inlines",
        "-f=short",
        "--functions=none -p",
        "-s",
        "--relativenames",
        "--output-style=GNU",
        "--output-style=GNU --inlining=false",
        "--output-style=GNU --verbose",
        "--output-style=JSON",
        "--output-style=JSON -p",
        "--inlining -demangle=false --output-style=JSON",
        "--demangle --inlines --default-arch=x86_64",
        "@options",
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        same_as_llvm(format("-e=shapes %s < all", options[i]));
    same_as_llvm("--obj=shapes --print-source-context-lines=3 work main");
    same_as_llvm("--obj=shapes --print-source-context-lines=4 --output-style=JSON -p $(tail -1 "
                 "code) 'DATA 0'");
    same_as_llvm("--exe shapes -a --adjust-vma=0x10 $(($(tail -1 code) + 16))");
    assert_contains(run("LLVM_SYMBOLIZER_OPTS='-p -s' " OURS " -e shapes work"),
                    "work at shapes.cc:");
}

static void takes_modules_in_requests(void **state) {
    (void)state;
    run("cp shapes 'two words'; mkdir -p store/.build-id/aa; cp shapes "
        "store/.build-id/aa/bbccdd.debug; "
        "for module in shapes '\"two words\"' \"'shapes'\" FILE:shapes BUILDID:aabbccdd absent "
        "BUILDID:0102; do "
        "  echo \"CODE $module $(tail -1 code)\"; echo \"$module  $(tail -1 code)\"$'\\r'; "
        "  echo \"DATA $module 0\"; done > requests");
    same_as_llvm("--debug-file-directory=store < requests");
    same_as_llvm("--debug-file-directory=store --build-id=aabbccdd < code");
    same_as_llvm("--output-style=JSON 'absent 0x1' 'shapes 0'");
    assert_string_equal(run(OURS " \"two words $(tail -1 code)\""),
                        run(THEIRS " -e shapes $(tail -1 code)"));
    assert_int_equal(count_occurrences(attempt(OURS " < requests").err, "'absent': No such file"),
                     1);
}

static void knows_the_variables_that_llvm_misses(void **state) {
    (void)state;
    const char *const compilers[] = {"clang++-22 -O2", "clang++-22 -O2 -gdwarf-4", "g++ -O2",
                                     "g++ -O2 -gdwarf-4"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        build_shapes(compilers[i]);
        const char *whole = run("cat frames data | " OURS " -e shapes");
        assert_matches(whole, format("^space::grid\n[0-9]+ 96\n.*shapes.cc:%u$",
                                     line_of(SHAPES, "grid's definition")));
        assert_matches(whole, format("^plain\n[0-9]+ 4\n.*shapes.cc:%u$",
                                     line_of(SHAPES, "plain's definition")));
        assert_matches(whole, format("^fill\nscratch\n.*shapes.cc:%u\n-?[0-9]+ 10 \\?\\?$",
                                     line_of(SHAPES, "scratch's definition")));
        build_shapes(format("rm -f *.dwo *.dwp; %s -gsplit-dwarf", compilers[i]));
        assert_string_equal(run("cat frames data | " OURS " -e shapes"), whole);
        if (i > 1) continue;
        run("llvm-dwp-22 *.dwo -o shapes.dwp && rm *.dwo");
        assert_string_equal(run("cat frames data | " OURS " -e shapes"), whole);
    }
}

static void names_clones_alike(void **state) {
    (void)state;
    const char *const compilers[] = {"gcc -xc", "g++"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("cp $FIXTURES/compat/clones.c .; %s -O2 -gdwarf-4 clones.c -o clones; "
            "nm clones | awk '/constprop|cold/ {print \"0x\" $1}' > code",
            compilers[i]);
        same_as_llvm("-e clones < code");
        assert_contains(read_file("ours").data, ".constprop.0");
        assert_contains(read_file("ours").data, ".cold");
        same_as_llvm("-e clones --no-demangle --no-inlines < code");
        same_as_llvm("-e clones -f=short < code");
    }
}

static void skips_line_zero_alike(void **state) {
    (void)state;
    build_shapes("clang++-22 -O2");
    const char *const options[] = {"--verbose", "--output-style=JSON", "--output-style=GNU", "-p"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        same_as_llvm(format("-e shapes --skip-line-zero %s < code", options[i]));
    assert_contains(read_file("ours").data, " (approximate)");
}

static void filters_markup_alike(void **state) {
    (void)state;
    build_shapes("clang++-22 -O2 -Wl,--build-id=0xaabbccdd");
    run("mkdir -p store/.build-id/aa; cp shapes store/.build-id/aa/bbccdd.debug; "
        "{ cat $FIXTURES/compat/markup.txt; "
        "  while read at; do printf '{{{bt:%%d:0x%%x}}} at {{{pc:0x%%x}}}\\r\\n' "
        "    $((n++)) $((at + 0x70001)) $((at + 0x70000)); done < code; "
        "  while read kind at; do printf '\\e[1m\\e[34m{{{data:0x%%x}}}\\n' $((at + 0x70000)); "
        "  done < data; printf '{{{reset}}}\\n{{{pc:0x71000}}}'; } > log");
    same_as_llvm("--filter-markup --debug-file-directory=store --color < log");
    same_as_llvm("--filter-markup --debug-file-directory=store < log");
    assert_matches(read_file("ours").data, "^ +#[0-9]+\\.1 +0x.*shapes.cc:");
}

static void refuses_what_it_cannot_do(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"--nonsense", "nonsense"},    {"-e absent 0", "No such file"},
        {"--color=red", "red"},        {"--output-style=XML", "XML"},
        {"--adjust-vma=x", "integer"}, {"-e shapes --build-id=aa", "both"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt(OURS " %s", cases[i][0]);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.err, cases[i][1]);
    }
    Outcome mistaken = attempt(OURS " shapes 'shapes 0xZ'");
    assert_string_equal(mistaken.out, "??\n??:0:0\n\n??\n??:0:0\n\n");
    assert_contains(mistaken.err, "expected a number");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_alike_for_every_compiler),
        cmocka_unit_test(prints_every_style_alike),
        cmocka_unit_test(takes_modules_in_requests),
        cmocka_unit_test(knows_the_variables_that_llvm_misses),
        cmocka_unit_test(names_clones_alike),
        cmocka_unit_test(skips_line_zero_alike),
        cmocka_unit_test(filters_markup_alike),
        cmocka_unit_test(refuses_what_it_cannot_do),
    };
    return RUN_TESTS(tests);
}
