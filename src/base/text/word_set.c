#include "base/text/word_set.h"

static bool ends_pattern(char c) {
    return c == ' ' || c == '\0';
}

/* It runs many times for each instruction, and most patterns differ in their first byte. */
bool word_matches(Str word, const char *patterns) {
    for (const char *at = patterns; *at; at += *at == ' ') {
        for (size_t same = 0;; same++, at++) {
            if (ends_pattern(*at) ? same == word.size : *at == '*' && ends_pattern(at[1]))
                return true;
            if (ends_pattern(*at) || same == word.size || *at != word.data[same]) break;
        }
        while (!ends_pattern(*at)) at++;
    }
    return false;
}
