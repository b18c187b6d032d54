#include "frontend/choices.h"

#include "base/buffer.h"

#include <strata/listing.h>

bool choice_read(const char *option, const char *value, const char *const *choices, int *choice,
                 Error *error) {
    if (!value) return true;
    for (int i = 0; choices[i]; i++) {
        if (strcmp(choices[i], value) != 0) continue;
        *choice = i;
        return true;
    }
    Buffer list = {0};
    for (int i = 0; choices[i]; i++) {
        if (i) buffer_puts(&list, choices[i + 1] ? ", " : " or ");
        buffer_puts(&list, choices[i]);
    }
    error_set(error, STRATA_BAD_INPUT, "%s takes %s, not '%s'", option, buffer_text(&list), value);
    buffer_deinit(&list);
    return false;
}

bool choice_read_level(const char *option, const char *value, const char **level, Error *error) {
    static const char *const levels[] = {"0", "1", "2", "3", "s", "z", "g", "fast", NULL};
    Str given = str_of(value);
    if (!str_consume(&given, "-O")) str_consume(&given, "O");
    for (size_t i = 0; levels[i]; i++) {
        if (!str_is(given, levels[i])) continue;
        *level = levels[i];
        return true;
    }
    return choice_read(option, value, levels, &(int){0}, error);
}

bool choice_add_remark_kinds(const char *option, Str list, unsigned *kinds, Error *error) {
    do {
        Str name = str_trim(str_cut(&list, ','));
        if (str_is(name, "passed")) *kinds |= 1U << STRATA_NOTE_PASSED;
        else if (str_is(name, "missed")) *kinds |= 1U << STRATA_NOTE_MISSED;
        else if (str_is(name, "analysis")) *kinds |= 1U << STRATA_NOTE_ANALYSIS;
        else
            return FAIL(error, STRATA_BAD_INPUT, "%s takes passed, missed or analysis, not '%.*s'",
                        option, STR_ARG(name));
    } while (list.size);
    return true;
}
