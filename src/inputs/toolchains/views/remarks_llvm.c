/* LLVM's remarks, as clang and rustc give them. */
#include "inputs/toolchains/views/remarks.h"

#include <yaml.h>

/* Passes that report on every function, and say nothing of its optimisation. */
#define BOOKKEEPING "asm-printer size-info prologepilog stack-frame-layout annotation-remarks TTI"

static void offer(CompilerRemark *remark, RemarkVisitor *visit, void *context) {
    /* The register allocator counts copies everywhere; only spills and reloads are news. */
    bool counts_copies = str_is(remark->pass, "regalloc") &&
                         !str_contains(remark->text, "spills") &&
                         !str_contains(remark->text, "reloads");
    remark->text = str_take(remark->text, str_find(remark->text, STR(" at callsite ")));
    if (!counts_copies && !word_matches(remark->pass, BOOKKEEPING)) visit(context, remark);
}

static Str scalar_of(const yaml_node_t *node) {
    if (!node || node->type != YAML_SCALAR_NODE) return (Str){0};
    return (Str){(const char *)node->data.scalar.value, node->data.scalar.length};
}

/* The value under `key` in a mapping, or its first value for NULL. */
static const yaml_node_t *member(yaml_document_t *document, const yaml_node_t *node,
                                 const char *key) {
    if (!node || node->type != YAML_MAPPING_NODE) return NULL;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++)
        if (!key || str_is(scalar_of(yaml_document_get_node(document, pair->key)), key))
            return yaml_document_get_node(document, pair->value);
    return NULL;
}

static uint32_t number_of(const yaml_node_t *node) {
    uint64_t number = 0;
    return str_to_decimal(scalar_of(node), &number) ? (uint32_t)number : 0;
}

static void read_remark(yaml_document_t *document, const yaml_node_t *root, CompilerRemark *remark,
                        Buffer *text) {
    const yaml_node_t *place = member(document, root, "DebugLoc");
    const yaml_node_t *pieces = member(document, root, "Args");
    if (pieces && pieces->type == YAML_SEQUENCE_NODE)
        for (const yaml_node_item_t *item = pieces->data.sequence.items.start;
             item < pieces->data.sequence.items.top; item++)
            buffer_str(text,
                       scalar_of(member(document, yaml_document_get_node(document, *item), NULL)));
    Str tag = str_of((const char *)root->tag);
    *remark = (CompilerRemark){
        .kind = str_is(tag, "!Passed")              ? STRATA_NOTE_PASSED
                : str_starts_with(tag, "!Analysis") ? STRATA_NOTE_ANALYSIS
                                                    : STRATA_NOTE_MISSED,
        .pass = scalar_of(member(document, root, "Pass")),
        .function = scalar_of(member(document, root, "Function")),
        .at.file = scalar_of(member(document, place, "File")),
        .at.line = number_of(member(document, place, "Line")),
        .at.column = number_of(member(document, place, "Column")),
        .text = buffer_view(text),
    };
}

static bool read_document(Str yaml, Str symbol, RemarkVisitor *visit, void *context) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) return false;
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml.data, yaml.size);
    yaml_document_t document;
    Buffer text = {0};
    if (yaml_parser_load(&parser, &document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&document);
        CompilerRemark remark = {0};
        if (root) read_remark(&document, root, &remark, &text);
        if (str_equal(remark.function, symbol)) offer(&remark, visit, context);
        yaml_document_delete(&document);
    }
    bool whole = !text.failed && parser.error != YAML_MEMORY_ERROR;
    buffer_deinit(&text);
    yaml_parser_delete(&parser);
    return whole;
}

/* Takes the next YAML document, and reads its symbol from the `Function:` line. It does not parse
 * the YAML, which would take seconds for a large unit. */
Str clang_remarks_cut(Str *stored, Str *symbol) {
    size_t end = str_find(*stored, STR("\n--- !"));
    Str document = str_take(*stored, end == STR_NONE ? end : end + 1);
    *stored = str_skip(*stored, document.size);
    Str rest = str_skip(document, str_find(document, STR("\nFunction:")));
    str_cut(&rest, ':');
    *symbol = str_trim(str_cut(&rest, '\n'));
    if (str_consume(symbol, "'") || str_consume(symbol, "\"")) symbol->size -= symbol->size > 0;
    return document;
}

bool clang_remarks_read(Str stored, Str symbol, RemarkVisitor *visit, void *context) {
    for (Str about; stored.size;)
        if (!read_document(clang_remarks_cut(&stored, &about), symbol, visit, context))
            return false;
    return true;
}

/* rustc names the function only where the message does. */
static Str function_in_message(Str text) {
    Str rest = str_skip(text, str_find(text, STR(" into '")));
    return str_consume(&rest, " into '") ? str_cut(&rest, '\'') : (Str){0};
}

/* [SYMBOL TAB] note: FILE:LINE:COLUMN PASS (success|missed|analysis): TEXT */
bool rustc_remarks_read(Str stored, Str symbol, RemarkVisitor *visit, void *context) {
    for (Str line; str_next_line(&stored, &line);) {
        CompilerRemark remark = {0};
        if (!str_starts_with(line, "note: ")) remark.function = str_cut(&line, '\t');
        if (!str_consume(&line, "note: ") || !printed_location_take(&line, &remark.at)) continue;
        remark.pass = str_trim(str_cut(&line, '('));
        Str kind = str_cut(&line, ':');
        remark.kind = str_is(kind, "success)")    ? STRATA_NOTE_PASSED
                      : str_is(kind, "analysis)") ? STRATA_NOTE_ANALYSIS
                                                  : STRATA_NOTE_MISSED;
        remark.text = str_trim(line);
        if (!remark.function.size) remark.function = function_in_message(remark.text);
        if (!remark.function.size || str_equal(remark.function, symbol))
            offer(&remark, visit, context);
    }
    return true;
}
