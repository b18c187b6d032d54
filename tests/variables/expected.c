#include "variables/expected.h"

strata_listing *view_all(const char *path, const strata_view_options *options) {
    strata_error error = {0};
    strata_input *input = strata_input_create(path, NULL, NULL, &error);
    strata_listing *listing = input ? strata_input_view(input, NULL, options, NULL, &error) : NULL;
    if (!listing) fail_msg("%s: %s", path, error.message);
    strata_input_destroy(input);
    return listing;
}

/* Which variables are on the stack is the compiler's choice. */
static bool is_incidental(const strata_access *access) {
    return access->kind == STRATA_ACCESS_SPILL || access->kind == STRATA_ACCESS_RELOAD ||
           !strpbrk(access->text, "*.[>:");
}

/* The texts of a function's accesses, each between newlines. */
static const char *accesses_of(const strata_listing *listing, Str function) {
    const char *texts = NULL;
    bool is_inside = false;
    const strata_section *section;
    for (uint32_t i = 0; (section = strata_listing_section(listing, i)); i++) {
        if (section->kind == STRATA_SECTION_FUNCTION)
            is_inside = str_is(function, section->linkage_name);
        if (is_inside && !texts) texts = "\n";
        for (uint32_t line = 0; is_inside && line < section->line_count; line++) {
            const strata_access *access =
                strata_listing_access(listing, section->first_line + line);
            if (access && !is_incidental(access)) texts = format("%s%s\n", texts, access->text);
        }
    }
    if (!texts) fail_msg("there is no function %.*s", STR_ARG(function));
    return texts;
}

/* Whether any of an item's texts is among `found`. They are all added to `allowed`. */
static bool is_met(Str item, const char *found, const char **allowed) {
    bool has_one = str_consume(&item, "maybe ");
    for (const char *text = format("%.*s or ", STR_ARG(item)), *end; (end = strstr(text, " or "));
         text = end + strlen(" or ")) {
        const char *line = format("\n%.*s\n", (int)(end - text), text);
        has_one |= strstr(found, line) != NULL;
        *allowed = format("%s%s", *allowed, line);
    }
    return has_one;
}

static size_t count_differences(const strata_listing *listing, Str function, Str items) {
    const char *found = accesses_of(listing, function), *allowed = "";
    size_t count = 0;
    while (items.size) {
        Str item = str_trim(str_cut(&items, ';'));
        if (is_met(item, found, &allowed)) continue;
        print_error("%.*s lacks %.*s\n", STR_ARG(function), STR_ARG(item));
        count++;
    }
    for (Str lines = str_of(found + 1), text; str_next_line(&lines, &text);) {
        if (strstr(allowed, format("\n%.*s\n", STR_ARG(text)))) continue;
        print_error("%.*s has %.*s\n", STR_ARG(function), STR_ARG(text));
        count++;
    }
    return count;
}

void assert_accesses(const strata_listing *listing, const char *fixture) {
    size_t functions = 0, differences = 0;
    for (Str source = read_file(fixture), line; str_next_line(&source, &line);) {
        if (!str_consume(&line, "// ")) continue;
        Str function = str_cut(&line, ':');
        differences += count_differences(listing, function, line);
        functions++;
    }
    assert_true(functions > 0);
    assert_int_equal(differences, 0);
}
