/* Call-frame rules are found alike in whatever order a large program's addresses are asked for. */
#include "object/frames/call_frames.h"
#include "support/test.h"

#include "base/buffer.h"

enum { TEXT = 0x1000000, FUNCTION_COUNT = 8, SIZE = 200000, GAP = 1000, DWARF_RSP = 7 };

/* After its first byte, function i has a frame of 16 * (i + 1) bytes. No rule covers the gaps. */
static void link_program(void) {
    Buffer text = {0};
    buffer_puts(&text, ".globl _start\n_start:\n");
    for (int i = 0; i < FUNCTION_COUNT; i++)
        buffer_printf(&text,
                      ".cfi_startproc\nnop\n.cfi_def_cfa_offset %d\n.skip %d\n.cfi_endproc\n"
                      ".skip %d\n",
                      16 * (i + 1), SIZE - 1, GAP);
    write_file("far.s", buffer_text(&text));
    buffer_deinit(&text);
    run("clang-22 --target=x86_64-linux-gnu -fuse-ld=lld -nostdlib -static -Wl,-Ttext=%#x far.s "
        "-o far",
        TEXT);
}

static void rules_are_found_in_any_order(void **state) {
    (void)state;
    static const unsigned offsets[] = {0, 1, SIZE / 2, SIZE - 1, SIZE, SIZE + GAP - 1};
    link_program();
    ObjectFile *file = object_file_create("far", false, NULL);
    assert_non_null(file);
    uint64_t seed = 1;
    for (int round = 0; round < 50; round++) {
        CallFrames frames;
        call_frames_init(&frames, file, false);
        for (int i = 0; i < 8; i++) {
            uint64_t function = random_below(&seed, FUNCTION_COUNT);
            unsigned offset = offsets[random_below(&seed, COUNT_OF(offsets))];
            const FrameRow *row =
                call_frames_find(&frames, TEXT + function * (SIZE + GAP) + offset);
            assert_int_equal(row != NULL, offset < SIZE);
            if (!row) continue;
            assert_int_equal(row->base, DWARF_RSP);
            assert_int_equal(row->offset, offset ? 16 * (function + 1) : 8);
        }
        call_frames_deinit(&frames);
    }
    object_file_destroy(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rules_are_found_in_any_order)};
    return RUN_TESTS(tests);
}
