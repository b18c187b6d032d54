/* The promises of <strata/symbolize.h>. */
#include "object/object.h"
#include "object/slices.h"
#include "symbolize/probe.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strata/symbolize.h>

static uint64_t gcc_mark, clang_mark;

static strata_symbolizer *fresh_symbolizer(void) {
    if (!gcc_mark) {
        build_in("gcc", "gcc -g -gz " NEST);
        build_in("clang", "clang -g -no-pie " NEST);
        gcc_mark = mark_address("gcc/out");
        clang_mark = mark_address("clang/out");
    }
    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, NULL);
    assert_non_null(symbolizer);
    return symbolizer;
}

static void an_address_gives_its_chain_of_frames(void **state) {
    (void)state;
    strata_symbolizer *symbolizer = fresh_symbolizer();
    strata_frame frames[4];
    assert_int_equal(strata_symbolize(symbolizer, "gcc/out", gcc_mark, frames, 4), 3);
    assert_string_equal(frames[0].function, "core");
    assert_true(frames[0].inlined && frames[1].inlined && !frames[2].inlined);
    assert_string_equal(frames[1].file,
                        format("%.*s/gcc/nest.h", STR_ARG(str_trim(str_of(run("pwd"))))));
    assert_int_equal(frames[1].line, line_of("gcc/nest.h", "calls core"));
    assert_int_equal(frames[1].column, strlen("    c"));
    assert_int_equal(frames[1].function_line, line_of("gcc/nest.h", "void mantle"));
    assert_int_equal(frames[2].function_address, symbol_address("gcc/out", "crust"));
    assert_string_equal(frames[2].library, "gcc/out");
    assert_int_equal(frames[2].address, gcc_mark);

    frames[1].line = 12345;
    assert_int_equal(strata_symbolize(symbolizer, "gcc/out", gcc_mark, frames, 1), 3);
    assert_int_equal(frames[1].line, 12345);
    assert_int_equal(strata_symbolize(symbolizer, "gcc/out", gcc_mark, NULL, 0), 3);
    assert_null(strata_symbolizer_warning(symbolizer, 0));
    strata_symbolizer_destroy(symbolizer);
}

static void a_failure_gives_a_frame_and_a_warning_and_is_remembered(void **state) {
    (void)state;
    strata_symbolizer *symbolizer = fresh_symbolizer();
    strata_frame frame;
    for (int round = 0; round < 2; round++) {
        assert_int_equal(strata_symbolize(symbolizer, "late.so", gcc_mark, &frame, 1), 1);
        assert_string_equal(frame.function, "??");
        assert_string_equal(frame.library, "late.so");
        assert_int_equal(frame.address, gcc_mark);
        run("cp gcc/out late.so");
    }
    assert_string_equal(strata_symbolizer_warning(symbolizer, 0),
                        "late.so: No such file or directory");
    assert_null(strata_symbolizer_warning(symbolizer, 1));

    strata_error error = {0};
    assert_false(strata_symbolizer_open(symbolizer, "late.so", &error));
    assert_int_equal(error.status, STRATA_SYSTEM);
    strata_symbolize(symbolizer, "gcc/out", 0xdead0000, &frame, 1);
    assert_string_equal(strata_symbolizer_warning(symbolizer, 1),
                        "gcc/out: 0xdead0000 is outside its code");
    strata_symbolizer_destroy(symbolizer);
}

static void warnings_are_bounded(void **state) {
    (void)state;
    strata_symbolizer *symbolizer = fresh_symbolizer();
    for (uint64_t i = 0; i < 5000; i++) strata_symbolize(symbolizer, "gcc/out", ~i, NULL, 0);
    assert_contains(strata_symbolizer_warning(symbolizer, STRATA_MAX_WARNINGS), "left out");
    assert_null(strata_symbolizer_warning(symbolizer, STRATA_MAX_WARNINGS + 1));
    strata_symbolizer_destroy(symbolizer);
}

