/* Relocation tables in each encoding, and what is said of those that can't be applied. */
#include "object/relocations.h"
#include "symbolize/probe.h"

#include <inttypes.h>

#define CREL "-Wa,--crel,--allow-experimental-crel"
#define STB_IMAGE "-DSTB_IMAGE_IMPLEMENTATION -xc /usr/include/stb/stb_image.h"

/* As `llvm-readelf -r` has them: offset, type, and the addend with its sign. */
static const char *list_relocations(const char *path) {
    ObjectFile *file = object_file_create(path, false, NULL);
    Buffer text = {0};
    for (size_t i = 0; i < file->relocation_table_count; i++) {
        const RelocationTable *table = &file->relocation_tables[i];
        RelocationIterator relocations = {.table = table};
        for (const ObjectRelocation *entry; (entry = relocation_next(&relocations));)
            buffer_printf(&text, "%016" PRIx64 " %08x%08x %c %" PRIx64 "\n",
                          entry->address - table->section->address, entry->symbol, entry->type,
                          entry->addend < 0 ? '-' : '+', imaxabs(entry->addend));
    }
    const char *listed = format("%s", buffer_text(&text));
    buffer_deinit(&text);
    object_file_destroy(file);
    return listed;
}

static void crel_is_read_as_llvm_reads_it(void **state) {
    (void)state;
    run("clang-22 -g -ffunction-sections -c " CREL " " STB_IMAGE " -o crel.o");
    assert_contains(run("llvm-readelf-22 -S crel.o"), " CREL ");
    const char *expected =
        run("llvm-readelf-22 -r crel.o | awk '/ R_X86_64/ { print $1, $2, $(NF - 1), $NF }'");
    assert_true(count_occurrences(expected, "\n") > 1000);
    assert_string_equal(list_relocations("crel.o"), expected);
}

static void crel_gives_the_listing_that_rela_gives(void **state) {
    (void)state;
    write_file("calls.c", "int callee(int);\n"
                          "static const char *const words[] = {\"alpha\", \"beta\", \"gamma\"};\n"
                          "const char *word(int i) { return words[callee(i)]; }\n");
    static const char *const targets[] = {"x86_64", "i386", "aarch64", "armv7a", "riscv64"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const char *show = format("clang-22 -g -O2 -fno-pic -c calls.c --target=%s-linux-gnu $extra"
                                  " && strata show calls.o word 2>&1",
                                  targets[i]);
        const char *listing = run("extra=" CREL "; %s", show);
        assert_matches(listing, "^[0-9a-f]+ .*callee");
        assert_contains(listing, "\"gamma\"");
        assert_string_equal(listing, run("extra=; %s", show));
    }
}

static void a_crel_table_that_is_cut_short_is_refused(void **state) {
    (void)state;
    run("echo 'int g(void); int f(void) { return g(); }' | clang-22 -c " CREL " -xc - -o short.o");
    overwrite("short.o", section_offset("short.o", ".crel.text", NULL), &(uint8_t){15 << 3}, 1);
    Outcome outcome = attempt("strata list short.o");
    assert_int_not_equal(outcome.status, 0);
    assert_contains(outcome.err, "short.o: .crel.text: is cut short");
}

static void an_unknown_relocation_in_a_debug_section_is_not_skipped(void **state) {
    (void)state;
    write_file("two.c", "int first(void) { return 1; }\nint second(void) { return 2; }\n");
    run("clang-22 -g -S two.c && printf '.section .debug_addr\\n.reloc 8, R_X86_64_SIZE64, "
        "first\\n'"
        " >>two.s && clang-22 -c two.s");
    Outcome outcome = attempt("strata symbolize two.o 0");
    assert_matches(outcome.err, "two.o: .debug_addr: left out: .* is of unknown type 33$");
    assert_contains(outcome.out, "first");
}

static void thread_local_variables_need_no_warning(void **state) {
    (void)state;
    write_file("tls.c", "__thread int own;\nint get(void) { return own; }\n");
    static const char *const targets[] = {"x86_64",   "i386",        "aarch64", "armv7a",
                                          "riscv64",  "loongarch64", "powerpc", "powerpc64",
                                          "mips64el", "mips",        "s390x",   "sparcv9"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        run("clang-22 -g -c tls.c --target=%s-linux-gnu", targets[i]);
        Outcome outcome = attempt("$COMPAT/addr2line -se tls.o 0");
        assert_string_equal(outcome.err, "");
        assert_string_equal(outcome.out, "tls.c:2\n");
    }
}

static void functions_with_descriptors_are_listed_and_shown(void **state) {
    (void)state;
    write_file("v1.c", "__attribute__((noinline)) static int first(int x) { return x + 1234; }\n"
                       "int second(int x) { return first(x) + 4321; }\n");
    run("clang-22 --target=powerpc64-linux-gnu -O2 -ffunction-sections -c v1.c &&"
        " powerpc64-linux-gnu-ld -shared v1.o -o v1.so");
    static const char *const files[] = {"v1.o", "v1.so"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_matches(run("strata list %s", files[i]), "^first ");
        const char *listing = run("strata show %s second", files[i]);
        assert_contains(listing, "4321");
        assert_lacks(listing, "1234");
    }
    assert_matches(run("strata show v1.o second"), " bl .*first$");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crel_is_read_as_llvm_reads_it),
        cmocka_unit_test(crel_gives_the_listing_that_rela_gives),
        cmocka_unit_test(a_crel_table_that_is_cut_short_is_refused),
        cmocka_unit_test(an_unknown_relocation_in_a_debug_section_is_not_skipped),
        cmocka_unit_test(thread_local_variables_need_no_warning),
        cmocka_unit_test(functions_with_descriptors_are_listed_and_shown),
    };
    return RUN_TESTS(tests);
}
