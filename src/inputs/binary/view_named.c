/* Finds the function that a name or an identity means, among those with code and those that were
 * inlined away, and notes what else shares its code. */
#include "inputs/binary/viewer.h"

#include "base/text/path.h"
#include "names/names.h"

#include <inttypes.h>

#define MAX_NAMES_IN_NOTE 8

static const Inlining *candidate_inlining(const BinaryViewer *viewer, size_t index) {
    size_t function_count = viewer->binary->functions.all.count;
    return index < function_count
               ? NULL
               : &viewer->inlinings->items[viewer->inlined_away.items[index - function_count]];
}

static Str candidate_symbol(const void *context, size_t index) {
    const BinaryViewer *viewer = context;
    const Inlining *inlining = candidate_inlining(viewer, index);
    if (inlining) return str_of(inlining->name);
    const BinaryFunction *function = &viewer->binary->functions.all.items[index];
    return str_of(function->is_hidden ? NULL : function->name);
}

/* Appends FILE:LINE with the path normalised, so that two spellings of a header's path don't make
 * one function look like two. */
static void put_place(Buffer *out, const char *file, uint32_t line) {
    size_t start = out->size;
    buffer_printf(out, "%s:%" PRIu32, file, line);
    if (out->failed) return;
    path_normalize(out->data + start);
    out->size = start + strlen(out->data + start);
}

static void candidate_place(const void *context, size_t index, Buffer *out) {
    const BinaryViewer *viewer = context;
    const Inlining *inlining = candidate_inlining(viewer, index);
    if (inlining) {
        if (inlining->file) put_place(out, inlining->file, inlining->line);
        return;
    }
    uint64_t address = binary_function_whole(&viewer->binary->functions.all.items[index])->address;
    strata_frame frame = module_function_frame(viewer->binary->module, address);
    if (frame.function_line) put_place(out, frame.function_file, frame.function_line);
    else if (frame.line) put_place(out, frame.file, frame.line);
    else buffer_printf(out, "0x%" PRIx64, image_shown_address(&viewer->binary->image, address));
}

static Names candidates(const BinaryViewer *viewer) {
    return (Names){viewer->binary->name,
                   viewer->binary->functions.all.count + viewer->inlined_away.count,
                   candidate_symbol, candidate_place, viewer};
}

/* Adds the inlined functions to the candidates. One whose name also has code is left out, unless
 * `compares_files` says that their files will tell them apart. */
static bool add_inlined_candidates(BinaryViewer *viewer, bool compares_files, Error *error) {
    const Inlinings *all = viewer->inlinings =
        binary_inlinings(viewer->binary, viewer->task, error);
    if (!all) return false;
    StrMap with_code = {0};
    bool whole = compares_files || binary_collect_names(viewer->binary, &with_code);
    for (size_t i = 0; whole && i < all->count; i += inlinings_run(all, i))
        if (!str_map_find(&with_code, str_of(all->items[i].name)))
            whole = array_push(&viewer->inlined_away, i);
    str_map_deinit(&with_code);
    return whole || FAIL_NO_MEMORY(error);
}

static void describe_inlining(const Inlining *run, size_t count, Buffer *out) {
    FunctionHost *hosts = calloc(count, sizeof *hosts);
    out->failed |= !hosts;
    if (!hosts) return;
    for (size_t i = 0; i < count; i++) hosts[i].linkage_name = inlining_host_name(&run[i]);
    function_append_absence(out, &(Function){.absence_kind = STRATA_ABSENCE_INLINED,
                                             .host_count = (uint32_t)count,
                                             .hosts = hosts});
    free(hosts);
}