static void a_batch_answers_in_the_order_asked(void **state) {
    (void)state;
    strata_symbolizer *symbolizer = fresh_symbolizer();
    build_in("object", "gcc -g -O2 -ffunction-sections -c nest.c -o out");
    const struct {
        strata_request request;
        const char *function;
    } kinds[] = {
        {{"gcc/out", gcc_mark, NULL}, "core"},
        {{"clang/out", clang_mark, NULL}, "core"},
        {{"gcc/out", symbol_address("gcc/out", "_start"), NULL}, "_start"},
        {{"clang/out", symbol_address("clang/out", "before"), NULL}, "before"},
        {{"object/out", 0, ".text.before"}, "before"},
        {{"object/out", mark_address("object/out"), ".text.crust"}, "core"},
        {{"object/out", 0, ".absent"}, "??"},
        {{"absent", 1, NULL}, "??"},
        {{NULL, 1, NULL}, "??"},
    };
    enum { COUNT = 20000 };
    static strata_request requests[COUNT];
    uint64_t seed = 7;
    for (size_t i = 0; i < COUNT; i++)
        requests[i] = kinds[random_below(&seed, COUNT_OF(kinds))].request;
    strata_batch *batch = strata_symbolize_batch(symbolizer, requests, COUNT, NULL, NULL);
    seed = 7;
    for (size_t i = 0; i < COUNT; i++) {
        strata_frame frame;
        strata_batch_frames(batch, i, &frame, 1);
        assert_string_equal(frame.function, kinds[random_below(&seed, COUNT_OF(kinds))].function);
        assert_int_equal(frame.address, requests[i].address);
    }
    strata_batch_destroy(batch);
    strata_batch_destroy(strata_symbolize_batch(symbolizer, NULL, 0, NULL, NULL));
    strata_symbolizer_destroy(symbolizer);
}

static const char *describe(const strata_frame *frame) {
    return format("%" PRIx64 " %s %s:%u:%u %u", frame->address, frame->function, frame->file,
                  frame->line, frame->column, frame->discriminator);
}

#define NEST_LAST "-O2 -nostdlib entry.c nest.c -o out"
#define END_LINES_WITH(count, bytes)                                                    \
    " && objcopy --dump-section .debug_line=lines out && truncate -s -" #count " lines" \
    " && printf '" bytes "' >>lines && objcopy --update-section .debug_line=lines out"

/* A first look-up scans .debug_aranges and the line program; a large batch makes tables of them. */
static void a_first_look_up_says_what_a_batch_does(void **state) {
    (void)state;
    const char *builds[] = {
        "gcc -g " NEST,
        "gcc -g -ffunction-sections -Wl,--gc-sections " NEST,
        "clang -g -gdwarf-aranges -fuse-ld=lld --target=powerpc-linux-gnu " NEST,
        "clang -g -gdwarf-aranges -fuse-ld=lld -static -ffunction-sections "
        "-Wl,--gc-sections,-Ttext=0,--image-base=0 " NEST,
        "T='clang -g -gdwarf-aranges -O2 -ffunction-sections -fno-asynchronous-unwind-tables -c "
        "twins.c' && $T -o a.o && $T -DSECOND_UNIT -o b.o && "
        "clang -nostdlib -fuse-ld=lld -Wl,--icf=all a.o b.o -o out",
        /* The last sequence never ends, and then ends before it starts. */
        "gcc -g " NEST_LAST END_LINES_WITH(3, "\\6\\6\\6"),
        "gcc -g -gno-as-loc-support " NEST_LAST END_LINES_WITH(11,
                                                               "\\0\\0\\0\\0\\0\\0\\0\\0\\0\\1\\1"),
    };
    enum { COUNT = 400 };
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        build_in("first", builds[i]);
        /* Around the last function, since the first may be the huge `unused`. */
        uint64_t last =
            strtoull(run("llvm-nm-22 -n first/out | grep -i ' t ' | tail -1"), NULL, 16);
        uint64_t text = last - MIN(last, COUNT / 2);
        strata_request requests[COUNT];
        for (size_t j = 0; j < COUNT; j++)
            requests[j] = (strata_request){"first/out", text + j, NULL};
        strata_symbolizer *together = fresh_symbolizer();
        strata_batch *batch = strata_symbolize_batch(together, requests, COUNT, NULL, NULL);
        size_t with_lines = 0;
        for (size_t j = 0; j < COUNT; j++) {
            strata_frame frames[2];
            strata_symbolizer *alone = fresh_symbolizer();
            assert_int_equal(strata_symbolize(alone, "first/out", text + j, &frames[0], 1),
                             strata_batch_frames(batch, j, &frames[1], 1));
            assert_string_equal(describe(&frames[0]), describe(&frames[1]));
            with_lines += frames[0].line != 0;
            strata_symbolizer_destroy(alone);
        }
        assert_true(with_lines > 10);
        strata_batch_destroy(batch);
        strata_symbolizer_destroy(together);
    }
}

static void count_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    if (*activity && done == total) ++*(atomic_int *)context;
}

static void long_calls_report_progress_and_can_be_cancelled(void **state) {
    (void)state;
    strata_symbolizer *symbolizer = fresh_symbolizer();
    strata_cancel *cancel = strata_cancel_create();
    atomic_int finishes = 0;
    strata_task task = {sizeof task, cancel, count_progress, .context = &finishes};
    strata_request request = {"gcc/out", gcc_mark, NULL};
    strata_batch_destroy(strata_symbolize_batch(symbolizer, &request, 1, &task, NULL));
    assert_int_equal(finishes, 1);

    strata_cancel_request(cancel);
    strata_error error = {0};
    assert_null(strata_symbolize_batch(symbolizer, &request, 1, &task, &error));
    assert_int_equal(error.status, STRATA_CANCELLED);
    assert_false(strata_symbolizer_save_index(symbolizer, "gcc/out", &task, NULL, &error));
    assert_int_equal(error.status, STRATA_CANCELLED);
    strata_cancel_destroy(cancel);
    strata_symbolizer_destroy(symbolizer);
}

