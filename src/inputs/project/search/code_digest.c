#include "inputs/project/search/code_digest.h"

#include "names/parts.h"

/* The numbers of local labels are left out, since they differ by unit. */
static void add_line(Digest *digest, Str line) {
    line = str_trim(str_take(line, str_find(line, STR("# "))));
    if (!line.size || strchr(".#@/", line.data[0])) return;
    for (size_t at; (at = str_find(line, STR(".L"))) != STR_NONE;) {
        digest_add_str(digest, str_take(line, at));
        line = str_skip(line, at + 1);
        line = str_skip(line, leading_identifier(line).size);
    }
    digest_add_str(digest, line);
}

static Digest digest_assembly(Build *build, const char *symbol) {
    Digest digest = {0};
    /* The text was made when the search listed its functions, so only memory can be lacking. */
    const Assembly *assembly = build_assembly(build, PRODUCT_ASSEMBLY, NULL);
    build->arena.failed |= !assembly;
    uint32_t index = assembly ? assembly_find_symbol(assembly, str_of(symbol)) : STRATA_NONE;
    if (index == STRATA_NONE) return digest;
    for (Str text = assembly_function_text(assembly, index), line; str_next_line(&text, &line);)
        add_line(&digest, line);
    return digest;
}

/* Any failure but of memory comes again when the function is shown. */
static Digest digest_disassembly(Build *build, const char *symbol) {
    ViewOptions options = {sizeof options, .plain = true, .omit_source = true};
    Error problem = {0};
    Digest digest = {0};
    Binary *object = build_require_object(build, &problem);
    Listing *listing = object ? listing_create(&options, &problem) : NULL;
    if (listing && binary_add_function(object, symbol, &options, listing, NULL, &problem) &&
        listing_finish(listing, &problem))
        for (size_t i = 0; i < listing->lines.count; i++)
            if (line_is_counted(&listing->lines.items[i]))
                add_line(&digest, listing_text(listing, &listing->lines.items[i]));
    build->arena.failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    strata_listing_destroy(listing);
    return digest;
}

Digest build_digest_code(Build *build, const char *symbol) {
    const View *view = build_view(build);
    if (view->precedes_inlining) return (Digest){0};
    return view->reads_object ? digest_disassembly(build, symbol) : digest_assembly(build, symbol);
}
