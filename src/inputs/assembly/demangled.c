#include "inputs/assembly/demangled.h"

#include "base/text/word_set.h"
#include "inputs/assembly/pieces.h"
#include "names/parts.h"

/* Limits the attempts to parse a name in one line, since each may read the rest of the line. */
#define MAX_ATTEMPTS_IN_LINE 32

/* The directives in which demangled names are quoted. Nothing reads the symbols of the others. */
static const char directives_with_symbols[] =
    ".type .size .globl .global .lglobl .weak* .hidden .protected .local .private_extern .comm "
    ".lcomm .set .thumb_set .thumb_func .def .ent .end .functype .seh_proc .quad .long .word "
    ".xword .dword .4byte .8byte .int32 .int64 .rva .dc.a";

static Str up_to(Str text, const char *end) {
    return str_between(text.data, end);
}

/* Whether what is in brackets after a symbol is the assembler's: a base register, an offset, or one
 * of ARM's relocations. */
static bool is_operand(Str brackets) {
    Str inside = name_list_items(brackets);
    if (!str_ends_with(brackets, ")")) return true;
    /* Hexagon's immediates: add(r1,#4). A demangler has the sign only in {lambda()#1}. */
    if (str_contains(inside, "#") && !str_contains(inside, "{")) return true;
    if (inside.size && (is_digit(inside.data[0]) || strchr("%$,!", inside.data[0]))) return true;
    return word_matches(inside, "PLT GOT GOT_PREL GOTOFF TLS* GOTTPOFF TPOFF target1 target2 "
                                "tlsgd tlsldm tlsldo gottpoff tpoff prel31 sbrel");
}

/* Where the assembler's syntax takes over, if the parser took some of it for part of the name. */
static const char *end_of_symbol(const NameParts *parts, const char *end) {
    const NameSegment *own = &parts->own;
    if (own->kind == SEGMENT_IDENTIFIER) {
        size_t minus = parts->prefix.size ? STR_NONE : str_find_char(own->base, '-');
        size_t sign = MIN(minus, str_find_char(own->base, '@'));
        if (sign != STR_NONE) return own->base.data + sign;
    }
    if (str_starts_with(own->arguments, "[")) return own->arguments.data;
    return own->parameters.size && is_operand(own->parameters) ? own->parameters.data : end;
}

/* Whether the words before a name can be its return type, rather than a mnemonic or Intel's `qword
 * ptr`. Only a template has a return type, which LLVM also writes before a name that is local to
 * one. */
static bool may_have_result(const NameParts *parts) {
    Str rest = parts->result, first = str_cut(&rest, ' '), second = str_cut(&rest, ' ');
    if (word_matches(first, "ptr PTR offset OFFSET") || word_matches(second, "ptr PTR"))
        return false;
    return parts->prefix.size || (str_contains(parts->path, "<") && str_contains(parts->path, "("));
}

/* The demangled name that `text` starts with, or nothing. */
static Str leading_name(Str text) {
    /* Compiler Explorer also demangles inside local labels: .Lswitch.table.f(int). */
    Str rest = str_skip(text, str_starts_with(text, ".L"));
    Str word = leading_identifier(rest);
    /* `.Lfunc_end0-f()` is a difference. */
    if (str_starts_with(str_skip(rest, word.size), "-") && !word_matches(word, "non thread"))
        return (Str){0};
    NameParts parts;
    if (!name_take(&rest, &parts) || (parts.result.size && !may_have_result(&parts)))
        return (Str){0};
    Str name = up_to(text, end_of_symbol(&parts, rest.data));
    const char *open = parts.own.parameters.data;
    bool has_parameters = open && open < name.data + name.size && !is_space(open[-1]);
    bool is_demangled = has_parameters || parts.prefix.size || str_contains(name, "::") ||
                        (parts.own.kind == SEGMENT_IDENTIFIER &&
                         (parts.own.tags.size || str_ends_with(parts.own.arguments, ">")));
    return is_demangled ? name : (Str){0};
}

/* Whether a name proves that the text was demangled. Not every name with brackets does:
 * `NAME(word)` may be a macro, and `add(r1,r2)` is a Hexagon instruction. */
static bool is_proof(Str name, bool is_label) {
    NameParts parts = name_parse(name);
    Str first, items = name_list_items(parts.own.parameters);
    if (parts.prefix.size || str_contains(name, "::") || is_label) return true;
    if (!parts.own.parameters.size) return false;
    if (!name_next_item(&items, &first)) return true;
    return str_ends_with(first, "*") || str_ends_with(first, "&") ||
           word_matches(leading_identifier(first),
                        "bool char short int long unsigned float double");
}

/* Steps through the demangled names of one line. */
typedef struct {
    Str rest;
    size_t attempts;
    bool is_label; /* the name last taken is being defined */
} NameFinder;

static bool starts_comment(Str text) {
    bool is_spaced = text.size == 1 || is_space(text.data[1]) || text.data[1] == '#';
    return str_starts_with(text, "//") || (strchr("#@;", text.data[0]) && is_spaced);
}

/* A string, a word with any `%` or `@` before it, or one character. */
static size_t token_size(Str text) {
    size_t size = 1;
    if (text.data[0] == '"') {
        while (size < text.size && text.data[size] != '"') size += text.data[size] == '\\' ? 2 : 1;
        return size + 1;
    }
    if (str_starts_with(text, "<<")) return strlen("<<");
    if (text.data[0] == '$' || (!is_in_identifier(text.data[0]) && !strchr("%@.", text.data[0])))
        return 1;
    while (size < text.size && (is_in_identifier(text.data[size]) || text.data[size] == '.'))
        size++;
    return size;
}

