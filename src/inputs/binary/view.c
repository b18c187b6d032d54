/* From a target to the functions that it means. */
#include "inputs/binary/printer.h"

#include "base/path.h"
#include "names/names.h"

#include <inttypes.h>

#define MAX_NAMES_IN_NOTE 8

typedef struct {
    Binary *binary;
    Listing *listing;
    const Task *task;
    AsmPrinter printer;
    /* The candidates for a name are the functions, and then these runs of inlinings. */
    const Inlinings *inlinings;
    ARRAY(size_t) inlined_away;
    Buffer note;
} Viewer;

static void end_note(Viewer *viewer) {
    if (viewer->note.size)
        listing_add_note(viewer->listing, STRATA_NONE, "%s", buffer_text(&viewer->note));
    if (viewer->note.failed) listing_fail(viewer->listing);
    viewer->note.size = 0;
}

static const BinaryFunction *best_alias(const Viewer *viewer, const BinaryFunction *function) {
    if (!function->first_alias->next_alias) return function;
    return binary_function_best_alias(
        function, binary_function_frame(viewer->binary, function->address).linkage_name);
}

static bool add_function(Viewer *viewer, const BinaryFunction *function, Error *error) {
    if (!task_continue(viewer->task, error)) return false;
    asm_printer_add_function(&viewer->printer, function);
    return true;
}

static bool add_each(Viewer *viewer, const BinaryFunctions *functions, Error *error) {
    for (size_t i = 0; i < functions->count; i++) {
        if (functions->count > 1) task_progress(viewer->task, "disassembling", i, functions->count);
        if (!add_function(viewer, best_alias(viewer, functions->items[i]), error)) return false;
    }
    return true;
}

static bool view_all(Viewer *viewer, Error *error) {
    BinaryFunctions all = {0};
    bool whole = binary_gather_functions(viewer->binary, &all) || FAIL_NO_MEMORY(error);
    binary_functions_sort(&all);
    whole = whole &&
            (all.count ||
             FAIL(error, STRATA_NOT_FOUND, "%s: has no functions", viewer->binary->name)) &&
            add_each(viewer, &all, error);
    array_deinit(&all);
    return whole;
}

static bool view_address(Viewer *viewer, uint64_t asked, Error *error) {
    Binary *binary = viewer->binary;
    uint64_t bias;
    if (!module_place_request(binary->module, &(strata_request){.address = asked}, &bias, error))
        return false;
    const BinaryFunction *part = binary_function_at(binary, asked + bias);
    if (!part) {
        const ObjectSection *section = object_section_at(binary->image.file, asked + bias);
        return FAIL(error, STRATA_NOT_FOUND, "%s: 0x%" PRIx64 " is %s%s", binary->name, asked,
                    section ? "in no function, but in " : "outside its code",
                    section ? section->name : "");
    }
    viewer->printer.marked_address = asked + bias;
    viewer->printer.marks_address = asked + bias != binary_function_whole(part)->address;
    return add_function(viewer, best_alias(viewer, binary_function_whole(part)), error);
}

static bool view_line(Viewer *viewer, const Target *target, Error *error) {
    Binary *binary = viewer->binary;
    if (!module_has_debug_info(binary->module))
        return FAIL(error, STRATA_NOT_FOUND,
                    "%s: has no debug information to find a line by; build it with -g",
                    binary->name);
    BinaryFunctions hosts = {0};
    uint32_t first = strata_listing_line_count(viewer->listing);
    bool shown =
        binary_hosts_of_line(binary, target->file, target->line, &hosts, viewer->task, error) &&
        (hosts.count || FAIL(error, STRATA_NOT_FOUND, "%s: no code came from %.*s", binary->name,
                             STR_ARG(target->text))) &&
        add_each(viewer, &hosts, error);
    if (shown) listing_mark_source_line(viewer->listing, first, target->file, target->line);
    array_deinit(&hosts);
    return shown;
}

static const Inlining *candidate_inlining(const Viewer *viewer, size_t index) {
    size_t function_count = viewer->binary->functions.all.count;
    return index < function_count
               ? NULL
               : &viewer->inlinings->items[viewer->inlined_away.items[index - function_count]];
}

static Str candidate_symbol(const void *context, size_t index) {
    const Viewer *viewer = context;
    const Inlining *inlining = candidate_inlining(viewer, index);
    if (inlining) return str_of(inlining->name);
    const BinaryFunction *function = &viewer->binary->functions.all.items[index];
    return str_of(function->is_hidden ? NULL : function->name);
}

