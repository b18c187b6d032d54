#include "inputs/assembly/pieces.h"

#include "base/system/parallel.h"

#include <stdatomic.h>

#define PIECE_SIZE (128 * KIB)
/* For less, starting a thread takes longer than it saves. */
#define LEAST_SHARED_SIZE (2 * MIB)

typedef struct {
    Str text;
    bool (*test)(Str piece);
    atomic_bool is_found;
} PieceSearch;

/* A piece has the lines that follow the line ends in its share of the text. */
static void test_piece(void *context, size_t index, unsigned worker) {
    (void)worker;
    PieceSearch *search = context;
    if (search->is_found) return;
    Str rest = str_skip(search->text, index * PIECE_SIZE);
    size_t before = index ? str_find_char(str_take(rest, PIECE_SIZE), '\n') : 0;
    if (before == STR_NONE) return;
    size_t beyond = str_find_char(str_skip(rest, PIECE_SIZE), '\n');
    if (beyond != STR_NONE) rest = str_take(rest, PIECE_SIZE + beyond + 1);
    if (search->test(str_skip(rest, index ? before + 1 : 0))) search->is_found = true;
}

bool text_has_piece(Str text, bool (*test)(Str piece)) {
    PieceSearch search = {text, .test = test};
    parallel_for((text.size + PIECE_SIZE - 1) / PIECE_SIZE,
                 text.size < LEAST_SHARED_SIZE ? 1 : parallel_core_count(), test_piece, &search);
    return search.is_found;
}
