/* Tells from the start of a compiler's assembly text which platform it is for. */
#include "isa/syntax/scanner.h"

#include <stdio.h>

enum { SEARCHED_LINES = 4000 };

/* Directives that only one object format has. */
static const char *system_of_directive(Str name, Str rest) {
    if (str_starts_with(name, ".seh_") || str_is(name, ".def")) return "windows";
    if (str_is(name, ".build_version") || str_ends_with(name, "_version_min")) return "apple";
    if (str_is(name, ".section") && str_starts_with(str_trim_left(rest), "__TEXT,")) return "apple";
    return str_is(name, ".type") || str_is(name, ".size") ? "elf" : NULL;
}

const Platform *platform_of_text(Str text, const Tokenizer *tokenizer) {
    const Dialect *dialect = tokenizer->dialect;
    if (!dialect->note_target) return NULL;
    TargetSigns signs = {0};
    const char *system = NULL;
    Str line;
    for (size_t i = 0;
         i < SEARCHED_LINES && !(signs.is_settled && system) && str_next_line(&text, &line); i++) {
        LineStart start = line_start(tokenizer, line);
        if (kind_is_label(start.kind)) start = line_start(tokenizer, start.rest);
        if (!system && kind_is_directive(start.kind))
            system = system_of_directive(start.text, start.rest);
        if (!signs.is_settled) dialect->note_target(tokenizer, &start, &signs);
    }
    if (!signs.cpu) return NULL;
    char triple[64];
    snprintf(triple, sizeof triple, "%s-%s-%s", signs.cpu, system ? system : "",
             signs.environment ? signs.environment : "");
    return platform_of_triple(str_of(triple));
}
