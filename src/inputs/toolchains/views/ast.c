/* clang's il view: a function's part of -ast-dump.
 *
 * The dump has no linkage names. clang prints every declaration whose name holds a given word, and
 * of the functions in those we take the one whose place, scopes and types fit best. */
#include "inputs/toolchains/views/views.h"

#include "names/demangle.h"
#include "names/parts.h"

#define FUNCTION_NODES \
    "FunctionDecl CXXMethodDecl CXXConstructorDecl CXXDestructorDecl CXXConversionDecl"
#define SCOPE_NODES "NamespaceDecl CXXRecordDecl ClassTemplateSpecializationDecl " FUNCTION_NODES
/* The most words of a name that are compared with another's. */
#define MAX_WORDS 256
#define SAME_LINE_SCORE (4 * MAX_WORDS)
#define INSTANCE_SCORE (2 * MAX_WORDS)

/* One line of the dump:  | `-KIND 0xADDRESS <START, END> NAME_PLACE DESCRIPTION */
typedef struct {
    Str text, kind, address, description;
    size_t indent;
    PrintedLocation start, named;
} AstNode;

typedef ARRAY(AstNode) AstNodes;

/* Takes a source location, and updates `last` with it. clang prints only the parts that differ from
 * the location before. */
static bool take_place(Str *text, PrintedLocation *last) {
    if (str_consume(text, "<invalid sloc>")) return true;
    Str rest = str_take(*text, str_find_char(*text, '\'')), last_file = last->file;
    uint64_t column;
    if (str_consume(&rest, "col:") && str_consume_decimal(&rest, &column))
        last->column = (uint32_t)column;
    else if (!printed_location_take(&rest, last)) return false;
    if (str_is(last->file, "line")) last->file = last_file;
    *text = str_skip(*text, (size_t)(rest.data - text->data));
    return true;
}

static AstNode read_node(Str line, PrintedLocation *last) {
    AstNode node = {.text = line};
    while (node.indent < line.size && strchr("|`- ", line.data[node.indent])) node.indent++;
    Str rest = str_skip(line, node.indent);
    node.kind = str_cut(&rest, ' ');
    node.address = str_take(rest, str_find_char(rest, ' '));
    while (word_matches(str_take(rest, str_find_char(rest, ' ')), "0x* parent prev"))
        str_cut(&rest, ' ');
    bool is_nowhere = str_starts_with(rest, "<<invalid");
    if (str_consume(&rest, "<") && take_place(&rest, last)) {
        if (!is_nowhere) node.start = *last;
        if (str_consume(&rest, ", ")) take_place(&rest, last);
        if (str_consume(&rest, "> ") && str_ends_with(node.kind, "Decl") && take_place(&rest, last))
            node.named = *last;
    }
    node.description = str_trim(rest);
    return node;
}

static bool read_nodes(Str dump, AstNodes *nodes) {
    PrintedLocation last = {0};
    for (Str line; str_next_line(&dump, &line);)
        if (line.size && !array_push(nodes, read_node(line, &last))) return false;
    return true;
}

/* One past the last of a node's descendants. */
static size_t end_of(const AstNodes *nodes, size_t index) {
    size_t end = index + 1;
    while (end < nodes->count && nodes->items[end].indent > nodes->items[index].indent) end++;
    return end;
}

static bool is_child(const AstNode *parent, const AstNode *node) {
    return node->indent == parent->indent + strlen("|-");
}

static bool has_body(const AstNodes *nodes, size_t index) {
    for (size_t i = index + 1, end = end_of(nodes, index); i < end; i++)
        if (is_child(&nodes->items[index], &nodes->items[i]) &&
            str_ends_with(nodes->items[i].kind, "Stmt"))
            return true;
    return false;
}

/* The words and the signs of indirection in a name or a type. */
typedef struct {
    Str words[MAX_WORDS];
    size_t count;
} Phrase;

/* A number loses its suffix, which is `3ul` to the demangler and `3UL` or `3` to clang. */
static void add_word(Phrase *phrase, Str word) {
    while (is_digit(word.data[0]) && !is_digit(word.data[word.size - 1])) word.size--;
    if (phrase->count < MAX_WORDS) phrase->words[phrase->count++] = word;
}

/* Adds the words of a name or a type, with `const` where the demangler puts it: clang's `const char
 * *` is added as `char const*`. */
static void add_words(Phrase *phrase, Str text) {
    bool starts_type = true, owes_const = false;
    for (Str word; (text = str_trim_left(text)).size; text = str_skip(text, word.size)) {
        char c = text.data[0];
        word = is_in_identifier(c) ? leading_identifier(text) : str_take(text, 1);
        if (owes_const && strchr("*&,>)'", c)) {
            add_word(phrase, STR("const"));
            owes_const = false;
        }
        bool is_minus = c == '-' && text.size > 1 && is_digit(text.data[1]);
        if (starts_type && str_is(word, "const")) owes_const = true;
        else if (is_in_identifier(c) || c == '*' || c == '&' || is_minus) add_word(phrase, word);
        starts_type = strchr("<(,'", c) != NULL;
    }
}

