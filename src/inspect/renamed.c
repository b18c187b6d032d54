#include "inspect/renamed.h"

#include "base/text/path.h"

typedef struct {
    Identity wanted;
    Buffer *out;
    size_t namesakes;
    bool has_file;
} RenameSearch;

static void visit(void *context, const strata_function *function) {
    RenameSearch *search = context;
    search->has_file |=
        str_equal(path_name(str_of(function->file)), identity_source_name(&search->wanted));
    if (str_is(search->wanted.symbol, function->linkage_name) && search->namesakes++ == 0)
        buffer_puts(search->out, function->identity);
}

bool input_find_in_renamed_file(strata_input *input, const char *identity,
                                const strata_view_options *options, Buffer *out, const Task *task,
                                Error *error) {
    Arena arena = {0};
    RenameSearch search = {identity_parse(str_of(identity), &arena), .out = out};
    size_t start = out->size;
    bool listed = identity_has_namesakes(&search.wanted) || search.wanted.serial.size ||
                  input_is(input, "project") ||
                  strata_input_visit(input, options, visit, &search, task, error);
    if (search.has_file || search.namesakes != 1) out->size = start;
    if (arena.failed || out->failed) listed = FAIL_NO_MEMORY(error);
    arena_deinit(&arena);
    return listed;
}
