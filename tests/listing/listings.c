#include "listing/listings.h"

#include "analysis/analysis.h"
#include "ir/text.h"

Listing *view_of(const char *path, const char *target) {
    Error error = {0};
    strata_input *input = strata_input_create(path, NULL, NULL, &error);
    Listing *listing = input ? strata_input_view(input, target, NULL, NULL, &error) : NULL;
    strata_input_destroy(input);
    assert_string_equal(error.message, "");
    return listing;
}

Listing *begin_listing(Syntax syntax, strata_view view) {
    Listing *listing = listing_create(&(ViewOptions){.view = view}, NULL);
    listing_set_syntax(listing, syntax);
    listing_begin_section(listing, STRATA_SECTION_FUNCTION, STR("f"), STRATA_NONE);
    return listing;
}

void finish(Listing *listing) {
    assert_true(listing_finish(listing, NULL));
    assert_true(listing_analyze(listing, NULL));
}

void add_lines(Listing *listing, const char *text, uint32_t position) {
    for (Str rest = str_of(text), line; str_next_line(&rest, &line);)
        listing_add_line(listing, line, position);
}

const char *rendered(const Listing *listing) {
    Buffer out = {0};
    assert_true(strata_listing_render(listing, NULL, append_piece, &out, NULL));
    const char *text = format("%s", buffer_text(&out));
    buffer_deinit(&out);
    return text;
}

uint32_t find_line(const Listing *listing, const char *part) {
    for (uint32_t i = 0; i < listing->lines.count; i++)
        if (str_contains(listing_text(listing, &listing->lines.items[i]), part)) return i;
    fail_msg("no line has '%s' in:\n%s", part, rendered(listing));
    return 0;
}
