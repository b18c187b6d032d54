/* Adds a binary's functions to a listing: all of them, or those at an address or a source line. */
#include "inputs/binary/viewer.h"

#include "base/text/path.h"
#include "names/names.h"

#include <inttypes.h>

void viewer_end_note(BinaryViewer *viewer) {
    if (viewer->note.size)
        listing_add_note(viewer->listing, STRATA_NONE, "%s", buffer_text(&viewer->note));
    if (viewer->note.failed) listing_fail(viewer->listing);
    viewer->note.size = 0;
}

static const char *described_name(const BinaryViewer *viewer, const BinaryFunction *function) {
    strata_frame frame = module_function_frame(viewer->binary->module, function->address);
    return frame_described_name(&frame);
}

const BinaryFunction *viewer_best_alias(const BinaryViewer *viewer,
                                        const BinaryFunction *function) {
    if (!function->first_alias->next_alias) return function;
    return binary_function_best_alias(function, described_name(viewer, function));
}

const char *viewer_foreign_source(const BinaryViewer *viewer, const BinaryFunction *function) {
    const char *described = described_name(viewer, function);
    return described && !symbol_is_described_as(function->name, described) ? described : NULL;
}

/* Prints a function, taking care where the debug information gives its code to another. That
 * happens when gold folds a static function: it drops the symbol, but may leave its source. */
static void print_function(BinaryViewer *viewer, const BinaryFunction *function) {
    AsmPrinter *printer = &viewer->printer;
    const char *foreign = printer->omits_source ? NULL : viewer_foreign_source(viewer, function);
    if (!foreign) {
        asm_printer_add_function(printer, function);
    } else if (viewer->follows_source) {
        BinaryFunction renamed = *function;
        renamed.name = foreign;
        asm_printer_add_function(printer, &renamed);
    } else {
        buffer_puts(&viewer->note, "no source is shown for ");
        name_append_readable(&viewer->note, str_of(function->name));
        buffer_puts(&viewer->note, ": the debug information gives its code to ");
        name_append_readable(&viewer->note, str_of(foreign));
        viewer_end_note(viewer);
        printer->omits_source = true;
        asm_printer_add_function(printer, function);
        printer->omits_source = false;
    }
}

/* Finds the state of the source of each position from `first` on, which are a function's. */
static void check_sources(BinaryViewer *viewer, const BinaryFunction *function, size_t first) {
    Position *positions = viewer->listing->positions.items;
    for (size_t i = first; i < viewer->listing->positions.count; i++)
        positions[i].source_state = i > first && positions[i].file == positions[i - 1].file
                                        ? positions[i - 1].source_state
                                        : source_checker_ask(&viewer->binary->source_checker,
                                                             function->address, positions[i].file);
}

/* One note names the first file in a state, and counts the others. */
static void note_sources(BinaryViewer *viewer, strata_source_state state) {
    const Listing *listing = viewer->listing;
    Map files = {0};
    for (size_t i = 0; i < listing->positions.count; i++) {
        const Position *position = &listing->positions.items[i];
        if (position->source_state != state) continue;
        if (!files.count) buffer_str(&viewer->note, path_name(str_of(position->file)));
        viewer->note.failed |= !map_insert(&files, (uintptr_t)position->file, NULL);
    }
    if (files.count > 1) buffer_printf(&viewer->note, " (and %zu more)", files.count - 1);
    if (files.count)
        buffer_printf(&viewer->note,
                      state == STRATA_SOURCE_CHANGED
                          ? " has changed since %s was built, so its text is not shown"
                          : " is newer than %s, so its text may differ; its lines have not moved",
                      viewer->binary->name);
    viewer_end_note(viewer);
    map_deinit(&files);
}

bool viewer_add_function(BinaryViewer *viewer, const BinaryFunction *function, const char *identity,
                         Error *error) {
    if (!task_continue(viewer->task, error)) return false;
    size_t first = viewer->listing->sections.count;
    size_t first_position = viewer->listing->positions.count;
    print_function(viewer, function);
    check_sources(viewer, function, first_position);
    Buffer *text = &viewer->identity;
    text->size = 0;
    if (!identity) binary_append_identity(viewer->binary, function, NULL, text);
    listing_identify_function(viewer->listing, first,
                              identity ? str_of(identity) : buffer_view(text));
    return !text->failed || FAIL_NO_MEMORY(error);
}

