/* Expands a dialect's tables into a hash table of words. */
#include "isa/syntax/vocabulary.h"

#include "base/text/patterns.h"

/* Any other name that starts a statement with a dot is a plain directive. */
static const struct {
    TokenKind kind;
    const char *words;
} common_directives[] = {
    {STRATA_TOKEN_SOURCE_FILE, ".file .cv_file"},
    {STRATA_TOKEN_SOURCE_LOCATION, ".loc .cv_loc .line"},
    {STRATA_TOKEN_DATA_DIRECTIVE,
     ".{,2,4,8}byte .short .value .{,h,d,x}word .half .int{,8,16,32,64} .long .quad .octa "
     ".{s,u}leb128 .ascii .asciz .string{,8,16,32,64} .base64 .incbin .float{,16} .bfloat16 "
     ".single .double .tfloat .zero .space .skip .fill .dc{,.a,.b,.d,.l,.s,.w,.x} "
     ".{dcb,ds}{,.b,.d,.l,.s,.w,.x} .secrel32 .secidx .rva .{gp,dtprel}{,d}word "
     ".gprel32 .vbyte .tc"},
};

typedef struct {
    Vocabulary *vocabulary;
    Word next;
    const RegisterRow *registers; /* the row that is being added, if it is one of those */
    unsigned shared;              /* how many of its words have taken this family */
    bool failed;
} VocabularyBuilder;

static void add_word(void *context, Str spelling) {
    VocabularyBuilder *builder = context;
    Vocabulary *vocabulary = builder->vocabulary;
    builder->next.spelling = (uint32_t)vocabulary->spellings.size;
    builder->next.size = (uint8_t)spelling.size;
    buffer_str(&vocabulary->spellings, spelling);
    buffer_char(&vocabulary->spellings, '\0');
    const RegisterRow *row = builder->registers;
    if (row) builder->next.bytes = row->sizes[row->sizes[1] ? builder->shared : 0];
    builder->failed |= !array_push(&vocabulary->words, builder->next);
    if (row && ++builder->shared >= row->sharing) {
        builder->next.family++;
        builder->shared = 0;
    }
}

static void add_words(VocabularyBuilder *builder, const char *list, WordPlace place, TokenKind kind,
                      Word word) {
    word.place = (uint8_t)place;
    word.kind = (uint8_t)kind;
    builder->next = word;
    builder->shared = 0;
    pattern_expand(list, add_word, builder);
}

static void add_dialect(VocabularyBuilder *builder, const Dialect *dialect) {
    for (const MnemonicRow *row = dialect->mnemonics; row->words; row++)
        add_words(builder, row->words, PLACE_MNEMONIC, STRATA_TOKEN_INSTRUCTION,
                  (Word){.row = (uint16_t)(row - dialect->mnemonics)});
    for (const RegisterRow *row = dialect->registers; row && row->words; row++) {
        builder->registers = row;
        add_words(builder, row->words, PLACE_OPERAND, STRATA_TOKEN_REGISTER,
                  (Word){.family = row->family, .roles = row->roles});
    }
    builder->registers = NULL;
    add_words(builder, dialect->qualifiers, PLACE_OPERAND, STRATA_TOKEN_QUALIFIER, (Word){0});
    add_words(builder, dialect->braced_qualifiers, PLACE_OPERAND, STRATA_TOKEN_QUALIFIER,
              (Word){.braced = true});
    add_words(builder, dialect->directives, PLACE_DIRECTIVE, STRATA_TOKEN_DIRECTIVE, (Word){0});
    for (size_t i = 0; i < COUNT_OF(common_directives); i++)
        add_words(builder, common_directives[i].words, PLACE_DIRECTIVE, common_directives[i].kind,
                  (Word){0});
}

static const char *spelling_of(const Vocabulary *vocabulary, const Word *word) {
    return vocabulary->spellings.data + word->spelling;
}

static bool is_spelled(const Vocabulary *vocabulary, const Word *word, Str spelling) {
    if (word->size != spelling.size) return false;
    const char *wanted = spelling_of(vocabulary, word);
    for (size_t i = 0; i < spelling.size; i++) {
        char c = spelling.data[i];
        if (c != wanted[i] && (vocabulary->case_sensitive || to_lower(c) != wanted[i]))
            return false;
    }
    return true;
}

/* The slot that holds the word, or the empty one where it would go. */
ALWAYS_INLINE uint16_t *find_slot(const Vocabulary *vocabulary, WordPlace place, Str spelling) {
    uint32_t hash = place;
    for (size_t i = 0; i < spelling.size; i++)
        hash = hash * 33 + (uint8_t)(spelling.data[i] | 0x20);
    for (uint32_t i = hash * 0x9e3779b1U >> 16;; i++) {
        uint16_t *slot = &vocabulary->slots[i & vocabulary->mask];
        if (*slot == 0) return slot;
        const Word *word = &vocabulary->words.items[*slot - 1];
        if (word->place == place && is_spelled(vocabulary, word, spelling)) return slot;
    }
}

bool vocabulary_init(Vocabulary *vocabulary, const Dialect *dialect) {
    *vocabulary = (Vocabulary){.case_sensitive = dialect->case_sensitive};
    VocabularyBuilder builder = {.vocabulary = vocabulary};
    add_dialect(&builder, dialect);
    if (builder.failed || vocabulary->spellings.failed) return false;

    uint32_t slot_count = 256;
    while (slot_count < 3 * vocabulary->words.count) slot_count *= 2;
    vocabulary->mask = slot_count - 1;
    vocabulary->slots = calloc(slot_count, sizeof *vocabulary->slots);
    if (!vocabulary->slots) return false;
    /* Backwards, so that the earliest of the words with one spelling ends up in the slot. */
    for (size_t i = vocabulary->words.count; i-- > 0;) {
        Word *word = &vocabulary->words.items[i];
        Str spelling = {spelling_of(vocabulary, word), word->size};
        uint16_t *slot = find_slot(vocabulary, word->place, spelling);
        word->next = *slot;
        *slot = (uint16_t)(i + 1);
    }
    return true;
}

void vocabulary_deinit(Vocabulary *vocabulary) {
    array_deinit(&vocabulary->words);
    buffer_deinit(&vocabulary->spellings);
    free(vocabulary->slots);
}

const Word *vocabulary_find(const Vocabulary *vocabulary, WordPlace place, Str spelling) {
    if (spelling.size > LONGEST_WORD) return NULL;
    uint16_t slot = *find_slot(vocabulary, place, spelling);
    return slot ? &vocabulary->words.items[slot - 1] : NULL;
}

const char *vocabulary_family_name(const Vocabulary *vocabulary, unsigned family) {
    for (size_t i = 0; family && i < vocabulary->words.count; i++)
        if (vocabulary->words.items[i].family == family)
            return spelling_of(vocabulary, &vocabulary->words.items[i]);
    return NULL;
}
