/* Random and damaged code, through the library. */
#include "base/text/word_set.h"
#include "support/test.h"

#include "base/system/file.h"
#include "inputs/binary/architectures/architecture.h"

#include <strata/inspect.h>

#include <stdlib.h>

/* LLVM is the judge of where an instruction ends. It gives a prefix such as `lock` alone, and is
 * lenient with a REX prefix that is out of place, so the prefixes here are only
 * well-placed ones. */
static void check_sizes(const char *triple, size_t (*measure)(Str, Mode), bool has_rex) {
    static const Str starts[] = {STR_INIT(""),         STR_INIT("\x0f"),     STR_INIT("\x0f\x38"),
                                 STR_INIT("\x0f\x3a"), STR_INIT("\xc5"),     STR_INIT("\xc4\xe1"),
                                 STR_INIT("\xc4\xe2"), STR_INIT("\xc4\xe3"), STR_INIT("\x62\xf1"),
                                 STR_INIT("\x62\xf2"), STR_INIT("\x62\xf3")};
    static const uint8_t prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
                                       0x66, 0x67, 0xf0, 0xf2, 0xf3};
    Llvm llvm;
    assert_true(llvm_init(&llvm, "X86", NULL));
    void *disassembler = llvm_create_disassembler(&llvm, &(Processor){.triple = triple}, NULL);
    uint64_t seed = 1;
    size_t decoded = 0;
    for (int round = 0; round < 200000; round++) {
        uint8_t bytes[24];
        char text[MAX_INSTRUCTION_TEXT];
        for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)random_below(&seed, 256);
        size_t kind = random_below(&seed, COUNT_OF(starts)), at = 0;
        if (kind < 4 && random_below(&seed, 3) == 0)
            bytes[at++] = random_below(&seed, 4) ? 0x66 : 0x67;
        if (kind < 4 && has_rex && random_below(&seed, 2)) bytes[at++] = 0x48;
        memcpy(bytes + at, starts[kind].data, starts[kind].size);

        bool is_prefix = (has_rex && (bytes[at] >> 4 == 4 || (at && bytes[at] == 0xd5))) ||
                         (kind == 0 && memchr(prefixes, bytes[at], sizeof prefixes));
        size_t size =
            is_prefix ? 0 : llvm.decode(disassembler, bytes, sizeof bytes, 0, text, sizeof text);
        /* Intel and AMD disagree about what 66 does to these. */
        if (size == 0 ||
            (bytes[0] == 0x66 &&
             word_matches(str_trim(str_of(text)), has_rex ? "j* call* vmread*" : "vmread*")))
            continue;
        if (measure((Str){(const char *)bytes, sizeof bytes}, MODE_USUAL) != size)
            fail_msg("%s is %zu bytes: %02x %02x %02x %02x %02x", text, size, bytes[0], bytes[1],
                     bytes[2], bytes[3], bytes[4]);
        decoded++;
    }
    assert_true(decoded > 20000);
    llvm.dispose(disassembler);
    llvm_deinit(&llvm);
}

static void measures_x86_instructions_as_llvm_does(void **state) {
    (void)state;
    check_sizes("x86_64", measure_x86_64, true);
    check_sizes("i686", measure_i386, false);
}

/* Returns whether the file could be shown. A failure must say why. */
static bool list_and_show(const char *path) {
    strata_error error = {0};
    strata_input *input = strata_input_create(path, NULL, NULL, &error);
    strata_listing *listing = input ? strata_input_view(input, NULL, NULL, NULL, &error) : NULL;
    if (input) strata_function_list_destroy(strata_input_list(input, NULL, NULL, NULL, NULL));
    if (!listing) assert_contains(error.message, path);
    strata_error_clear(&error);
    strata_listing_destroy(listing);
    strata_input_destroy(input);
    return listing != NULL;
}

static void survives_damaged_files(void **state) {
    (void)state;
    static const char *const targets[] = {"x86_64",  "i686",    "thumbv7a",
                                          "aarch64", "riscv64", "s390x"};
    uint64_t seed = 2;
    size_t shown = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
        if (i % 2 == 0)
            run("clang-22 --target=%s-linux -O2 -fPIC -c $FIXTURES/binary/portable.c -o whole",
                targets[i / 2]);
        else
            run("ld.lld-22 -shared -N %s whole -o linked && mv linked whole",
                i % 4 == 1 ? "-s" : "");
        Str whole = read_file("whole");
        char *bytes = malloc(whole.size);
        assert_non_null(bytes);
        for (int round = 0; round < 60; round++) {
            memcpy(bytes, whole.data, whole.size);
            for (int hit = 0; hit < 3 + round; hit++)
                bytes[20 + random_below(&seed, whole.size - 20)] = (char)random_below(&seed, 256);
            assert_true(file_write("damaged", (Str){bytes, whole.size}, NULL));
            shown += list_and_show("damaged");
        }
        free(bytes);
    }
    assert_true(shown > 100);
}

/* The conditions are those of SPARC V9's manual. LLVM 22 crashes on the other two. */
static void shows_sparcs_reserved_conditions_as_data(void **state) {
    (void)state;
    static const struct {
        const char *stem;
        uint32_t word, shift;
    } forms[] = {{"br", 0x00ca0000, 25}, {"movr", 0x937a000a, 10}, {"fmovrs", 0x85aa00a4, 10}};
    static const char *const conditions[] = {NULL, "z", "lez", "lz", NULL, "nz", "gz", "gez"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        run("echo '.type f, @function; f:' >f.s");
        for (uint32_t code = 0; code < COUNT_OF(conditions); code++)
            run("echo '.word %u' >>f.s", forms[i].word | code << forms[i].shift);
        run("echo '.size f, 32' >>f.s; clang-22 --target=sparcv9-linux -c f.s");
        const char *shown = run("strata show f.o f");
        for (uint32_t code = 0; code < COUNT_OF(conditions); code++)
            if (conditions[code])
                assert_contains(shown, format("%s%s ", forms[i].stem, conditions[code]));
        assert_string_equal(run("strata show f.o f | grep -c '[.]byte'"), "2\n");
    }
}

static void an_addend_wraps_around(void **state) {
    (void)state;
    write_file("far.s", ".type f, @function\nf: lea 0(%rip), %rax\nret\n.size f, 8\n"
                        ".reloc f + 3, R_X86_64_PC32, far + 0x7ffffffffffffffc\n");
    assert_contains(run("as far.s -o far.o && strata show far.o f"), "far-0x8000000000000000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measures_x86_instructions_as_llvm_does),
        cmocka_unit_test(survives_damaged_files),
        cmocka_unit_test(an_addend_wraps_around),
        cmocka_unit_test(shows_sparcs_reserved_conditions_as_data),
    };
    return RUN_TESTS(tests);
}