static bool next_operand_name(NameFinder *finder, Str *name) {
    finder->is_label = false;
    for (Str *rest = &finder->rest; rest->size && !starts_comment(*rest);) {
        char c = rest->data[0];
        bool may_start = (is_in_identifier(c) && !is_digit(c) && c != '$') ||
                         str_starts_with(*rest, ".L") || str_starts_with(*rest, "(anonymous") ||
                         (c == '<' && !str_starts_with(*rest, "<< "));
        if (may_start && finder->attempts++ == MAX_ATTEMPTS_IN_LINE) break;
        *name = may_start ? leading_name(*rest) : (Str){0};
        *rest = str_skip(*rest, name->size ? name->size : token_size(*rest));
        if (name->size) return true;
    }
    return false;
}

/* line = name ":" | name "=" operands | (mnemonic | directive) operands */
static bool first_name(NameFinder *finder, Str line, Str *name) {
    *finder = (NameFinder){.rest = str_trim_left(line)};
    Str rest = finder->rest;
    if (rest.size == 0 || strchr("#@;/", rest.data[0])) return false;
    Str word = str_take(rest, token_size(rest));
    bool is_directive = word.data[0] == '.' && !str_starts_with(word, ".L");
    if (is_directive && !word_matches(word, directives_with_symbols)) return false;
    *name = is_directive ? (Str){0} : leading_name(rest);
    Str after = str_skip(rest, name->size);
    bool has_colon = str_starts_with(after, ":") && (after.size == 1 || is_space(after.data[1]));
    finder->is_label = name->size && has_colon;
    if (finder->is_label || (name->size && str_starts_with(after, " = "))) {
        finder->rest = after;
        return true;
    }
    while (finder->rest.size && !is_space(finder->rest.data[0]))
        finder->rest = str_skip(finder->rest, 1);
    return next_operand_name(finder, name);
}

static bool line_has_proof(Str line) {
    NameFinder finder;
    Str name;
    for (bool found = first_name(&finder, line, &name); found;
         found = next_operand_name(&finder, &name))
        if (is_proof(name, finder.is_label)) return true;
    return false;
}

/* Whether the `(` at `at` follows a name, as against an offset or a relocation's operator. */
static bool may_open_parameters(Str text, size_t at) {
    if (at + 1 == text.size || text.data[at + 1] == '%' || text.data[at + 1] == ',') return false;
    size_t start = at;
    while (start && is_in_identifier(text.data[start - 1])) start--;
    if (start == at) return at && text.data[at - 1] == '>';
    return !is_digit(text.data[start]) && (start == 0 || text.data[start - 1] != '%');
}

/* Whether some line proves that the text was demangled. Most files have none, so only the lines
 * with a likely `(` or `::` are parsed. `sign`, which is `(` or `:`, says which of the two to look
 * for. */
static bool has_proof_at(Str text, char sign) {
    for (size_t at = 0, step; (step = str_find_char(str_skip(text, at), sign)) != STR_NONE; at++) {
        at += step;
        if (sign == '(' ? !may_open_parameters(text, at)
                        : !str_starts_with(str_skip(text, at), "::"))
            continue;
        size_t start = str_find_last_char(str_take(text, at), '\n') + 1;
        Str rest = str_skip(text, start), line = str_cut(&rest, '\n');
        if (line_has_proof(line)) return true;
        at = start + line.size;
    }
    return false;
}

static void append_quoted(Buffer *out, Str name) {
    buffer_char(out, '"');
    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] == '"' || name.data[i] == '\\') buffer_char(out, '\\');
        buffer_char(out, name.data[i]);
    }
    buffer_char(out, '"');
}

static void append_line(QuotedText *quoted, Str line) {
    struct QuotedLine changed = {quoted->text.size, line};
    NameFinder finder;
    Str name, rest = line;
    for (bool found = first_name(&finder, line, &name); found;
         found = next_operand_name(&finder, &name)) {
        buffer_str(&quoted->text, up_to(rest, name.data));
        append_quoted(&quoted->text, name);
        rest = finder.rest;
    }
    buffer_str(&quoted->text, rest);
    buffer_char(&quoted->text, '\n');
    if (rest.size < line.size) quoted->text.failed |= !array_push(&quoted->lines, changed);
}

static bool has_proof(Str piece) {
    return has_proof_at(piece, '(') || has_proof_at(piece, ':');
}

Str quote_demangled_names(QuotedText *quoted, Str text) {
    if (!text_has_piece(text, has_proof)) return text;
    for (Str line; str_next_line(&text, &line);) append_line(quoted, line);
    return buffer_view(&quoted->text);
}

void quoted_text_deinit(QuotedText *quoted) {
    buffer_deinit(&quoted->text);
    array_deinit(&quoted->lines);
}

static int compare_offsets(const void *offset, const void *line) {
    return COMPARE(*(const size_t *)offset, ((const struct QuotedLine *)line)->offset);
}

Str quoted_original_line(const QuotedText *quoted, Str line) {
    if (quoted->lines.count == 0) return line;
    size_t offset = (size_t)(line.data - quoted->text.data);
    const struct QuotedLine *found =
        bsearch(&offset, quoted->lines.items, quoted->lines.count, sizeof *found, compare_offsets);
    return found ? found->original : line;
}
