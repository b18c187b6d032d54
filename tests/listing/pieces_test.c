/* A search of a large text sees each line once, and whole. */
#include "inputs/assembly/pieces.h"
#include "support/test.h"

#include "base/buffer.h"

#include <stdatomic.h>

static atomic_size_t bytes_seen, broken_pieces;

/* Each line is `<`, some dots and `>`. */
static bool count_bytes(Str piece) {
    bytes_seen += piece.size;
    broken_pieces += piece.size && !(str_starts_with(piece, "<") && str_ends_with(piece, ">\n"));
    return false;
}

static bool has_mark(Str piece) {
    return str_find_char(piece, '!') != STR_NONE;
}

static void pieces_are_whole_lines_and_cover_the_text(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (uint64_t longest = 1; longest <= MIB; longest *= 4) {
        Buffer text = {0};
        while (text.size < 3 * MIB) {
            buffer_char(&text, '<');
            buffer_repeat(&text, '.', random_below(&seed, longest));
            buffer_puts(&text, ">\n");
        }
        bytes_seen = 0;
        assert_false(text_has_piece(buffer_view(&text), count_bytes));
        assert_int_equal(bytes_seen, text.size);
        assert_int_equal(broken_pieces, 0);
        text.data[random_below(&seed, text.size)] = '!';
        assert_true(text_has_piece(buffer_view(&text), has_mark));
        buffer_deinit(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(pieces_are_whole_lines_and_cover_the_text)};
    return RUN_TESTS(tests);
}
