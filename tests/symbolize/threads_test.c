/* Many threads on one symbolizer, from its very first look-up. ThreadSanitizer runs this too. */
#include "base/array.h"
#include "base/buffer.h"
#include "base/system/parallel.h"
#include "symbolize/probe.h"

#include <pthread.h>
#include <stdatomic.h>
#include <strata/symbolize.h>

#define THREAD_COUNT 9
#define ROUNDS 4
#define MAX_DEPTH 16

typedef struct {
    ARRAY(strata_request) requests;
    ARRAY(Str) answers; /* LLVM's, as describe() writes them */
    strata_symbolizer *symbolizer;
    bool saves_index;
    pthread_barrier_t start;
    atomic_size_t right;
} Crowd;

static void describe(const strata_frame *frames, size_t depth, Buffer *out) {
    for (size_t i = 0; i < MIN(depth, MAX_DEPTH); i++)
        buffer_printf(out, "%s:%u ", frames[i].linkage_name, frames[i].line);
}

/* Each thread starts at another address, and one in three asks for all of them at once. */
static void join_in(void *context, size_t thread, unsigned worker) {
    (void)worker;
    Crowd *crowd = context;
    strata_symbolizer *symbolizer = crowd->symbolizer;
    const strata_request *requests = crowd->requests.items;
    size_t count = crowd->requests.count;
    pthread_barrier_wait(&crowd->start);
    if (crowd->saves_index && thread % 4 == 1 &&
        !strata_symbolizer_save_index(symbolizer, requests->library, NULL, NULL, NULL))
        return;
    strata_batch *batch =
        thread % 3 ? NULL : strata_symbolize_batch(symbolizer, requests, count, NULL, NULL);
    Buffer text = {0};
    size_t right = 0;
    for (size_t step = 0; step < count; step++) {
        size_t i = (step + thread / 2 * count / 5) % count;
        strata_frame frames[MAX_DEPTH];
        size_t depth = batch ? strata_batch_frames(batch, i, frames, MAX_DEPTH)
                             : strata_symbolize(symbolizer, requests[i].library,
                                                requests[i].address, frames, MAX_DEPTH);
        text.size = 0;
        describe(frames, depth, &text);
        right +=
            str_equal(buffer_view(&text), crowd->answers.items[i]) && frames->function[0] != '_';
    }
    strata_symbolize(symbolizer, requests->library, 0xdead0000 + thread % 2, NULL, 0);
    if (strata_symbolizer_warning(symbolizer, 0)) crowd->right += right;
    strata_batch_destroy(batch);
    buffer_deinit(&text);
}

static void run_crowd(Crowd *crowd, bool ignore_index, bool saves_index) {
    strata_symbolizer_options options = {sizeof options, .demangle = true,
                                         .ignore_index = ignore_index};
    crowd->symbolizer = strata_symbolizer_create(&options, NULL);
    crowd->saves_index = saves_index;
    crowd->right = 0;
    pthread_barrier_init(&crowd->start, NULL, THREAD_COUNT);
    parallel_for(THREAD_COUNT, THREAD_COUNT, join_in, crowd);
    pthread_barrier_destroy(&crowd->start);
    assert_int_equal(crowd->right, THREAD_COUNT * crowd->requests.count);
    assert_contains(strata_symbolizer_warning(crowd->symbolizer, 1), "is outside its code");
    assert_null(strata_symbolizer_warning(crowd->symbolizer, 2));
    strata_symbolizer_destroy(crowd->symbolizer);
}

/* Builds `out`, asks LLVM about its instructions, and then lets `repack` move its DWARF about. LLVM
 * adds the suffix of a clone, such as .isra.0, to its name. */
static void crowd_init(Crowd *crowd, const char *folder, const char *compiler, const char *linker,
                       const char *repack) {
    *crowd = (Crowd){0};
    build_in(folder, format("for unit in {1..8}; do %s -O2 -g -fPIC -DUNIT=$unit -c crowd.cc "
                            "-o $unit.o || exit; done && %s ?.o",
                            compiler, linker));
    Str rest =
        str_of(run("cd %s && llvm-objdump-22 -dj .text --no-show-raw-insn out | "
                   "awk '/^ *[0-9a-f]+:/ && !/nop|xchg|int3/ { print \"0x\" $1 }' | tr -d : | "
                   "llvm-symbolizer-22 --no-demangle --output-style=JSON -e out | jq -r "
                   "'.Address + \" \" + (.Symbol | map(\"\\(.FunctionName | "
                   "split(\".\")[0]):\\(.Line) \") | add)'",
                   folder));
    strata_request request = {.library = format("%s/out", folder)};
    for (Str line; str_next_line(&rest, &line);) {
        assert_true(str_to_address(str_cut(&line, ' '), &request.address));
        assert_true(array_push(&crowd->requests, request) && array_push(&crowd->answers, line));
    }
    assert_true(crowd->requests.count > 500);
    build_in(folder, repack);
}

static void try_build(const char *folder, const char *compiler, const char *linker,
                      const char *repack) {
    Crowd crowd;
    crowd_init(&crowd, folder, compiler, linker, repack);
    for (int round = 0; round < ROUNDS; round++) run_crowd(&crowd, true, false);
    run_crowd(&crowd, false, true);
    for (int round = 0; round < ROUNDS; round++) run_crowd(&crowd, false, round == 0);
    array_deinit(&crowd.requests);
    array_deinit(&crowd.answers);
}

static void try_layout(const char *folder, const char *compiler, const char *repack) {
    try_build(folder, compiler, "gcc -shared -nostdlib -o out", repack);
}

static void compressed_in_a_separate_file(void **state) {
    (void)state;
    try_layout("zlib", "g++",
               "objcopy --only-keep-debug --compress-debug-sections out out.debug && "
               "objcopy -S --add-gnu-debuglink=out.debug out");
}

static void compressed_with_no_table_of_units(void **state) {
    (void)state;
    try_layout("zstd", "clang++-22", "llvm-objcopy --compress-debug-sections=zstd out");
}

static void split_into_many_files(void **state) {
    (void)state;
    try_layout("dwo", "g++ -gsplit-dwarf", "true");
}

static void split_into_a_package(void **state) {
    (void)state;
    try_layout("dwp", "clang++-22 -gsplit-dwarf", "llvm-dwp -e out -o out.dwp && rm *.dwo");
}

static void shared_with_a_supplement(void **state) {
    (void)state;
    try_layout("dwz", "g++ -gdwarf-4", "cp out twin && dwz -m common out twin");
}

static void in_a_pdb(void **state) {
    (void)state;
    try_build("pdb", "clang++-22 --target=x86_64-w64-mingw32 -gcodeview",
              "lld-link-22 /dll /noentry /debug /out:out", "true");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compressed_in_a_separate_file),
        cmocka_unit_test(compressed_with_no_table_of_units),
        cmocka_unit_test(split_into_many_files),
        cmocka_unit_test(split_into_a_package),
        cmocka_unit_test(shared_with_a_supplement),
        cmocka_unit_test(in_a_pdb),
    };
    return RUN_TESTS(tests);
}
