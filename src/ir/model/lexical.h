/* Words and strings, as every form of IR writes them. A program keeps its text, so the model and
 * the diff scan it as well as the readers. */
#pragma once

#include "base/text/word_set.h"
#include "ir/model/program.h"

extern const bool ir_word_chars[256];

/* Letters, digits and `_.$`. */
static inline bool is_word_char(char c) {
    return ir_word_chars[(uint8_t)c];
}

/* Takes the characters that `text` starts with, for as long as they belong. */
static inline Str take_while(Str *text, bool (*belongs)(char)) {
    size_t size = 0;
    while (size < text->size && belongs(text->data[size])) size++;
    Str taken = str_take(*text, size);
    *text = str_skip(*text, size);
    return taken;
}

/* The size of the string that starts `text`, with its quotes; 0 if its line does not close it. */
size_t ir_string_size(Str text, IrForm form);
