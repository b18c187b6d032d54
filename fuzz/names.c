/* The demanglers, and what takes names apart. An input's first line is what the user typed, and the
 * others are symbols. */
#include "target.h"

#include "names/names.h"
#include "names/short.h"
#include "names/target.h"

static void spell(Buffer *out, Str symbol) {
    name_append_readable(out, symbol);
    name_append_bare(out, symbol);
    short_name_append_symbol(out, symbol);
    short_name_append_bare(out, symbol);
    short_names_append_prose(out, symbol);
}

void feed_names(Run *run) {
    Str rest = run->input;
    Buffer out = {0};
    NameMatcher matcher;
    name_matcher_init(&matcher, str_cut(&rest, '\n'));
    for (Str symbol; str_next_line(&rest, &symbol);) {
        spell(&out, symbol);
        digest_add_number(&run->output, name_matcher_rank(&matcher, symbol));
    }
    digest_add_str(&run->output, buffer_view(&out));
    run->out_of_memory = !name_matcher_deinit(&matcher) || out.failed;
    buffer_deinit(&out);
}
