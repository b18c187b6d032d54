/* A dialect's words in a hash table. */
#pragma once

#include "base/buffer.h"
#include "isa/syntax/dialect.h"

/* One spelling may mean something else in each place. */
typedef enum { PLACE_MNEMONIC, PLACE_OPERAND, PLACE_DIRECTIVE } WordPlace;

typedef struct {
    uint32_t spelling; /* an offset into `spellings` */
    uint8_t size, place;
    uint8_t kind; /* a TokenKind */
    /* Of a mnemonic: its row, and 1 + the index of the next word with this spelling, or 0. */
    uint16_t row, next;
    /* Of a register. */
    uint16_t roles;
    uint8_t family, bytes;
    bool braced; /* a qualifier only between { and } */
} Word;

typedef struct {
    ARRAY(Word) words;
    Buffer spellings; /* each ends in a NUL */
    uint16_t *slots;  /* 1 + an index into `words`, or 0 */
    uint32_t mask;
    bool case_sensitive;
} Vocabulary;

/* False when memory runs out. Call vocabulary_deinit either way. */
bool vocabulary_init(Vocabulary *vocabulary, const Dialect *dialect);
void vocabulary_deinit(Vocabulary *vocabulary);

/* These return NULL if there is none. */
const Word *vocabulary_find(const Vocabulary *vocabulary, WordPlace place, Str spelling);
const char *vocabulary_family_name(const Vocabulary *vocabulary, unsigned family);
