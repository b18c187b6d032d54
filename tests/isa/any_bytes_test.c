/* Any bytes tokenize, to the end, and the tokens join to the input. */
#include "base/buffer.h"
#include "isa/sample.h"
#include "support/test.h"

/* Random bytes alone would seldom reach the code that reads operands. */
static const char PIECES[] =
    "mov call jmp b bl pop ldm add vpternlogd xchg lock jalr jump br phi label define fadd vmov "
    "rax %rsp st( st(1) xmm0 v0.4s z0 p0 sp pc lr d0 zero ptr {vex} 1to8 :lo12: %hi IL_0 .L .loc "
    ".cfi_x 1 1b 0x1p 2e é 語 \xef\xbb\xbf <4 x <bb c\" /* */ // :: , , , : ; \" ' \\ # @ $ % ! ^ "
    "- + * = . ( ) [ ] { } < > \t \r \n \n";

static void append_piece(Buffer *text, uint64_t *seed) {
    Str rest = str_skip(str_of(PIECES), random_below(seed, sizeof PIECES));
    str_cut(&rest, ' ');
    buffer_str(text, str_cut(&rest, ' '));
    if (random_below(seed, 2)) buffer_char(text, ' ');
}

typedef struct {
    const Tokenizer *tokenizer;
    const char *next, *end;
    bool is_utf8;
} Walk;

/* The other ways of reading a line must stay inside it too. */
static void check_line_alone(const Tokenizer *tokenizer, Str line) {
    Tokens tokens = {0};
    Instruction instruction;
    assert_true(tokenize_line(tokenizer, line, &tokens, &instruction));
    assert_true(instruction.mnemonic == NO_TOKEN || instruction.mnemonic < tokens.count);
    assert_true(instruction.target == NO_TOKEN || instruction.target < tokens.count);
    array_deinit(&tokens);
    LineStart start = line_start(tokenizer, line);
    assert_true(start.text.data >= line.data &&
                start.text.data + start.text.size <= start.rest.data);
    assert_ptr_equal(start.rest.data + start.rest.size, line.data + line.size);
}

static bool check_line(void *context, const char *line, const Token *tokens, size_t count) {
    Walk *walk = context;
    for (const Token *token = tokens; token < tokens + count; token++) {
        assert_ptr_equal(line + token->offset, walk->next);
        assert_in_range(token->size, 1, walk->end - walk->next);
        assert_int_equal(token->kind == STRATA_TOKEN_SIMD, token->simd != STRATA_SIMD_NONE);
        assert_int_equal(token->kind == STRATA_TOKEN_REGISTER, token->family != 0);
        assert_int_equal(token->kind == STRATA_TOKEN_NEWLINE,
                         !!memchr(walk->next, '\n', token->size));
        if (walk->is_utf8) assert_int_not_equal(*walk->next & 0xc0, 0x80);
        walk->next += token->size;
    }
    check_line_alone(walk->tokenizer, str_between(line, walk->next));
    return true;
}

static void check_text(const Tokenizer *tokenizer, Str text, bool is_utf8) {
    /* With nothing after the copy, the sanitizer sees a read past the end. */
    char *copy = malloc(text.size);
    assert_non_null(copy);
    memcpy(copy, text.data, text.size);
    Walk walk = {tokenizer, copy, copy + text.size, is_utf8};
    assert_true(strata_tokenize(tokenizer, copy, text.size, check_line, &walk, NULL));
    assert_ptr_equal(walk.next, walk.end);
    free(copy);
}

static void random_text_joins(void **state) {
    (void)state;
    uint64_t seed = 1;
    Buffer text = {0};
    for (Syntax syntax = 0; strata_syntax_name(syntax); syntax++) {
        Tokenizer *tokenizer = strata_tokenizer_create(syntax, NULL);
        for (unsigned round = 0; round < 20000; round++) {
            unsigned bytes_in_four = round % 4 ? 0 : (unsigned)random_below(&seed, 5);
            text.size = 0;
            for (uint64_t count = 1 + random_below(&seed, 16); count || !text.size;
                 count -= count > 0) {
                if (random_below(&seed, 4) >= bytes_in_four) append_piece(&text, &seed);
                else buffer_char(&text, (char)random_below(&seed, 256));
            }
            check_text(tokenizer, buffer_view(&text), bytes_in_four == 0);
            if (round % 1000 == 0)
                assert_non_null(strata_syntax_name(recognized(buffer_view(&text))));
        }
        strata_tokenizer_destroy(tokenizer);
    }
    buffer_deinit(&text);
}

/* A scan that looked along the line at each token would not finish these. */
static void long_lines_join(void **state) {
    (void)state;
    static const char *const units[] = {"a,",   "(",  " '",    "<",    "# ",
                                        "nop;", "a:", "lock ", "a.b ", "jmp *a;"};
    Buffer text = {0};
    for (Syntax syntax = 0; strata_syntax_name(syntax); syntax++) {
        Tokenizer *tokenizer = strata_tokenizer_create(syntax, NULL);
        for (size_t i = 0; i < COUNT_OF(units); i++) {
            for (text.size = 0; text.size < 128 * KIB;) buffer_puts(&text, units[i]);
            check_text(tokenizer, buffer_view(&text), true);
        }
        strata_tokenizer_destroy(tokenizer);
    }
    buffer_deinit(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_text_joins),
        cmocka_unit_test(long_lines_join),
    };
    return RUN_TESTS(tests);
}
