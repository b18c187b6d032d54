/* The remarks view: each line of a function that the compiler remarked on, with what it said. */
#include "inputs/toolchains/views/remark_source.h"

#include "inputs/toolchains/views/inlined_lines.h"
#include "inputs/toolchains/views/views.h"
#include "listing/remarks.h"

typedef struct {
    Build *build;
    Listing *listing;
    const char *symbol;
    const InlinedLines *inlined; /* NULL, or the part of it that is wanted */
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
    if (adder->inlined && !inlined_lines_have(adder->inlined, remark)) return;
    adder->text.size = 0;
    remark_append_readable(&adder->text, remark);
    listing_add_remark(adder->listing, remark->kind, remark->pass, buffer_view(&adder->text),
                       build_position(adder->build, remark->at, adder->listing));
}

static void add_if_named(void *adder, const CompilerRemark *remark) {
    if (remark->function.size) add_remark(adder, remark);
}

static bool visit(RemarkAdder adder, RemarkVisitor *add, Error *error) {
    bool added = remarks_visit(adder.build, PRODUCT_REMARKS, adder.symbol, add, &adder, error) &&
                 (!adder.text.failed || FAIL_NO_MEMORY(error));
    buffer_deinit(&adder.text);
    return added;
}

static bool end_function(Listing *listing) {
    if (listing_add_remarked_source(listing) == 0)
        listing_add_line(listing, STR("no remarks"), STRATA_NONE);
    return true;
}

static bool add_remarks(Build *build, const Function *function, Listing *listing, Error *error) {
    Function code;
    if (!find_code(build, function, &code, listing, error)) return false;
    begin_function(listing, &code);
    return visit((RemarkAdder){build, listing, .symbol = code.linkage_name}, add_remark, error) &&
           end_function(listing);
}

/* What was said of the function before it was inlined goes with its first host. */
static bool add_inlined_remarks(Build *build, const Function *host, const Function *inlined,
                                Listing *listing, Error *error) {
    if (build->options->plain) return add_remarks(build, host, listing, error);
    Function code;
    if (!find_code(build, host, &code, listing, error)) return false;
    bool is_first = listing->sections.count == 0;
    begin_function(listing, &code);
    InlinedLines lines;
    bool added = inlined_lines_init(&lines, build, code.linkage_name, inlined, error) &&
                 (!is_first || visit((RemarkAdder){build, listing, .symbol = inlined->linkage_name},
                                     add_if_named, error)) &&
                 visit((RemarkAdder){build, listing, code.linkage_name, .inlined = &lines},
                       add_remark, error);
    inlined_lines_deinit(&lines);
    return added && end_function(listing);
}

const View remarks_view = {.second_product = PRODUCT_REMARKS,
                           .list = list_assembly,
                           .add = add_remarks,
                           .add_inlined = add_inlined_remarks};
const View shipped_remarks_view = {.reads_object = true,
                                   .list = list_assembly,
                                   .add = add_remarks,
                                   .add_inlined = add_inlined_remarks};