static bool view_inlined(BinaryViewer *viewer, const Inlining *run, Error *error) {
    size_t count = inlinings_run(viewer->inlinings, (size_t)(run - viewer->inlinings->items));
    name_append_readable(&viewer->note, str_of(run->name));
    buffer_puts(&viewer->note, " was ");
    describe_inlining(run, count, &viewer->note);
    viewer_end_note(viewer);
    viewer->follows_source = true;
    uint32_t first = strata_listing_line_count(viewer->listing);
    for (size_t i = 0; i < count; i++)
        if (!viewer_add_function(viewer, inlining_host(&run[i]), NULL, error)) return false;
    listing_mark_inlined(viewer->listing, first, str_of(run->name));
    return true;
}

/* Continues a note that lists names after `opening`, unless the name reads as the
 * subject's does. */
static void note_name(BinaryViewer *viewer, const BinaryFunction *subject, const char *opening,
                      const char *name, size_t *count) {
    Buffer *note = &viewer->note;
    size_t start = note->size;
    name_append_readable(note, str_of(subject->name));
    size_t middle = note->size;
    name_append_readable(note, str_of(name));
    Str both = str_skip(buffer_view(note), start);
    bool is_same = str_equal(str_take(both, middle - start), str_skip(both, middle - start));
    note->size = start;
    if (is_same || ++*count > MAX_NAMES_IN_NOTE + 1) return;
    if (*count == 1) name_append_readable(note, str_of(subject->name));
    buffer_puts(note, *count == 1 ? opening : ", ");
    name_append_readable(note, str_of(*count > MAX_NAMES_IN_NOTE ? "and more" : name));
}

/* Notes that a function is the resolver of an indirect one, or else which other names share its
 * code. The symbol table does not tell an alias from a function that was folded into its twin. */
static void note_relatives(BinaryViewer *viewer, const BinaryFunction *function) {
    const MapValue *indirect = map_find(&viewer->binary->image.resolvers, function->address);
    if (indirect) {
        name_append_readable(&viewer->note, str_of(indirect->text));
        buffer_puts(&viewer->note,
                    " is an indirect function: this code chooses the version to run");
        viewer_end_note(viewer);
        return;
    }
    size_t count = 0;
    const BinaryFunction *best = viewer_best_alias(viewer, function);
    note_name(viewer, function, " is an alias of, or was merged into, ", best->name, &count);
    if (count == 0)
        for (const BinaryFunction *alias = function->first_alias; alias; alias = alias->next_alias)
            if (!alias->is_hidden)
                note_name(viewer, function, " shares its code with ", alias->name, &count);
    viewer_end_note(viewer);
}

static void note_clones(BinaryViewer *viewer, const BinaryFunction *function) {
    const FunctionTable *functions = &viewer->binary->functions;
    size_t count = 0, size = strlen(function->name);
    for (size_t i = 0; i < functions->all.count; i++) {
        const BinaryFunction *other = &functions->all.items[i];
        if (strncmp(other->name, function->name, size) == 0 && other->name[size] == '.' &&
            binary_function_whole(other)->address == other->address &&
            other->address != function->address)
            note_name(viewer, function, " also has code in ", other->name, &count);
    }
    viewer_end_note(viewer);
}

static bool view_matches(BinaryViewer *viewer, const size_t *indexes, size_t count, Error *error) {
    BinaryFunctions functions = {0};
    bool shown = true;
    for (size_t i = 0; shown && i < count; i++) {
        size_t index = indexes[i];
        if (candidate_inlining(viewer, index)) continue;
        const BinaryFunction *function = &viewer->binary->functions.all.items[index];
        if (function->first_alias->owner)
            function = viewer_best_alias(viewer, binary_function_whole(function));
        shown = array_push(&functions, function) || FAIL_NO_MEMORY(error);
    }
    binary_functions_sort(&functions);
    if (shown && functions.count == 1) note_clones(viewer, functions.items[0]);
    for (size_t i = 0; shown && i < functions.count; i++) {
        const BinaryFunction *function = functions.items[i];
        note_relatives(viewer, function);
        /* One that was folded into another is shown as that, whose source it has. */
        if (function->first_alias->next_alias && viewer_foreign_source(viewer, function))
            function = viewer_best_alias(viewer, function);
        shown = viewer_add_function(viewer, function, NULL, error);
    }
    for (size_t i = 0; shown && functions.count == 0 && i < count; i++)
        shown = view_inlined(viewer, candidate_inlining(viewer, indexes[i]), error);
    array_deinit(&functions);
    return shown;
}