/* Two routes to one header must not make two functions of one. */
static void put_place(Buffer *out, const char *file, uint32_t line) {
    size_t start = out->size;
    buffer_printf(out, "%s:%" PRIu32, file, line);
    if (out->failed) return;
    path_normalize(out->data + start);
    out->size = start + strlen(out->data + start);
}

static void candidate_place(const void *context, size_t index, Buffer *out) {
    const Viewer *viewer = context;
    const Inlining *inlining = candidate_inlining(viewer, index);
    if (inlining) {
        if (inlining->file) put_place(out, inlining->file, inlining->line);
        return;
    }
    uint64_t address = binary_function_whole(&viewer->binary->functions.all.items[index])->address;
    strata_frame frame = binary_function_frame(viewer->binary, address);
    if (frame.function_line) put_place(out, frame.function_file, frame.function_line);
    else if (frame.line) put_place(out, frame.file, frame.line);
    else buffer_printf(out, "0x%" PRIx64, image_shown_address(&viewer->binary->image, address));
}

static Names candidates(const Viewer *viewer) {
    return (Names){viewer->binary->name,
                   viewer->binary->functions.all.count + viewer->inlined_away.count,
                   candidate_symbol, candidate_place, viewer};
}

/* With FILE:NAME, a function of that name in another file does not hide the inlined one. */
static bool add_inlined_candidates(Viewer *viewer, const Target *target, Error *error) {
    const Inlinings *all = viewer->inlinings =
        binary_inlinings(viewer->binary, viewer->task, error);
    if (!all) return false;
    StrMap with_code = {0};
    bool whole = target->file.size || binary_collect_names(viewer->binary, &with_code);
    for (size_t i = 0; whole && i < all->count; i += inlinings_run(all, i))
        if (!str_map_find(&with_code, str_of(all->items[i].name)))
            whole = array_push(&viewer->inlined_away, i);
    str_map_deinit(&with_code);
    return whole || FAIL_NO_MEMORY(error);
}

static bool view_inlined(Viewer *viewer, const Inlining *run, Error *error) {
    size_t count = inlinings_run(viewer->inlinings, (size_t)(run - viewer->inlinings->items));
    name_append_readable(&viewer->note, str_of(run->name));
    buffer_puts(&viewer->note, " was ");
    inlinings_describe(run, count, &viewer->note);
    end_note(viewer);
    uint32_t first = strata_listing_line_count(viewer->listing);
    for (size_t i = 0; i < count; i++)
        if (!add_function(viewer, best_alias(viewer, run[i].host), error)) return false;
    listing_mark_inlined(viewer->listing, first, str_of(run->name));
    return true;
}

/* Continues a note that lists names after `opening`, unless the name reads as the
 * subject's does. */