/* A function's name is the last thing before its type, after words such as "used". */
static Str declared_name(const AstNode *node) {
    Str rest = node->description;
    Str name = str_trim(str_cut(&rest, '\''));
    while (
        word_matches(str_take(name, str_find_char(name, ' ')),
                     "implicit used referenced constexpr consteval invalid struct class union") &&
        str_contains(name, " "))
        str_cut(&name, ' ');
    return str_starts_with(name, "operator") ? name : str_cut(&name, ' ');
}

static void describe_scope(const AstNodes *nodes, size_t index, Phrase *phrase) {
    const AstNode *node = &nodes->items[index];
    if (!word_matches(node->kind, SCOPE_NODES)) return;
    add_words(phrase, declared_name(node));
    for (size_t i = index + 1, end = end_of(nodes, index); i < end; i++) {
        Str argument = nodes->items[i].description;
        if (!str_is(nodes->items[i].kind, "TemplateArgument")) continue;
        if (!is_child(node, &nodes->items[i]) &&
            !str_starts_with(nodes->items[i - 1].description, "pack"))
            continue;
        str_cut(&argument, ' ');
        add_words(phrase, str_take(argument, str_find(argument, STR("':'"))));
    }
}

/* Says of a node what a demangled name would: its scopes, their arguments, and its parameters. */
static void describe(const AstNodes *nodes, size_t index, Phrase *phrase) {
    const AstNode *node = &nodes->items[index];
    size_t outer = index;
    while (outer > 0 && nodes->items[outer].indent >= MAX(node->indent, 1)) outer--;
    if (node->indent && index) describe(nodes, outer, phrase);
    else if (index) add_words(phrase, nodes->items[index - 1].description); /* "Dumping a::b:" */
    describe_scope(nodes, index, phrase);
    if (word_matches(node->kind, FUNCTION_NODES)) {
        Str type = str_take(node->description, str_find_last_char(node->description, '\''));
        add_words(phrase, str_skip(type, str_find(type, STR(" ("))));
    }
}

/* How alike two phrases are: twice the number of words that they have in the same order, less the
 * number of the candidate's words. */
static int similarity(const Phrase *candidate, const Phrase *wanted) {
    int row[MAX_WORDS + 1] = {0};
    for (size_t i = 0; i < candidate->count; i++) {
        int diagonal = 0;
        for (size_t j = 0; j < wanted->count; j++) {
            int above = row[j + 1];
            row[j + 1] = str_equal(candidate->words[i], wanted->words[j]) ? diagonal + 1
                                                                          : MAX(above, row[j]);
            diagonal = above;
        }
    }
    return 2 * row[wanted->count] - (int)candidate->count;
}

typedef struct {
    const Function *function;
    const char *name; /* demangled */
    NameSegment own;
    Phrase phrase;
} Wanted;

static bool has_name(const AstNode *node, const NameSegment *wanted) {
    Str name = declared_name(node);
    NameParts declared;
    if (!name_take(&name, &declared) || declared.own.kind != wanted->kind) return false;
    /* A conversion's type is spelled in many ways. */
    return wanted->kind == SEGMENT_CONVERSION || name_equal(declared.own.base, wanted->base);
}

static int score(Build *build, const AstNodes *nodes, size_t index, const Wanted *wanted) {
    const AstNode *node = &nodes->items[index];
    Phrase phrase;
    phrase.count = 0;
    describe(nodes, index, &phrase);
    bool is_same_line = node->named.line == wanted->function->line &&
                        str_is(str_of(build_source_path(build, node->named.file)),
                               wanted->function->file ? wanted->function->file : "");
    /* A template's pattern is never "used"; its instances are. */
    bool is_instance =
        word_matches(node->description, "used*") || str_contains(node->description, " used ");
    return similarity(&phrase, &wanted->phrase) +
           is_same_line * (SAME_LINE_SCORE + is_instance * INSTANCE_SCORE);
}

typedef ARRAY(size_t) NodeIndexes;

/* clang dumps a declaration again for each one around it that has the word too. */
static bool is_among(const AstNodes *nodes, const NodeIndexes *found, const AstNode *node) {
    for (size_t i = 0; i < found->count; i++)
        if (str_equal(nodes->items[found->items[i]].address, node->address)) return true;
    return false;
}

/* Finds the functions that fit best; several if nothing tells them apart. False when memory runs
 * out. */
static bool find_nodes(Build *build, const AstNodes *nodes, const Wanted *wanted,
                       NodeIndexes *found) {
    int best = INT_MIN;
    for (size_t i = 0; i < nodes->count; i++) {
        const AstNode *node = &nodes->items[i];
        if (!word_matches(node->kind, FUNCTION_NODES) || !has_name(node, &wanted->own) ||
            !has_body(nodes, i))
            continue;
        int points = score(build, nodes, i, wanted);
        if (points > best) found->count = 0;
        best = MAX(best, points);
        if (points == best && !is_among(nodes, found, node) && !array_push(found, i)) return false;
    }
    return true;
}