/* Matches a name against the symbols. Inlined functions are slow to find, so they are searched only
 * if no symbol has the name as its own. */
static bool find_name(BinaryViewer *viewer, const Target *target, Matches *matches, Error *error) {
    Names names = candidates(viewer);
    Error problem = {0};
    bool found = target_find(target, &names, matches, &problem);
    bool is_settled = matches->rank >= MATCH_UNQUALIFIED || problem.status == STRATA_NO_MEMORY;
    error_move(is_settled && !found ? error : NULL, &problem);
    if (is_settled) return found;
    array_deinit(&matches->indexes);
    if (!add_inlined_candidates(viewer, target->file.size, error)) return false;
    names = candidates(viewer);
    return target_find(target, &names, matches, error);
}

bool viewer_add_named(BinaryViewer *viewer, const Target *target, Error *error) {
    const BinaryFunction *inferred = binary_inferred_function_named(viewer->binary, target->name);
    if (inferred) return viewer_add_function(viewer, inferred, NULL, error);
    Matches matches;
    if (!find_name(viewer, target, &matches, error)) return false;
    bool shown = view_matches(viewer, matches.indexes.items, matches.indexes.count, error);
    array_deinit(&matches.indexes);
    return shown;
}

static void candidate_identity(const void *context, size_t index, Buffer *out) {
    const BinaryViewer *viewer = context;
    const Inlining *inlining = candidate_inlining(viewer, index);
    if (inlining) inlining_append_identity(inlining, out);
    else
        binary_append_identity(viewer->binary, &viewer->binary->functions.all.items[index], NULL,
                               out);
}

static bool find_candidates(const BinaryViewer *viewer, const Identity *wanted,
                            IdentityMatches *matches, Error *error) {
    IdentityCandidates all = {candidates(viewer).count, candidate_symbol, candidate_identity,
                              viewer, .likeliest = SIZE_MAX};
    array_deinit(&matches->indexes);
    return identity_find(wanted, &all, matches) || FAIL_NO_MEMORY(error);
}

/* Matches an identity against the symbols, and then against inlined functions, since an inexact
 * match may be only a namesake of one of those. In a large file they are slow to find, so there
 * they are searched only if no symbol matched. */
static bool find_identity(BinaryViewer *viewer, const Identity *wanted, IdentityMatches *matches,
                          Error *error) {
    if (!find_candidates(viewer, wanted, matches, error)) return false;
    if (matches->is_exact || (matches->indexes.count && !binary_is_small(viewer->binary)))
        return true;
    return add_inlined_candidates(viewer, true, error) &&
           find_candidates(viewer, wanted, matches, error) &&
           (matches->indexes.count || identity_fail_not_found(wanted, viewer->binary->name, error));
}

bool viewer_add_identified(BinaryViewer *viewer, const Identity *wanted, Error *error) {
    const BinaryFunction *inferred = binary_inferred_function_named(viewer->binary, wanted->symbol);
    if (inferred) {
        binary_append_identity(viewer->binary, inferred, NULL, &viewer->identity);
        Identity own = identity_parse(buffer_view(&viewer->identity), &viewer->listing->arena);
        if (viewer->identity.failed) return FAIL_NO_MEMORY(error);
        return identity_place_fit(wanted, &own)
                   ? viewer_add_function(viewer, inferred, NULL, error)
                   : identity_fail_not_found(wanted, viewer->binary->name, error);
    }
    IdentityMatches matches = {0};
    bool shown = find_identity(viewer, wanted, &matches, error) &&
                 view_matches(viewer, matches.indexes.items, matches.indexes.count, error);
    array_deinit(&matches.indexes);
    return shown;
}
