/* A list of changes skips the disassembly of functions whose bytes show them to be the same. It
 * must miss nothing that comparing their listings would find. */
#include "support/test.h"

#include "base/system/file.h"

#include <stdlib.h>
#include <strata/compare.h>

#define MUTATIONS 40

static const char source[] =
    "#include <stdio.h>\n"
    "static const char *const names[] = {\"first name\", \"second name\", \"third name\"};\n"
    "static const short weights[] = {3, 1, 4, 1, 5, 9, 2, 6};\n"
    "int counts[16], other;\n"
    "const char *name(int i) { return names[i]; }\n"
    "int weigh(int i) { return weights[i & 7] + other; }\n"
    "double scale(double x) { return x * 1.25 + 7.5; }\n"
    "void fill(int *p) { p[0] = 11; p[1] = 22; p[2] = 33; p[3] = 44; }\n"
    "void greet(int n) { printf(\"%d greetings\\n\", n); printf(\"%d\", n); }\n"
    "const char *word(int i) { switch (i) { case 0: return \"zero\"; case 1: return \"one\";\n"
    "  case 2: return \"two\"; case 3: return \"three\"; default: return \"many\"; } }\n"
    "void pick(int i) { switch (i) { case 0: greet(1); break; case 1: other = 3; break;\n"
    "  case 2: fill(counts); break; case 3: other--; break; case 4: puts(\"the fourth\"); } }\n"
    "int total(void) { int s = 0; for (int i = 0; i < 16; i++) s += counts[i]; return s; }\n"
    "int main(int n, char **v) { pick(n); return weigh(n) + total() + !v; }\n";

static bool is_listed(const strata_change_list *list, const char *name) {
    const strata_change *change;
    for (size_t i = 0; (change = strata_change_list_at(list, i)); i++)
        if (strcmp(change->linkage_name, name) == 0) return true;
    return false;
}

/* Returns how many functions differ. */
static size_t check_against_listings(strata_input *before, const strata_listing *whole) {
    strata_input *after = strata_input_create("mutant", NULL, NULL, NULL);
    strata_listing *listing = strata_input_view(after, NULL, NULL, NULL, NULL);
    strata_diff *diff = strata_diff_create(whole, listing, NULL, NULL, NULL);
    strata_change_list *list = strata_input_compare(before, NULL, after, NULL, NULL, NULL, NULL);
    assert_non_null(list);
    size_t count = 0;
    const strata_change *change;
    for (uint32_t i = 0; (change = strata_diff_function_at(diff, i)); i++) {
        if (change->kind == STRATA_ROW_SAME) continue;
        if (!is_listed(list, change->linkage_name)) fail_msg("%s is missed", change->linkage_name);
        count++;
    }
    strata_change_list_destroy(list);
    strata_diff_destroy(diff);
    strata_listing_destroy(listing);
    strata_input_destroy(after);
    return count;
}

/* Flips bits in a section, one at a time. */
static void mutate(const char *section, uint64_t *seed) {
    char *end;
    const char *extent = run("objdump -h program | awk '$2 == \"%s\" { print $3, $6 }'", section);
    uint64_t size = strtoull(extent, &end, 16), offset = strtoull(end, NULL, 16);
    Str bytes = read_file("program");
    strata_input *before = strata_input_create("program", NULL, NULL, NULL);
    strata_listing *whole = strata_input_view(before, NULL, NULL, NULL, NULL);
    size_t differences = 0;
    for (size_t i = 0; i < MUTATIONS; i++) {
        uint8_t *byte = (uint8_t *)bytes.data + offset + random_below(seed, size);
        uint8_t bit = (uint8_t)(1 << random_below(seed, 8));
        *byte ^= bit;
        assert_true(file_write("mutant", bytes, NULL));
        *byte ^= bit;
        differences += check_against_listings(before, whole);
    }
    assert_true(differences > MUTATIONS / 4);
    strata_listing_destroy(whole);
    strata_input_destroy(before);
}

static void no_flipped_bit_is_missed(void **state) {
    (void)state;
    static const char *const builds[] = {"gcc -fPIE -pie", "gcc -fno-pie -no-pie",
                                         "clang-22 -fPIE -pie"};
    uint64_t seed = 15;
    write_file("program.c", source);
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        run("%s -O2 program.c -o program", builds[i]);
        mutate(".text", &seed);
        mutate(".rodata", &seed);
    }
}

/* In each, the function's own bytes stay as they are. */
static void what_the_bytes_lead_to_counts(void **state) {
    (void)state;
    static const char *const edits[][2] = {
        {"s/second name/second game/", "name"},
        {"s/puts/perror/", "pick"},
        {"s/\"three\"/\"thref\"/", "word"},
        {"s/\\bother\\b/otter/g", "weigh"},
    };
    write_file("program.c", source);
    for (size_t i = 0; i < 2 * COUNT_OF(edits); i++) {
        const char *compiler = i % 2 ? "clang-22 -fPIE -pie" : "gcc -fno-pie -no-pie";
        run("sed '%s' program.c > edited.c && %s -O2 program.c -o old && %s -O2 edited.c -o new",
            edits[i / 2][0], compiler, compiler);
        assert_matches(attempt("strata diff old new").out, format("^%s ", edits[i / 2][1]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_flipped_bit_is_missed),
        cmocka_unit_test(what_the_bytes_lead_to_counts),
    };
    return RUN_TESTS(tests);
}