/* The addresses of nodes differ from run to run, and say nothing about the code. */
static void append_without_addresses(Buffer *out, Str text) {
    for (size_t at; (at = str_find(text, STR(" 0x"))) != STR_NONE;) {
        Str rest = str_skip(text, at + strlen(" 0x"));
        uint64_t address;
        bool is_address = str_consume_hex(&rest, &address) && address > UINT32_MAX;
        Str before = str_take(text, is_address ? at : text.size - rest.size);
        Str label = str_skip(before, str_find_last_char(before, ' '));
        if (is_address && word_matches(str_skip(label, 1), "parent prev instantiated_from"))
            before.size -= label.size;
        buffer_str(out, before);
        text = rest;
    }
    buffer_str(out, text);
}

static bool add_tree(Build *build, const AstNodes *nodes, size_t root, Listing *listing,
                     Error *error) {
    Buffer text = {0};
    listing_set_syntax(listing, STRATA_SYNTAX_GENERIC);
    for (size_t i = root, end = end_of(nodes, root); i < end; i++) {
        const AstNode *node = &nodes->items[i];
        Str line = str_skip(node->text, nodes->items[root].indent);
        text.size = 0;
        if (build->options->plain || build->options->full_debug_info) buffer_str(&text, line);
        else append_without_addresses(&text, line);
        PrintedLocation place = node->named.line ? node->named : node->start;
        listing_add_line(listing, buffer_view(&text), build_position(build, place, listing));
    }
    bool whole = !text.failed;
    buffer_deinit(&text);
    return whole || FAIL_NO_MEMORY(error);
}

/* The word to give -ast-dump-filter for a function: the name of the outermost template or function
 * around it, or else its own. clang dumps a template's instances, and a function's local classes,
 * only as parts of those. */
static Str word_to_dump(Str name) {
    Str word = {0};
    for (bool is_last = true; name.size; is_last = false) {
        NameSegment segment = name_take_last_segment(&name);
        Str identifier = segment_identifier(&segment);
        if (identifier.size && (is_last || segment.arguments.size || segment.parameters.size))
            word = identifier;
    }
    return word;
}

/* Whether the listing already has a function of this name. A constructor or destructor has several
 * symbols, but only one tree. */
static bool is_shown(const Listing *listing, Str name) {
    for (size_t i = 0; i < listing->sections.count; i++)
        if (str_equal(str_of(listing->sections.items[i].name), name)) return true;
    return false;
}

static bool add_from_dump(Build *build, const Wanted *wanted, Str dump, Listing *listing,
                          Error *error) {
    AstNodes nodes = {0};
    NodeIndexes roots = {0};
    bool added = (read_nodes(dump, &nodes) && find_nodes(build, &nodes, wanted, &roots)) ||
                 FAIL_NO_MEMORY(error);
    if (added && roots.count == 0) {
        begin_function(listing, wanted->function);
        listing_add_line(listing,
                         STR("no tree was found: clang made this function itself, or its name does "
                             "not demangle"),
                         STRATA_NONE);
    }
    if (roots.count > 1)
        listing_add_note(listing, STRATA_NONE, "%s is one of these %zu; the AST does not say which",
                         wanted->name, roots.count);
    for (size_t i = 0; added && i < roots.count; i++) {
        begin_function(listing, wanted->function);
        added = add_tree(build, &nodes, roots.items[i], listing, error);
    }
    array_deinit(&roots);
    array_deinit(&nodes);
    return added;
}

static bool add_function(Build *build, const Function *function, Listing *listing, Error *error) {
    Buffer full = {0}, bare = {0};
    demangle(&full, str_of(function->linkage_name), DEMANGLE_FULL);
    demangle(&bare, str_of(function->linkage_name), DEMANGLE_NAME_ONLY);
    NameParts parts = name_parse(buffer_view(&bare));
    const char *word = arena_text(&build->arena, word_to_dump(parts.path));
    Wanted wanted = {function, buffer_text(&full), .own = parts.own};
    add_words(&wanted.phrase, buffer_view(&full));

    Artifact dump = {0};
    bool added = (word && !full.failed && !bare.failed) || FAIL_NO_MEMORY(error);
    if (added && !is_shown(listing, buffer_view(&full)))
        added = artifact_init(&dump, build, PRODUCT_IL, *word ? word : "operator", error) &&
                add_from_dump(build, &wanted, dump.parts[PART_TEXT], listing, error);
    artifact_deinit(&dump);
    buffer_deinit(&full);
    buffer_deinit(&bare);
    return added;
}

const View ast_view = {
    .precedes_inlining = true, .needs_target = true, .list = list_llvm_ir, .add = add_function};
