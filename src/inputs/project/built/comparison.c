#include "inputs/project/built/comparison.h"

#include "analysis/same_code.h"
#include "base/text/wording.h"
#include "inputs/toolchains/build/functions.h"
#include "names/short.h"

/* A hash of an object's code, its constants and the names that it exports and imports. Debug
 * information, local labels and the order of sections don't count. */
static uint64_t hash_object(const ObjectFile *file) {
    uint64_t sum = 0;
    for (size_t i = 0; i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        if (section->is_loaded && section->bytes.size &&
            (section->is_code || section->is_constant) &&
            !word_matches(str_of(section->name), ".eh_frame .note.*"))
            sum += hash_str(section->bytes);
    }
    SymbolIterator symbols = {.table = &file->symbols};
    for (const ObjectSymbol *symbol; (symbol = symbol_next(&symbols));)
        if (!symbol->is_local && object_symbol_names_something(file, symbol) &&
            symbol->name[0] != '.' && !str_contains(str_of(symbol->name), "_GLOBAL_OFFSET_TABLE_"))
            sum += hash_str(str_of(symbol->name));
    return sum;
}

/* Most objects are byte for byte like ours, which is quicker to see than whether they are fresh. */
static bool may_differ(Build *build, const Binary *own) {
    UnitCommand command;
    Error problem = {0};
    Watch *watch = build->request->session->watch;
    bool is_built =
        unit_read_command(build->unit, &command, &build->arena, watch, &problem) && command.object;
    if (is_built) watch_file(watch, command.object);
    ObjectFile *file =
        is_built && file_is_regular(command.object)
            ? object_file_create(command.object,
                                 build->request->objects->checker.project->options->copy_files,
                                 &problem)
            : NULL;
    bool differs = file && hash_object(file) != hash_object(binary_file(own));
    if (file) object_file_destroy(file);
    build->arena.failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    words_deinit(&command.flags);
    return differs;
}

/* The object that the view was made with, or NULL. */
static Binary *own_object(const Build *build) {
    return build->object.binary ? build->object.binary : build->labelled_object.binary;
}

/* NULL, with `status` set, if it can't be had. */
static Listing *disassemble(Binary *object, const char *symbol, strata_status *status) {
    ViewOptions options = {sizeof options, STRATA_VIEW_MACHINE, .omit_source = true,
                           .omissions = STRATA_OMIT_VARIABLES};
    Error problem = {0};
    Listing *listing = listing_create(&options, &problem);
    if (listing && !(binary_add_function(object, symbol, &options, listing, NULL, &problem) &&
                     listing_finish(listing, &problem))) {
        strata_listing_destroy(listing);
        listing = NULL;
    }
    *status = problem.status;
    strata_error_clear(&problem);
    return listing;
}

static size_t count_instructions(const Listing *listing) {
    size_t count = 0;
    for (size_t i = 0; i < listing->lines.count; i++)
        count += line_is_counted(&listing->lines.items[i]);
    return count;
}

/* Sets `*count` to the instructions that ours has. False too if there is no telling. */
static bool differs_from(Build *build, Binary *own, const char *symbol, const Listing *built,
                         size_t *count) {
    strata_status status;
    Listing *fresh = disassemble(own, symbol, &status);
    CodeMatch match = {0};
    bool differs = fresh && !same_code((FunctionCode){fresh, 0}, (FunctionCode){built, 0}, &match);
    if (fresh) *count = count_instructions(fresh);
    build->arena.failed |= status == STRATA_NO_MEMORY || match.failed;
    code_match_deinit(&match);
    strata_listing_destroy(fresh);
    return differs;
}

/* Whether the object that was assembled from our text is what the compiler itself would write. gcc
 * always goes by way of text, but inline assembly is cut from ours. clang does not. */
static bool is_faithful(const Build *build, const char *symbol) {
    if (build->object.binary) return true;
    uint32_t index = assembly_find_symbol(build->assembly, str_of(symbol));
    return build->compiler.kind == COMPILER_GCC && index != STRATA_NONE &&
           !str_contains(assembly_function_text(build->assembly, index), "#APP");
}

static bool differs(Build *build, const char *symbol, const Listing *built, size_t *count) {
    if (!differs_from(build, own_object(build), symbol, built, count)) return false;
    if (is_faithful(build, symbol)) return true;
    Error problem = {0};
    Binary *exact = build_require_object(build, &problem);
    build->arena.failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    return exact && differs_from(build, exact, symbol, built, count);
}

static const char *describe_function(Build *build, const BuiltObject *object, const char *symbol) {
    strata_status status;
    Listing *built = disassemble(object->binary, symbol, &status);
    size_t count = 0;
    Buffer text = {0};
    if (status == STRATA_NOT_FOUND || (built && differs(build, symbol, built, &count))) {
        buffer_puts(&text, "this is not the code that was built: ");
        short_name_append_bare(&text, str_of(symbol));
        size_t built_count = built ? count_instructions(built) : 0;
        if (!built) buffer_printf(&text, " has no code of its own in %s", object->name);
        else if (built_count == count) buffer_printf(&text, " differs in %s", object->name);
        else
            buffer_printf(&text, " has %zu instruction%s in %s, and %zu here", built_count,
                          plural(built_count), object->name, count);
        buffer_puts(&text, "; add --built to see that");
    }
    const char *sentence = text.size ? arena_text(&build->arena, buffer_view(&text)) : NULL;
    build->arena.failed |= text.failed || status == STRATA_NO_MEMORY;
    buffer_deinit(&text);
    strata_listing_destroy(built);
    return sentence;
}

const char *describe_unlike_built(Build *build, const Listing *listing, size_t first) {
    ObjectFinder *finder = build->request->objects;
    if (!finder->are_comparable || build->built || !build_shows_instructions(build) ||
        !own_object(build) || !may_differ(build, own_object(build)))
        return NULL;
    BuiltObject object;
    freshness_check(&finder->checker, build->unit, &object, &build->arena);
    const char *sentence = NULL;
    for (size_t i = first;
         object.binary && !object.is_for_lto && i < listing->sections.count && !sentence; i++) {
        const Section *section = &listing->sections.items[i];
        if (section->kind == STRATA_SECTION_FUNCTION && section->linkage_name)
            sentence = describe_function(build, &object, section->linkage_name);
    }
    built_object_deinit(&object);
    return sentence;
}
