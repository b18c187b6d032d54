/* The asm and machine views of a toolchain that writes assembly. */
#include "inputs/toolchains/views/views.h"

#include "inputs/toolchains/assemble.h"
#include "listing/compiler.h"

/* Picks the assembly to show. If `text`, the part that will be shown, has inline assembly that the
 * compiler only pasted in, all of it is shown in the syntax of that inline assembly, with a
 * note. */
static const Assembly *choose_syntax(Build *build, Str text, Listing *listing, Error *error) {
    if (!build->syntax_flag || !build->pastes_inline_assembly || !str_contains(text, "#APP\n"))
        return build_assembly(build, PRODUCT_ASSEMBLY, error);
    listing_add_note(listing, STRATA_NONE,
                     "shown in %s syntax, as its inline assembly is; --view machine has it in %s",
                     build->options->att_syntax ? "Intel" : "AT&T",
                     build->options->att_syntax ? "AT&T" : "Intel");
    return build_assembly(build, PRODUCT_PASTED_ASSEMBLY, error);
}

/* NULL if there is no object to ask. */
static const InlineSource *inlines_of(const Build *build, InlineSource *storage) {
    *storage = inlines_of_object(build->labelled_object.binary);
    return storage->context ? storage : NULL;
}

/* Sets the listing's platform from the object, whose header says more than the text does. Neither
 * shows gcc's -mabi=ms, so that is read from the flags. */
static void set_platform(const Build *build, const Binary *object, Listing *listing) {
    const Platform *platform = object ? binary_platform(object) : NULL;
    if (platform && str_is(str_of(words_find_last(&build->flags, "-mabi=*")), "-mabi=ms"))
        platform = platform_find(platform->architecture, "win64");
    listing_set_platform(listing, platform);
}

static void set_compiler(const Build *build, Listing *listing) {
    CompilerUsed *used = listing->compiler ? NULL : arena_new(&listing->arena, CompilerUsed, 1);
    if (!used) return;
    *used = (CompilerUsed){
        .name = arena_text(&listing->arena, str_of(build->compiler.name)),
        .kind = build->compiler.kind,
        .major_version = build->compiler.major_version,
        .is_cxx = build->unit->language == LANGUAGE_CXX,
        .flags = arena_text_list(&listing->arena, words_of(&build->flags)),
        .dropped_lto = build->dropped_lto,
    };
    listing->compiler = used;
}

/* Assembly for Mach-O and for i386 Windows starts a symbol with `_`, or with `@` for __fastcall.
 * Remarks and the readers of object files leave that out. */
static const char *plain_symbol(const Build *build, const Function *function) {
    const char *symbol = function->linkage_name;
    return symbol + (build->prefixes_symbols && !build_view(build)->reads_object &&
                     (*symbol == '_' || *symbol == '@'));
}

/* Remarks keep the prefix of a name that counts its arguments, as in `_f@8`. */
static const char *symbol_in_remarks(const Build *build, const Function *function) {
    return strchr(function->linkage_name, '@') ? function->linkage_name
                                               : plain_symbol(build, function);
}

static bool add_assembly(Build *build, const Function *function, Listing *listing, Error *error) {
    Function code;
    if (!find_code(build, function, &code, listing, error)) return false;
    const Assembly *assembly = build->assembly;
    uint32_t index = assembly_find_symbol(assembly, str_of(code.linkage_name));
    assembly = choose_syntax(build, assembly_function_text(assembly, index), listing, error);
    InlineSource inlines;
    if (!assembly || !find_function(build, assembly, code.linkage_name, &index, error))
        return false;
    assembly_add_function(assembly, index, inlines_of(build, &inlines), listing);
    set_platform(build, build->labelled_object.binary, listing);
    set_compiler(build, listing);
    return add_verdicts(build, symbol_in_remarks(build, &code), listing, error);
}

static bool add_each_function(Build *build, const Assembly *assembly, Listing *listing,
                              Error *error) {
    for (size_t i = 0; i < assembly_function_count(assembly); i++) {
        Function function = function_in_assembly(build, i);
        if (function.linkage_name && assembly_function(assembly, i)->merged_into == STRATA_NONE &&
            !add_assembly(build, &function, listing, error))
            return false;
    }
    return true;
}

static bool add_all_assembly(Build *build, Listing *listing, Error *error) {
    const Assembly *assembly = open_assembly(build, NULL, error);
    if (!assembly) return false;
    if (!build->options->plain && !build->options->full_debug_info)
        return add_each_function(build, assembly, listing, error);
    InlineSource inlines;
    assembly =
        choose_syntax(build, build->artifacts[PRODUCT_ASSEMBLY].parts[PART_TEXT], listing, error);
    if (assembly) assembly_add_all(assembly, inlines_of(build, &inlines), listing);
    set_platform(build, build->labelled_object.binary, listing);
    return assembly != NULL;
}

const View assembly_text_view = {
    .list = list_assembly, .add = add_assembly, .add_all = add_all_assembly};

static bool add_machine_code(Build *build, const Function *function, Listing *listing,
                             Error *error) {
    Function code;
    if (!find_code(build, function, &code, listing, error)) return false;
    Binary *object = build_require_object(build, error);
    if (!object || !binary_add_function(object, plain_symbol(build, &code), build->options, listing,
                                        build->request->task, error))
        return false;
    set_platform(build, object, listing);
    set_compiler(build, listing);
    return build->built || build->options->built ||
           add_verdicts(build, symbol_in_remarks(build, &code), listing, error);
}

const View machine_view = {
    .second_product = PRODUCT_OBJECT, .list = list_assembly, .add = add_machine_code};

const View object_view = {.reads_object = true, .list = list_assembly, .add = add_machine_code};
