/* Compares LLVM's metadata by content. Nodes form a graph with cycles, so the two sides are walked
 * in step. Debug information is passed over, and so is a node that either text leaves out. */
#include "base/hash.h"
#include "ir/diff/comparison.h"
#include "ir/model/lexical.h"

enum { UNJUDGED, EQUAL, DIFFERENT };

typedef ARRAY(IrDefinitions) NodePairs;

static Str content_of(const IrProgram *program, IrId node) {
    return ir_span(program, ir_body(program, node));
}

static bool is_debug_node(const IrProgram *program, IrId node) {
    Str text = content_of(program, node);
    str_consume(&text, "distinct ");
    return str_starts_with(text, "!DI");
}

typedef struct {
    Str text; /* empty at the end */
    bool is_reference;
    IrId node;
} NodeToken;

static NodeToken take_token(const IrProgram *program, Str *rest) {
    for (;;) {
        while (rest->size && (is_space(rest->data[0]) || rest->data[0] == ','))
            *rest = str_skip(*rest, 1);
        if (rest->size == 0 || rest->data[0] == ';') return (NodeToken){0};
        size_t size = rest->data[0] == '"' ? MAX(ir_string_size(*rest, STRATA_IR_LLVM), 1) : 1;
        while (rest->data[0] != '"' && size < rest->size && is_word_char(rest->data[size])) size++;
        NodeToken token = {.text = str_take(*rest, size)};
        *rest = str_skip(*rest, size);
        uint64_t number;
        token.is_reference =
            token.text.data[0] == '!' && str_to_decimal(str_skip(token.text, 1), &number);
        if (token.is_reference) token.node = ir_metadata(program, number);
        if (!is_debug_node(program, token.node)) return token;
    }
}

static MapValue *verdict_on(IrComparison *comparison, IrDefinitions nodes) {
    MapValue *verdict =
        map_insert(&comparison->verdicts, (uint64_t)nodes.before << 32 | nodes.after, NULL);
    comparison->failed |= !verdict;
    return verdict;
}

/* Takes a pair to be equal until its turn comes. False if it is known not to be. */
static bool assume_equal(IrComparison *comparison, NodePairs *work, IrDefinitions nodes) {
    if (!nodes.before || !nodes.after) return true;
    MapValue *verdict = verdict_on(comparison, nodes);
    if (!verdict || verdict->number != UNJUDGED) return verdict && verdict->number == EQUAL;
    verdict->number = EQUAL;
    comparison->failed |= !array_push(work, nodes);
    return true;
}

static bool nodes_are_alike(IrComparison *comparison, NodePairs *work, IrDefinitions nodes) {
    const IrProgram *before = comparison->before.program, *after = comparison->after.program;
    if (is_debug_node(before, nodes.before) && is_debug_node(after, nodes.after)) return true;
    Str old = content_of(before, nodes.before), new = content_of(after, nodes.after);
    /* Distinct nodes must correspond one to one: two alias scopes may read alike, and yet it
     * matters which is which. */
    if (str_starts_with(old, "distinct") &&
        !ir_rename(comparison, IR_RENAMED_NODE, nodes.before, nodes.after))
        return false;
    for (;;) {
        NodeToken a = take_token(before, &old), b = take_token(after, &new);
        if (a.is_reference && b.is_reference) {
            if (!assume_equal(comparison, work, (IrDefinitions){a.node, b.node})) return false;
        } else if (!str_equal(a.text, b.text) || a.text.size == 0) {
            return a.text.size == 0 && b.text.size == 0;
        }
    }
}

bool ir_metadata_corresponds(IrComparison *comparison, uint32_t before, uint32_t after) {
    IrDefinitions root = {ir_metadata(comparison->before.program, before),
                          ir_metadata(comparison->after.program, after)};
    NodePairs work = {0};
    bool is_equal = assume_equal(comparison, &work, root);
    size_t turn = 0;
    while (is_equal && turn < work.count)
        is_equal = nodes_are_alike(comparison, &work, work.items[turn++]);
    if (!is_equal && turn) {
        ir_note_definitions(comparison, work.items[turn - 1].before, work.items[turn - 1].after);
        /* The others were only assumed equal. */
        for (size_t i = 0; i < work.count; i++) {
            MapValue *verdict = verdict_on(comparison, work.items[i]);
            if (verdict) verdict->number = i == 0 || i == turn - 1 ? DIFFERENT : UNJUDGED;
        }
    }
    array_deinit(&work);
    return is_equal;
}

/* A node that the text leaves out has the number 0. */
static uint64_t number_node(IrMetadataHasher *hasher, IrId node) {
    if (!node || is_debug_node(hasher->program, node)) return 0;
    bool added;
    MapValue *entry = map_insert(&hasher->numbers, node, &added);
    hasher->failed |= !entry || (added && !array_push(&hasher->nodes, node));
    if (entry && added) entry->number = hasher->nodes.count;
    return entry ? entry->number : 0;
}

uint64_t ir_hash_metadata(IrMetadataHasher *hasher, uint32_t number) {
    size_t next = hasher->nodes.count;
    uint64_t hash = number_node(hasher, ir_metadata(hasher->program, number));
    for (; next < hasher->nodes.count; next++) {
        Str rest = content_of(hasher->program, hasher->nodes.items[next]);
        for (NodeToken token; (token = take_token(hasher->program, &rest)).text.size;)
            hash = hash_combine(hash, token.is_reference ? number_node(hasher, token.node)
                                                         : hash_str(token.text));
    }
    return hash;
}

bool ir_metadata_hasher_deinit(IrMetadataHasher *hasher) {
    map_deinit(&hasher->numbers);
    array_deinit(&hasher->nodes);
    return !hasher->failed;
}