static void a_copy_leaves_out_only_applied_relocations(void **state) {
    (void)state;
    build_in("padded",
             "gcc -g " NEST " && head -c 30M /dev/zero | tr '\\0' x >filler && "
             "llvm-objcopy --add-section .rela.debug_filler=filler --add-section .kept=filler out");
    ObjectFile *file = object_file_create_slice("padded/out", (SliceChoice){0}, true, true, NULL);
    assert_true(str_equal(object_section_named(file, ".kept")->bytes, read_file("padded/filler")));
    assert_int_equal(object_section_named(file, ".rela.debug_filler")->bytes.data[15 * MIB], 0);
    object_file_destroy(file);

    strata_symbolizer_options options = {sizeof options, .copy_files = true};
    strata_symbolizer *symbolizer = strata_symbolizer_create(&options, NULL);
    assert_int_equal(
        strata_symbolize(symbolizer, "padded/out", mark_address("padded/out"), NULL, 0), 3);
    strata_symbolizer_destroy(symbolizer);
}

static void one_broken_unit_does_not_cost_the_others(void **state) {
    (void)state;
    const char *compilers[] = {"gcc", "clang"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        build_in("broken", format("%s -g -O2 -nostdlib entry.c nest.c -o out", compilers[i]));
        overwrite("broken/out", section_offset("broken/out", ".debug_info", NULL) + 4, "\x63\x63",
                  2);
        strata_symbolizer *symbolizer = fresh_symbolizer();
        strata_frame frame;
        assert_int_equal(
            strata_symbolize(symbolizer, "broken/out", mark_address("broken/out"), &frame, 1), 3);
        strata_symbolize(symbolizer, "broken/out", symbol_address("broken/out", "_start"), &frame,
                         1);
        assert_string_equal(frame.function, "_start");
        assert_string_equal(strata_symbolizer_warning(symbolizer, 0),
                            "broken/out: .debug_info+0x0: the unit's DWARF version is not 2 to 5");
        strata_symbolizer_destroy(symbolizer);
    }
}

/* Under the sanitizers, this shows that no read goes astray. */
static void damaged_files_still_give_frames(void **state) {
    (void)state;
    const char *builds[] = {
        "gcc -g -O2 -c nest.c -o out", "clang -g -O2 -shared -fPIC -nostdlib -Wl,-N nest.c -o out",
        "clang -g -O2 -c --target=powerpc64 -Wa,--crel,--allow-experimental-crel nest.c -o out",
        "gcc -gdwarf-4 -gz -O2 -ffunction-sections -shared -fPIC -nostdlib -Wl,-N nest.c -o out"};
    uint64_t seed = 11;
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        build_in("damaged", builds[i]);
        uint64_t mark = mark_address("damaged/out");
        Str original = read_file("damaged/out");
        for (int round = 0; round < 1000; round++) {
            overwrite("damaged/out", 0, original.data, original.size);
            for (uint64_t left = 1 + random_below(&seed, 6); left; left--) {
                uint8_t byte = (uint8_t)(random_below(&seed, 3) ? random_below(&seed, 256) : 0xff);
                overwrite("damaged/out", random_below(&seed, original.size), &byte, 1);
            }
            strata_symbolizer *symbolizer = fresh_symbolizer();
            strata_frame frames[8];
            size_t depth = strata_symbolize(symbolizer, "damaged/out", mark, frames, 8);
            assert_in_range(depth, 1, 8);
            for (size_t j = 0; j < depth; j++)
                assert_true(strlen(frames[j].function) && strlen(frames[j].file));
            strata_symbolizer_destroy(symbolizer);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_gives_its_chain_of_frames),
        cmocka_unit_test(a_failure_gives_a_frame_and_a_warning_and_is_remembered),
        cmocka_unit_test(warnings_are_bounded),
        cmocka_unit_test(a_batch_answers_in_the_order_asked),
        cmocka_unit_test(a_first_look_up_says_what_a_batch_does),
        cmocka_unit_test(long_calls_report_progress_and_can_be_cancelled),
        cmocka_unit_test(a_copy_leaves_out_only_applied_relocations),
        cmocka_unit_test(one_broken_unit_does_not_cost_the_others),
        cmocka_unit_test(damaged_files_still_give_frames),
    };
    return RUN_TESTS(tests);
}