static void note_name(Viewer *viewer, const BinaryFunction *subject, const char *opening,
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

/* The symbol table does not tell an alias from a function that was folded into its twin. */
static void note_relatives(Viewer *viewer, const BinaryFunction *function) {
    const MapValue *indirect = map_find(&viewer->binary->image.resolvers, function->address);
    if (indirect) {
        name_append_readable(&viewer->note, str_of(indirect->text));
        buffer_puts(&viewer->note,
                    " is an indirect function: this code chooses the version to run");
        end_note(viewer);
        return;
    }
    size_t count = 0;
    const BinaryFunction *best = best_alias(viewer, function);
    note_name(viewer, function, " is an alias of, or was merged into, ", best->name, &count);
    if (count == 0)
        for (const BinaryFunction *alias = function->first_alias; alias; alias = alias->next_alias)
            if (!alias->is_hidden)
                note_name(viewer, function, " shares its code with ", alias->name, &count);
    end_note(viewer);
}

static void note_clones(Viewer *viewer, const BinaryFunction *function) {
    const FunctionTable *functions = &viewer->binary->functions;
    size_t count = 0, size = strlen(function->name);
    for (size_t i = 0; i < functions->all.count; i++) {
        const BinaryFunction *other = &functions->all.items[i];
        if (strncmp(other->name, function->name, size) == 0 && other->name[size] == '.' &&
            binary_function_whole(other)->address == other->address &&
            other->address != function->address)
            note_name(viewer, function, " also has code in ", other->name, &count);
    }
    end_note(viewer);
}

static bool view_matches(Viewer *viewer, const Matches *matches, Error *error) {
    BinaryFunctions functions = {0};
    bool shown = true;
    for (size_t i = 0; shown && i < matches->indexes.count; i++) {
        size_t index = matches->indexes.items[i];
        if (candidate_inlining(viewer, index)) continue;
        const BinaryFunction *function = &viewer->binary->functions.all.items[index];
        if (function->first_alias->owner)
            function = best_alias(viewer, binary_function_whole(function));
        shown = array_push(&functions, function) || FAIL_NO_MEMORY(error);
    }
    binary_functions_sort(&functions);
    if (shown && functions.count == 1) note_clones(viewer, functions.items[0]);
    for (size_t i = 0; shown && i < functions.count; i++) {
        note_relatives(viewer, functions.items[i]);
        shown = add_function(viewer, functions.items[i], error);
    }
    for (size_t i = 0; shown && functions.count == 0 && i < matches->indexes.count; i++)
        shown = view_inlined(viewer, candidate_inlining(viewer, matches->indexes.items[i]), error);
    array_deinit(&functions);
    return shown;
}

/* Inlined functions are dear to find, so they wait until no symbol has the very name. */
static bool find_name(Viewer *viewer, const Target *target, Matches *matches, Error *error) {
    Names names = candidates(viewer);
    Error problem = {0};
    bool found = target_find(target, &names, matches, &problem);
    bool is_settled = matches->rank >= MATCH_UNQUALIFIED || problem.status == STRATA_NO_MEMORY;
    error_move(is_settled && !found ? error : NULL, &problem);
    if (is_settled) return found;
    array_deinit(&matches->indexes);
    if (!add_inlined_candidates(viewer, target, error)) return false;
    names = candidates(viewer);
    return target_find(target, &names, matches, error);
}

static bool view_name(Viewer *viewer, const Target *target, Error *error) {
    const BinaryFunction *inferred = binary_inferred_function_named(viewer->binary, target->name);
    if (inferred) return add_function(viewer, inferred, error);
    Matches matches;
    if (!find_name(viewer, target, &matches, error)) return false;
    bool shown = view_matches(viewer, &matches, error);
    array_deinit(&matches.indexes);
    return shown;
}

static bool view_target(Viewer *viewer, const Target *target, Error *error) {
    switch (target->kind) {
    case TARGET_NAME: return view_name(viewer, target, error);
    case TARGET_ADDRESS: return view_address(viewer, target->address, error);
    case TARGET_LINE: return view_line(viewer, target, error);
    default: return view_all(viewer, error);
    }
}

bool binary_view(Binary *binary, const Target *target, const ViewOptions *options, Listing *listing,
                 const Task *task, Error *error) {
    Viewer viewer = {binary, listing, .task = task};
    bool shown = asm_printer_init(&viewer.printer, binary, options, listing, error) &&
                 view_target(&viewer, target, error);
    asm_printer_deinit(&viewer.printer);
    array_deinit(&viewer.inlined_away);
    buffer_deinit(&viewer.note);
    return binary_conclude(binary, shown, task, error);
}

/* An object's sections all start at 0, so there an address alone does not tell a function. */
static const BinaryFunction *find_listed(Binary *binary, const Function *listed) {
    const FunctionTable *functions = &binary->functions;
    if (!binary->image.file->is_relocatable) return binary_function_at(binary, listed->address);
    const BinaryFunction *function = binary_function_named(binary, listed->linkage_name);
    if (function && function->origin != ORIGIN_DECLARED) return function;
    for (; function && function <= array_last(&functions->all); function++)
        if (strcmp(function->name, listed->linkage_name) == 0 &&
            image_shown_address(&binary->image, function->address) == listed->address)
            return function;
    return NULL;
}

bool binary_view_listed(Binary *binary, const Function *const *functions, size_t count,
                        const ViewOptions *options, Listing *listing, const Task *task,
                        Error *error) {
    Viewer viewer = {binary, listing, .task = task};
    bool shown = asm_printer_init(&viewer.printer, binary, options, listing, error);
    for (size_t i = 0; shown && i < count; i++) {
        const BinaryFunction *found = find_listed(binary, functions[i]);
        shown =
            found ? add_function(&viewer, best_alias(&viewer, binary_function_whole(found)), error)
                  : FAIL(error, STRATA_NOT_FOUND, "%s: has no code for %s", binary->name,
                         functions[i]->name);
    }
    asm_printer_deinit(&viewer.printer);
    return binary_conclude(binary, shown, task, error);
}

bool binary_add_function(Binary *binary, const char *symbol, const ViewOptions *options,
                         Listing *listing, const Task *task, Error *error) {
    AsmPrinter printer;
    bool added = asm_printer_init(&printer, binary, options, listing, error);
    const BinaryFunction *found = added ? binary_function_named(binary, symbol) : NULL;
    if (found)
        asm_printer_add_function(&printer,
                                 found->first_alias->owner ? binary_function_whole(found) : found);
    else if (added)
        added = FAIL(error, STRATA_NOT_FOUND, "%s: has no code for %s", binary->name, symbol);
    asm_printer_deinit(&printer);
    return binary_conclude(binary, added, task, error);
}
