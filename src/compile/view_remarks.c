/* The remarks view, and the vectoriser's verdicts in the asm and machine views. */
#include "compile/views.h"

#include "codec/demangle.h"
#include "compile/scopes.h"

typedef struct {
    Build *build;
    Listing *listing;
    const char *symbol;
    Buffer text;
    Buffer reason; /* the first that LLVM gave for the loop that it is about to give up on */
} Remarker;

static void append_demangled(Buffer *out, Str text) {
    while (text.size) {
        size_t size = 0;
        while (size < text.size && (is_in_identifier(text.data[size]) || text.data[size] == '.'))
            size++;
        if (size) demangle(out, str_take(text, size), DEMANGLE_NAME_ONLY);
        else buffer_char(out, text.data[size++]);
        text = str_skip(text, size);
    }
}

/* A remark that names no function belongs to each that has code from its line. */
static bool belongs(const Remarker *remarker, const Remark *remark) {
    if (remark->function.size) return true;
    Build *build = remarker->build;
    Str file = str_of(remark->at.line ? build_source_path(build, remark->at.file) : NULL);
    uint32_t index = assembly_find_symbol(build->assembly, str_of(remarker->symbol));
    if (!file.size) return false;
    if (assembly_function_has_line(build->assembly, index, file, remark->at.line)) return true;
    Hosts hosts = {0};
    Binary *object = build->labelled_object.binary;
    build->arena.failed |=
        object && !binary_find_line(object, file, remark->at.line, &hosts, NULL, NULL);
    bool is_host = false;
    for (size_t i = 0; i < hosts.count; i++)
        is_host |= strcmp(hosts.items[i], remarker->symbol) == 0;
    array_deinit(&hosts);
    return is_host;
}

static void add_remark(void *context, const Remark *remark) {
    Remarker *remarker = context;
    if (!belongs(remarker, remark)) return;
    remarker->text.size = 0;
    append_demangled(&remarker->text, remark->text);
    listing_add_remark(remarker->listing, remark->kind, remark->pass, buffer_view(&remarker->text),
                       build_position(remarker->build, remark->at, remarker->listing));
}

/* LLVM gives its reasons where they arise, and then a bare "loop not vectorized" at the loop. */
static void add_verdict(void *context, const Remark *remark) {
    Remarker *remarker = context;
    if (remark->kind == STRATA_NOTE_ANALYSIS) {
        if (!remarker->reason.size) buffer_str(&remarker->reason, remark->text);
        return;
    }
    Remark verdict = *remark;
    if (str_is(verdict.text, "loop not vectorized") && remarker->reason.size)
        verdict.text = buffer_view(&remarker->reason);
    if (!str_contains(verdict.text, "that interleaving is not")) add_remark(remarker, &verdict);
    remarker->reason.size = 0;
}

static bool visit_remarks(Remarker remarker, Product product, RemarkVisitor *visit, Error *error) {
    Build *build = remarker.build;
    const Artifact *artifact = build_artifact(build, product, error);
    if (!artifact) return false;
    bool whole = build->toolchain->read_remarks(artifact->parts[PART_REMARKS],
                                                str_of(remarker.symbol), visit, &remarker) &&
                 !remarker.text.failed && !remarker.reason.failed;
    buffer_deinit(&remarker.text);
    buffer_deinit(&remarker.reason);
    return whole || FAIL_NO_MEMORY(error);
}

bool add_verdicts(Build *build, const char *symbol, Listing *listing, Error *error) {
    Remarker remarker = {.build = build, .listing = listing, .symbol = symbol};
    return build->options->plain || visit_remarks(remarker, PRODUCT_ASSEMBLY, add_verdict, error);
}

static bool add_remarks(Build *build, const Function *function, Listing *listing, Error *error) {
    Function code;
    if (!find_code(build, function, &code, listing, error)) return false;
    begin_function(listing, &code);
    Remarker remarker = {.build = build, .listing = listing, .symbol = code.linkage_name};
    if (!visit_remarks(remarker, PRODUCT_REMARKS, add_remark, error)) return false;
    if (listing_add_remarked_source(listing) == 0)
        listing_add_line(listing, STR("no remarks"), STRATA_NONE);
    return true;
}

const View remarks_view = {
    .second_product = PRODUCT_REMARKS, .list = list_assembly, .add = add_remarks};
