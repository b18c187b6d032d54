/* The remarks view, and the vectoriser's verdicts in the asm and machine views. */
#include "inputs/toolchains/views/views.h"

#include "listing/remarks.h"
#include "names/demangle.h"
#include "names/parts.h"

typedef struct {
    Build *build;
    Listing *listing;
    const char *symbol;
    Buffer text;
    Buffer reason; /* the first that LLVM gave for the loop that it is about to give up on */
} RemarkAdder;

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

/* The functions that have a line's code or its inlined calls; NULL if that can't be told. The
 * answer is kept, since it takes all the debug information and every function may ask. */
static const char *const *hosts_of_line(Build *build, Str file, uint32_t line) {
    Binary *object = (build->assembly ? build->labelled_object : build->object).binary;
    if (!object) return NULL;
    MapValue *slot = map_insert(&build->hosts_of_lines, hash_combine(hash_str(file), line), NULL);
    Hosts hosts = {0};
    if (slot && !slot->pointer && binary_find_line(object, file, line, &hosts, NULL, NULL) &&
        array_push(&hosts, NULL))
        slot->pointer = (void *)arena_copy(&build->arena, hosts.items, hosts.count);
    array_deinit(&hosts);
    build->arena.failed |= !slot || !slot->pointer;
    return slot ? (const char *const *)slot->pointer : NULL;
}

/* A remark that names no function belongs to each that has code from its line. */
static bool belongs(const RemarkAdder *adder, const CompilerRemark *remark) {
    if (remark->function.size) return true;
    Build *build = adder->build;
    Str file = str_of(remark->at.line ? build_source_path(build, remark->at.file) : NULL);
    const Assembly *assembly = build->assembly;
    if (!file.size) return false;
    if (assembly &&
        assembly_function_has_line(assembly, assembly_find_symbol(assembly, str_of(adder->symbol)),
                                   file, remark->at.line))
        return true;
    for (const char *const *host = hosts_of_line(build, file, remark->at.line); host && *host;
         host++)
        if (strcmp(*host, adder->symbol) == 0) return true;
    return false;
}

static void add_remark(void *context, const CompilerRemark *remark) {
    RemarkAdder *adder = context;
    if (!belongs(adder, remark)) return;
    adder->text.size = 0;
    append_demangled(&adder->text, remark->text);
    listing_add_remark(adder->listing, remark->kind, remark->pass, buffer_view(&adder->text),
                       build_position(adder->build, remark->at, adder->listing));
}

/* Adds the vectoriser's verdict on a loop. LLVM gives its reasons where they arise, and then a bare
 * "loop not vectorized" at the loop, so the first reason is shown in place of that. */
static void add_verdict(void *context, const CompilerRemark *remark) {
    RemarkAdder *adder = context;
    if (remark->kind == STRATA_NOTE_ANALYSIS) {
        if (!adder->reason.size) buffer_str(&adder->reason, remark->text);
        return;
    }
    CompilerRemark verdict = *remark;
    if (str_is(verdict.text, "loop not vectorized") && adder->reason.size)
        verdict.text = buffer_view(&adder->reason);
    if (!str_contains(verdict.text, "that interleaving is not")) add_remark(adder, &verdict);
    adder->reason.size = 0;
}

static bool visit_remarks(RemarkAdder adder, Product product, RemarkVisitor *visit, Error *error) {
    Build *build = adder.build;
    const Artifact *artifact = build_artifact(build, product, error);
    if (!artifact) return false;
    const Toolchain *toolchain = build->toolchain;
    Str symbol = str_of(adder.symbol);
    const Records all = {artifact->parts[PART_REMARKS], NULL}, *records = &all;
    if (toolchain->cut_remark)
        records = records_find(&build->records[product], all.text, toolchain->cut_remark, symbol,
                               &build->arena);
    bool whole = true;
    for (; whole && records; records = records->next)
        whole = toolchain->read_remarks(records->text, symbol, visit, &adder);
    whole &= !adder.text.failed && !adder.reason.failed;
    buffer_deinit(&adder.text);
    buffer_deinit(&adder.reason);
    return whole || FAIL_NO_MEMORY(error);
}

bool add_verdicts(Build *build, const char *symbol, Listing *listing, Error *error) {
    RemarkAdder adder = {.build = build, .listing = listing, .symbol = symbol};
    Product product = build_view(build)->reads_object ? PRODUCT_OBJECT : PRODUCT_ASSEMBLY;
    return build->options->plain || visit_remarks(adder, product, add_verdict, error);
}

static bool add_remarks(Build *build, const Function *function, Listing *listing, Error *error) {
    Function code;
    if (!find_code(build, function, &code, listing, error)) return false;
    begin_function(listing, &code);
    RemarkAdder adder = {.build = build, .listing = listing, .symbol = code.linkage_name};
    if (!visit_remarks(adder, PRODUCT_REMARKS, add_remark, error)) return false;
    if (listing_add_remarked_source(listing) == 0)
        listing_add_line(listing, STR("no remarks"), STRATA_NONE);
    return true;
}

const View remarks_view = {
    .second_product = PRODUCT_REMARKS, .list = list_assembly, .add = add_remarks};
const View shipped_remarks_view = {.reads_object = true, .list = list_assembly, .add = add_remarks};
