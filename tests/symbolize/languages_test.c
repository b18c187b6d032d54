/* Real programs in each language: names and lines by the source, every address by LLVM. */
#include "symbolize/probe.h"

#include <inttypes.h>

/* The outermost name is left out, since LLVM takes it from the symbol table; so is what LLVM has no
 * line for. Both sides become a line of text for each address. */
#define LLVM_FRAMES                                                                 \
    "[.Symbol[] | [.FunctionName, (.FileName | split(\"/\")[-1]), .Line, .Column, " \
    ".Discriminator]]"
#define OUR_FRAMES                                                                      \
    "[.frames[] | [.linkage_name, (.file // \"\" | split(\"/\")[-1]), .line, .column, " \
    ".discriminator]]"
#define COMPARABLE " | if .[0][2] == 0 then [] else .[-1][0] = \"\" | .[1:][][4] = 0 end"

static void agrees_with_llvm(const char *binary, unsigned step) {
    write_text_addresses(binary, step, "addresses");
    run("llvm-symbolizer-22 --no-demangle --output-style=JSON -e %s <addresses | jq -c '%s' "
        ">theirs",
        binary, LLVM_FRAMES COMPARABLE);
    run("strata symbolize --json %s <addresses | tee plain | jq -c '%s' >ours", binary,
        OUR_FRAMES COMPARABLE);
    assert_string_equal(attempt("diff theirs ours 2>&1 | head -20").out, "");
    run("test $(grep -c '^\\[\\[' ours) -gt 50");

    run("strata index %s && strata symbolize --json %s <addresses | cmp - plain", binary, binary);
}

static void check_function(const char *binary, const char *symbol, const char *name,
                           const char *file, const char *marker) {
    const char *said =
        run("strata symbolize %s %" PRIx64 " | tail -1", binary, symbol_address(binary, symbol));
    assert_contains(said, format(" %s at ", name));
    assert_matches(said, format("%s:%u(:[0-9]+)?$", file,
                                line_of(format("%s/%s", SYMBOLIZE_FIXTURES, file), marker)));
}

static void check_shapes(const char *folder, const char *commands) {
    build_in(folder, commands);
    const char *binary = format("%s/out", folder);
    check_function(binary, "_ZNK8geometry3BoxIiE4areaEv", "geometry::Box<int>::area() const",
                   "shapes.cc", "the area");
    /* gcc gives these two no linkage name, and the second is inside a class inside a function. */
    check_function(binary, "_ZN8geometryL9perimeterERKNS_3BoxIiEE",
                   "geometry::perimeter(geometry::Box<int> const&)", "shapes.cc", "the perimeter");
    check_function(binary, "_ZZ4mainEN5Local5twiceEi", "main::Local::twice(int)", "shapes.cc",
                   "// local");
    agrees_with_llvm(binary, 3);
}

static void cxx_by_gcc(void **state) {
    (void)state;
    check_shapes("gcc", "g++ -g -gz -O2 -fno-ipa-sra shapes.cc -o out");
}

static void cxx_by_gcc_split_with_type_units(void **state) {
    (void)state;
    build_in("split",
             "g++ -g -O2 -fno-ipa-sra -fdebug-types-section -gsplit-dwarf shapes.cc -o out");
    /* The code is that of the test above, and so must the answers be. */
    write_text_addresses("split/out", 3, "addresses");
    const char *split = run("$COMPAT/addr2line -fis -e split/out <addresses");
    assert_contains(split, "shapes.cc:");
    assert_string_equal(split, run("$COMPAT/addr2line -fis -e gcc/out <addresses"));
}

static void cxx_by_clang(void **state) {
    (void)state;
    build_in("clang", "clang++ -g -O2 -fdebug-info-for-profiling shapes.cc -o out");
    check_function("clang/out", "_ZZ4mainEN5Local5twiceEi", "main::Local::twice(int)", "shapes.cc",
                   "// local");
    agrees_with_llvm("clang/out", 3);
}