static bool add_each(BinaryViewer *viewer, const BinaryFunctions *functions, Error *error) {
    for (size_t i = 0; i < functions->count; i++) {
        if (functions->count > 1) task_progress(viewer->task, "disassembling", i, functions->count);
        if (!viewer_add_function(viewer, viewer_best_alias(viewer, functions->items[i]), NULL,
                                 error))
            return false;
    }
    return true;
}

static bool view_all(BinaryViewer *viewer, Error *error) {
    BinaryFunctions all = {0};
    bool whole = (binary_gather_declared(viewer->binary, &all) &&
                  binary_gather_inferred(viewer->binary, &all)) ||
                 FAIL_NO_MEMORY(error);
    binary_functions_sort(&all);
    whole = whole &&
            (all.count ||
             FAIL(error, STRATA_NOT_FOUND, "%s: has no functions", viewer->binary->name)) &&
            add_each(viewer, &all, error);
    array_deinit(&all);
    return whole;
}

static bool view_address(BinaryViewer *viewer, uint64_t asked, Error *error) {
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
    return viewer_add_function(viewer, viewer_best_alias(viewer, binary_function_whole(part)), NULL,
                               error);
}

static bool view_line(BinaryViewer *viewer, const Target *target, Error *error) {
    Binary *binary = viewer->binary;
    if (!module_has_debug_info(binary->module))
        return FAIL(error, STRATA_NOT_FOUND,
                    "%s: has no debug information to find a line by; build it with -g",
                    binary->name);
    BinaryFunctions hosts = {0};
    viewer->follows_source = true;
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

static bool view_target(BinaryViewer *viewer, const Target *target, Error *error) {
    switch (target->kind) {
    case TARGET_NAME: return viewer_add_named(viewer, target, error);
    case TARGET_ADDRESS: return view_address(viewer, target->address, error);
    case TARGET_LINE: return view_line(viewer, target, error);
    default: return view_all(viewer, error);
    }
}

static bool finish_view(BinaryViewer *viewer, bool shown, Error *error) {
    /* The plain style shows no source. */
    if (shown && !viewer->listing->plain) {
        note_sources(viewer, STRATA_SOURCE_CHANGED);
        note_sources(viewer, STRATA_SOURCE_NEWER);
    }
    asm_printer_deinit(&viewer->printer);
    array_deinit(&viewer->inlined_away);
    buffer_deinit(&viewer->note);
    buffer_deinit(&viewer->identity);
    return binary_conclude(viewer->binary, shown, viewer->task, error);
}

bool binary_view(Binary *binary, const Target *target, const ViewOptions *options, Listing *listing,
                 const Task *task, Error *error) {
    BinaryViewer viewer = {binary, listing, .task = task};
    bool shown = asm_printer_init(&viewer.printer, binary, options, listing, error) &&
                 view_target(&viewer, target, error);
    return finish_view(&viewer, shown, error);
}

bool binary_view_identity(Binary *binary, const Identity *wanted, const ViewOptions *options,
                          Listing *listing, const Task *task, Error *error) {
    BinaryViewer viewer = {binary, listing, .task = task};

    bool shown = asm_printer_init(&viewer.printer, binary, options, listing, error) &&
                 viewer_add_identified(&viewer, wanted, error);
    return finish_view(&viewer, shown, error);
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
    BinaryViewer viewer = {binary, listing, .task = task};
    bool shown = asm_printer_init(&viewer.printer, binary, options, listing, error);
    for (size_t i = 0; shown && i < count; i++) {
        const BinaryFunction *found = find_listed(binary, functions[i]);
        const char *identity = function_is_alias(functions[i]) ? functions[i]->hosts[0].identity
                                                               : functions[i]->identity;
        shown = found
                    ? viewer_add_function(&viewer,
                                          viewer_best_alias(&viewer, binary_function_whole(found)),
                                          identity, error)
                    : FAIL(error, STRATA_NOT_FOUND, "%s: has no code for %s", binary->name,
                           functions[i]->name);
    }
    return finish_view(&viewer, shown, error);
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

bool binary_add_copies(Binary *binary, Str original, const ViewOptions *options, Listing *listing,
                       Error *error) {
    AsmPrinter printer;
    bool added = asm_printer_init(&printer, binary, options, listing, error);
    for (size_t i = 0; added && i < binary->functions.all.count; i++) {
        const BinaryFunction *function = &binary->functions.all.items[i];
        if (strncmp(function->name, original.data, original.size) == 0 &&
            !function->first_alias->owner &&
            str_equal(name_original(str_of(function->name)), original))
            asm_printer_add_function(&printer, function);
    }
    asm_printer_deinit(&printer);
    return binary_conclude(binary, added, NULL, error);
}
