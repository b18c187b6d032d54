#include "inputs/toolchains/views/inlined_lines.h"

#include "base/text/path.h"
#include "inputs/toolchains/assemble.h"
#include "names/names.h"

/* How a source line is used in the host's code. */
enum {
    USED_AS_OWN = 1 << 0,    /* by the inlined function */
    USED_BY_CALLEE = 1 << 1, /* by what that calls */
    USED_OUTSIDE = 1 << 2,
    USED_AS_CALL = 1 << 3, /* of the inlined function */
};

static uint64_t line_key(Str file, uint32_t line) {
    return hash_combine(hash_str(path_name(file)), line);
}

static bool is_in_its_file(const InlinedLines *lines, Str file) {
    return str_equal(path_name(file), path_name(str_of(lines->function->file)));
}

static bool note_use(InlinedLines *lines, const Position *position, unsigned use) {
    MapValue *uses =
        map_insert(&lines->lines, line_key(str_of(position->file), position->line), NULL);
    if (uses) uses->number |= use;
    return uses != NULL;
}

static bool note_position(InlinedLines *lines, const Listing *code, const Position *position) {
    const Position *own = position;
    while (!str_is(str_of(own->function), lines->function->linkage_name)) {
        if (own->caller == STRATA_NONE) return note_use(lines, position, USED_OUTSIDE);
        own = &code->positions.items[own->caller];
    }
    const Position *call = strata_listing_position(code, own->caller);
    return note_use(lines, position, own == position ? USED_AS_OWN : USED_BY_CALLEE) &&
           (!call || note_use(lines, call, USED_AS_CALL));
}

/* gcc puts a few instructions in the wrong call, so a line that has another use too may be far from
 * the function. */
static void find_last_line(InlinedLines *lines, const Listing *code) {
    for (size_t i = 0; i < code->positions.count; i++) {
        const Position *at = &code->positions.items[i];
        const MapValue *uses = map_find(&lines->lines, line_key(str_of(at->file), at->line));
        if (uses && uses->number == USED_AS_OWN && is_in_its_file(lines, str_of(at->file)))
            lines->last_line = MAX(lines->last_line, at->line);
    }
}

static bool add_code(Build *build, const char *host, const ViewOptions *options, Listing *code,
                     Error *error) {
    Binary *object;
    if (!open_code(build, &object, error)) return false;
    if (!object) return true;
    if (!build->assembly)
        return binary_add_function(object, host, options, code, build->request->task, error);
    InlineSource inlines = inlines_of_object(object);
    assembly_add_function(build->assembly, assembly_find_symbol(build->assembly, str_of(host)),
                          &inlines, code);
    return true;
}

bool inlined_lines_init(InlinedLines *lines, Build *build, const char *host,
                        const Function *inlined, Error *error) {
    *lines = (InlinedLines){inlined, .last_line = inlined->line};
    name_append_bare(&lines->name, str_of(inlined->linkage_name));
    ViewOptions options = {sizeof options, .omissions = STRATA_OMIT_VARIABLES};
    Listing *code = listing_create(&options, error);
    bool was_read =
        code && add_code(build, host, &options, code, error) && listing_finish(code, error);
    bool whole = !lines->name.failed;
    for (size_t i = 0; was_read && whole && i < code->positions.count; i++)
        whole = note_position(lines, code, &code->positions.items[i]);
    if (was_read) find_last_line(lines, code);
    strata_listing_destroy(code);
    return was_read && (whole || FAIL_NO_MEMORY(error));
}

void inlined_lines_deinit(InlinedLines *lines) {
    map_deinit(&lines->lines);
    buffer_deinit(&lines->name);
}

static bool is_own_line(const InlinedLines *lines, PrintedLocation at) {
    return lines->function->line && at.line >= lines->function->line &&
           at.line <= lines->last_line && is_in_its_file(lines, at.file);
}

static bool names_it(const InlinedLines *lines, Str text) {
    Str name = buffer_view(&lines->name);
    size_t colon = str_find_last_char(name, ':');
    return str_find(text, colon == STR_NONE ? name : str_skip(name, colon + 1)) != STR_NONE;
}

/* Without the remark's callers, a line of another function counts if nothing else in the host has
 * code from it. */
bool inlined_lines_have(const InlinedLines *lines, const CompilerRemark *remark) {
    const MapValue *uses = map_find(&lines->lines, line_key(remark->at.file, remark->at.line));
    if (is_own_line(lines, remark->at) ||
        (uses && uses->number & USED_AS_CALL && str_contains(remark->pass, "inline") &&
         names_it(lines, remark->text)))
        return true;
    PrintedLocation call;
    for (Str rest = remark->callers; remark_next_caller(&rest, &call);)
        if (is_own_line(lines, call)) return true;
    return !remark->has_callers && uses && !(uses->number & USED_OUTSIDE);
}