static void rust_in_both_manglings(void **state) {
    (void)state;
    build_in("rust", "rustc -g -O -Csymbol-mangling-version=v0 tally.rs -o v0 && "
                     "RUSTC_BOOTSTRAP=1 rustc -g -O -Zunstable-options "
                     "-Csymbol-mangling-version=legacy tally.rs -o legacy");
    const char *binaries[][2] = {{"rust/v0", "_R.*8counting5tally"},
                                 {"rust/legacy", "_ZN5tally8counting5tally.*"}};
    for (size_t i = 0; i < COUNT_OF(binaries); i++) {
        const char *said = run("strata symbolize %s %" PRIx64 " | tail -1", binaries[i][0],
                               symbol_address(binaries[i][0], binaries[i][1]));
        assert_matches(said, " tally::counting::tally at .*/tally.rs:[34]");
    }
    agrees_with_llvm("rust/v0", 101);
}

static void go_with_its_compressed_sections(void **state) {
    (void)state;
    build_in("go", "GOCACHE=$PWD/cache GOPATH=$PWD/path GOFLAGS= go build -o out tally.go");
    check_function("go/out", "main.tally", "main.tally", "tally.go", "calls triple");
    uint64_t tally = symbol_address("go/out", "main.tally");
    assert_matches(run("seq %" PRIu64 " %" PRIu64
                       " | xargs printf '%%x\\n' | strata symbolize go/out",
                       tally, tally + 16),
                   format(" main.triple at .*tally.go:%u$", line_of("go/tally.go", "// inlined")));
    agrees_with_llvm("go/out", 211);
}

static void fortran_with_a_contained_function(void **state) {
    (void)state;
    build_in("fortran", "gfortran -g tally.f90 -o out");
    check_function("fortran/out", "__counting_MOD_tally", "__counting_MOD_tally", "tally.f90",
                   "the tally");
    check_function("fortran/out", "triple.*", "triple", "tally.f90", "! contained");
    agrees_with_llvm("fortran/out", 1);
}

/* Whichever function is named, the line is that function's. */
static void folded_functions_keep_name_and_line_together(void **state) {
    (void)state;
    const char *links[] = {"-fuse-ld=lld a.o b.o", "-fuse-ld=lld b.o a.o", "-fuse-ld=gold a.o b.o",
                           "-fuse-ld=gold b.o a.o",
                           "-fuse-ld=lld -Wl,--symbol-ordering-file=<(echo second_twin) a.o b.o"};
    build_in(
        "twins",
        "clang -g -O2 -ffunction-sections -fno-asynchronous-unwind-tables -c twins.c -o a.o && "
        "clang -g -O2 -ffunction-sections -fno-asynchronous-unwind-tables -c -DSECOND_UNIT twins.c "
        "-o b.o");
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        build_in("twins", format("clang -nostdlib -Wl,--icf=all %s -o out", links[i]));
        uint64_t address = symbol_address("twins/out", "second_twin");
        assert_int_equal(address, symbol_address("twins/out", "third_twin"));
        Str said = str_of(run("$COMPAT/addr2line -fs -e twins/out %" PRIx64, address));
        Str name = str_cut(&said, '\n');
        assert_true(str_ends_with(name, "_twin"));
        unsigned line = line_of("twins/twins.c", format("KEEP int %.*s", STR_ARG(name)));
        assert_str(said, format("twins.c:%u\n", line));
    }
}

static void symbols_without_sizes_aliases_and_private_labels(void **state) {
    (void)state;
    build_in("labels",
             "as --keep-locals labels.s -o labels.o && ld --discard-none labels.o -o out");
    uint64_t start = symbol_address("labels/out", "_start");
    const char *names[] = {"_start", "_start", "exported", "exported", "??", "??",
                           "??",     "??",     "sizeless", "sizeless", "??"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(
            run("$COMPAT/addr2line -f -e labels/out %" PRIx64 " | sed -n 1p", start + i),
            format("%s\n", names[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cxx_by_gcc),
        cmocka_unit_test(cxx_by_gcc_split_with_type_units),
        cmocka_unit_test(cxx_by_clang),
        cmocka_unit_test(rust_in_both_manglings),
        cmocka_unit_test(go_with_its_compressed_sections),
        cmocka_unit_test(fortran_with_a_contained_function),
        cmocka_unit_test(folded_functions_keep_name_and_line_together),
        cmocka_unit_test(symbols_without_sizes_aliases_and_private_labels),
    };
    return RUN_TESTS(tests);
}
