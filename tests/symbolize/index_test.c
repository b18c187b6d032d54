/* The saved index: used unasked, and never the cause of a different answer. */
#include "symbolize/probe.h"

#include <inttypes.h>
#include <strata/symbolize.h>

static const char *ask(const char *binary, uint64_t address) {
    return run("$COMPAT/addr2line -fis -e %s %" PRIx64, binary, address);
}

static const char *save_index(const char *binary) {
    return run("strata index --json %s | jq -j .index", binary);
}

/* With its entries ruined, a file can be answered for only by an index. */
static void ruin_entries(const char *binary) {
    overwrite(binary, section_offset(binary, ".debug_info", NULL), "\xf0\xff\xff\xff", 4);
}

static void it_is_found_by_build_id_until_the_cache_is_cleared(void **state) {
    (void)state;
    build_in("used", "gcc -g " NEST " && cp out moved");
    uint64_t mark = mark_address("used/out");
    save_index("used/out");
    ruin_entries("used/moved");
    assert_string_equal(ask("used/moved", mark), mark_frames());
    assert_contains(run("strata cache"), "index");
    run("strata cache --clear");
    assert_lacks(ask("used/moved", mark), "mantle");
}

static void without_a_build_id_a_rebuild_makes_it_stale(void **state) {
    (void)state;
    build_in("stale", "gcc -g -Wl,--build-id=none " NEST);
    save_index("stale/out");
    build_in("stale", "sed -i s/mantle/middle/ nest.[ch] && gcc -g -Wl,--build-id=none " NEST);
    assert_contains(ask("stale/out", mark_address("stale/out")), "middle");
}

static void copies_that_share_a_build_id_keep_their_own_answers(void **state) {
    (void)state;
    build_in("copies", "gcc -g " NEST " && strip -g out -o symbols && strip out -o bare && "
                       "objcopy --only-keep-debug out bare.debug && objcopy "
                       "--add-gnu-debuglink=bare.debug bare && mv bare.debug away");
    uint64_t mark = mark_address("copies/out");
    save_index("copies/symbols");
    save_index("copies/bare");
    assert_string_equal(ask("copies/out", mark), mark_frames());
    save_index("copies/out");
    assert_string_equal(ask("copies/symbols", mark), "crust\n??:?\n");
    assert_string_equal(ask("copies/bare", mark), "??\n??:0\n");
    run("mv copies/away copies/bare.debug");
    assert_string_equal(ask("copies/bare", mark), mark_frames());
}

static void a_file_that_turns_up_later_is_not_hidden(void **state) {
    (void)state;
    const char *builds[] = {"gcc -g -gsplit-dwarf -O2 -c nest.c entry.c && gcc -nostdlib nest.o "
                            "entry.o -o out && mv nest.dwo away",
                            "gcc -g " NEST
                            " && cp out copy && dwz -m nest.dwo out copy && mv nest.dwo away"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        build_in("late", builds[i]);
        assert_contains(attempt("strata index late/out").err, "not found");
        run("mv late/away late/nest.dwo");
        assert_string_equal(ask("late/out", mark_address("late/out")), mark_frames());
    }
}

static const char *all_frames(const char *binary, uint64_t first, uint64_t count,
                              bool ignore_index) {
    strata_symbolizer_options options = {sizeof options, .ignore_index = ignore_index};
    strata_symbolizer *symbolizer = strata_symbolizer_create(&options, NULL);
    const char *text = "";
    for (uint64_t address = first; address < first + count; address += 7) {
        strata_frame frames[8];
        size_t depth = strata_symbolize(symbolizer, binary, address, frames, COUNT_OF(frames));
        for (const strata_frame *f = frames; f < frames + depth; f++)
            text = format("%s%s %s %u %u %u %s %u %" PRIx64 "\n", text, f->function, f->file,
                          f->line, f->column, f->discriminator, f->function_file, f->function_line,
                          f->function_address);
    }
    strata_symbolizer_destroy(symbolizer);
    return text;
}

static void damage_anywhere_changes_no_answer(void **state) {
    (void)state;
    build_in("damage", "gcc -g -O1 " NEST);
    uint64_t first = symbol_address("damage/out", "before");
    const char *expected = all_frames("damage/out", first, 80, true);
    assert_contains(expected, "mantle");
    const char *path = save_index("damage/out");
    Str original = read_file(path);
    /* So this index is one that is used. */
    run("cp damage/out damage/ruined");
    ruin_entries("damage/ruined");
    assert_string_equal(all_frames("damage/ruined", first, 80, false), expected);
    for (size_t i = 0; i < original.size; i++) {
        overwrite(path, i, &(char){(char)(original.data[i] ^ 0x04)}, 1);
        assert_string_equal(all_frames("damage/out", first, 80, false), expected);
        overwrite(path, i, &original.data[i], 1);
    }
    run("truncate -s 100 %s", path);
    assert_string_equal(all_frames("damage/out", first, 80, false), expected);
}

static void another_version_is_ignored(void **state) {
    (void)state;
    build_in("version", "gcc -g " NEST " -Os");
    const char *path = save_index("version/out");
    uint64_t mark = mark_address("version/out");
    ruin_entries("version/out");
    assert_string_equal(ask("version/out", mark), mark_frames());
    run("p=%s; mv $p ${p/index-[0-9]-/index-0-}", path);
    assert_lacks(ask("version/out", mark), "mantle");
}

static void a_cache_that_cannot_be_written_is_an_error_only_for_indexing(void **state) {
    (void)state;
    build_in("unwritable", "gcc -g " NEST);
    Outcome outcome = attempt("STRATA_CACHE=/dev/null/cache strata index unwritable/out");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "/dev/null");
    assert_contains(run("STRATA_CACHE=/dev/null/cache strata symbolize unwritable/out %" PRIx64,
                        mark_address("unwritable/out")),
                    "mantle");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_found_by_build_id_until_the_cache_is_cleared),
        cmocka_unit_test(without_a_build_id_a_rebuild_makes_it_stale),
        cmocka_unit_test(copies_that_share_a_build_id_keep_their_own_answers),
        cmocka_unit_test(a_file_that_turns_up_later_is_not_hidden),
        cmocka_unit_test(damage_anywhere_changes_no_answer),
        cmocka_unit_test(another_version_is_ignored),
        cmocka_unit_test(a_cache_that_cannot_be_written_is_an_error_only_for_indexing),
    };
    return RUN_TESTS(tests);
}
