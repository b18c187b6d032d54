/* The remarks view: each line of a function that the compiler remarked on, with what it said. */
#include "inputs/toolchains/views/remark_source.h"

#include "inputs/toolchains/views/views.h"
#include "listing/remarks.h"

typedef struct {
    Build *build;
    Listing *listing;
    const char *symbol;
    Buffer text;
} RemarkAdder;

/* gcc reports that it can't inline its own built-in functions, though most are never called. */
static bool is_noise(const CompilerRemark *remark) {
    return str_contains(remark->text, "-> __builtin_") &&
           str_ends_with(remark->text, "function body not available");
}

static void add_remark(void *context, const CompilerRemark *remark) {
    RemarkAdder *adder = context;
    if (remark->is_detail || !remark_belongs(adder->build, adder->symbol, remark) ||
        (!adder->build->options->plain && is_noise(remark)))
        return;
    adder->text.size = 0;
    remark_append_readable(&adder->text, remark);
    listing_add_remark(adder->listing, remark->kind, remark->pass, buffer_view(&adder->text),
                       build_position(adder->build, remark->at, adder->listing));
}

static bool add_remarks(Build *build, const Function *function, Listing *listing, Error *error) {
    Function code;
    if (!find_code(build, function, &code, listing, error)) return false;
    begin_function(listing, &code);
    RemarkAdder adder = {.build = build, .listing = listing, .symbol = code.linkage_name};
    bool added = remarks_visit(build, PRODUCT_REMARKS, adder.symbol, add_remark, &adder, error) &&
                 (!adder.text.failed || FAIL_NO_MEMORY(error));
    buffer_deinit(&adder.text);
    if (added && listing_add_remarked_source(listing) == 0)
        listing_add_line(listing, STR("no remarks"), STRATA_NONE);
    return added;
}

const View remarks_view = {
    .second_product = PRODUCT_REMARKS, .list = list_assembly, .add = add_remarks};
const View shipped_remarks_view = {.reads_object = true, .list = list_assembly, .add = add_remarks};
