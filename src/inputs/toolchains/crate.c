/* Compiles a crate to the very code that cargo ships.
 *
 * Asked for assembly, rustc compiles a crate as one codegen unit, and so makes other code. So it is
 * run as cargo runs it, with debug information added, and the objects that it would have linked are
 * joined into one and disassembled. */
#include "inputs/toolchains/crate.h"

#include "base/text/path.h"
#include "inputs/toolchains/assemble.h"
#include "inputs/toolchains/command/rustc_flags.h"
#include "inputs/toolchains/lto_remarks.h"
#include "inputs/toolchains/rustc.h"
#include "inputs/toolchains/views/views.h"
#include "names/names.h"
#include "object/archive.h"
#include "object/symbols.h"

#include <dirent.h>

#define IR_FILE "unit.ll"
#define ROOTS_FILE "roots"
/* Rust 1.73 has LLVM 17, and so -print-pass-numbers. */
#define FIRST_WITH_PASS_NUMBERS 73

Str crate_extern_path(const char *flag) {
    Str rest = str_of(flag);
    if (!str_consume(&rest, "--extern=")) return (Str){0};
    str_cut(&rest, '=');
    return rest;
}

const char *crate_find_flag(const Crate *crate, const char *patterns) {
    for (const char *const *flag = crate->flags; *flag; flag++)
        if (word_matches(str_of(*flag), patterns)) return *flag;
    return NULL;
}

bool crate_append_instance_name(Buffer *out, Binary *object, const char *symbol) {
    if (!str_starts_with(str_of(symbol), "_ZN")) return false;
    Str plain = str_of(binary_function_plain_name(object, symbol));
    Str arguments = str_skip(plain, str_find_char(plain, '<'));
    if (!arguments.size) return false;
    size_t start = out->size;
    name_append_readable(out, name_original(str_of(symbol)));
    if (str_ends_with(buffer_view(out), ">")) out->size = start;
    else buffer_str(out, arguments);
    return out->size > start;
}

bool crate_has_elf(const Crate *crate) {
    static const char *const without_elf[] = {"wasm", "-windows", "-apple-", "-uefi", "nvptx"};
    Str triple = str_of(crate_find_flag(crate, "--target=*"));
    for (size_t i = 0; i < COUNT_OF(without_elf); i++)
        if (str_contains(triple, without_elf[i])) return false;
    return true;
}

bool unit_is_shipped_crate(const TranslationUnit *unit) {
    return unit->crate && !unit->crate->keeps_all_functions && crate_has_elf(unit->crate);
}

void crate_add_flags(Build *build, bool is_shipped) {
    const Crate *crate = build->unit->crate;
    for (const char *const *flag = crate->flags; *flag; flag++) {
        bool is_lto = word_matches(str_of(*flag), "-Clto*");
        if (is_lto ? is_shipped : !rustc_flag_is_unwanted(*flag) && strcmp(*flag, "--verbose") != 0)
            words_add(&build->flags, *flag);
    }
    words_add_all(&build->flags, crate->path_flags);
    build->dropped_lto = !is_shipped && crate_find_flag(crate, "-Clto -Clto=fat -Clto=thin");
    if (!is_shipped && !crate->keeps_all_functions)
        words_add(&build->notes,
                  "for this target the crate is compiled as one codegen unit with no link-time "
                  "optimisation, so cargo's code may differ");
    if (build->options->view == STRATA_VIEW_PASSES)
        words_add(&build->notes, "these are the passes over the crate as one codegen unit with no "
                                 "link-time optimisation, so cargo's code may differ");
    if (is_shipped && crate->is_bitcode && !build->options->built)
        words_add(
            &build->notes,
            "cargo leaves this library's code to the link-time optimisation of a program, and "
            "none was built; it is shown as it compiles without");
}

/* A profile that describes variables is left as it is. See views/shipped.c for the rest. */
static bool configure(Build *build, const UnitCommand *command, Error *error) {
    (void)command;
    const ViewOptions *options = build->options;
    if (!rustc_configure_code(build, true, error)) return false;
    bool has_variables = crate_describes_variables(build->unit->crate);
    bool wants_variables =
        options->full_debug_info ||
        !(options->omissions & (STRATA_OMIT_VARIABLES | STRATA_OMIT_VARIABLE_DEBUG_INFO));
    words_add_all(
        &build->flags,
        WORDS("-Awarnings", has_variables || wants_variables ? "-Cdebuginfo=2" : "-Cdebuginfo=1"));
    /* Cargo's own output is had without a compile. As a flag, it is in the key and the manifest. */
    if (options->built) {
        const char *output = build->unit->crate->output;
        words_add(&build->flags, output);
        words_add(&build->notes, arena_printf(&build->arena, "read from %s", output));
    }
    return true;
}

Build *crate_built_twin(Build *build, Error *error) {
    ViewOptions options = {sizeof options, STRATA_VIEW_MACHINE, .omissions = STRATA_OMIT_VARIABLES,
                           .compiler = build->options->compiler, .built = true};
    return build_twin(build, TWIN_BUILT, &options, error);
}

Listing *build_disassemble_copies(Build *build, Str symbol, const ViewOptions *options,
                                  Error *error) {
    Binary *object = build_require_object(build, error);
    Listing *listing = object ? listing_create(options, error) : NULL;
    if (listing && binary_add_copies(object, symbol, options, listing, error) &&
        listing_finish(listing, error))
        return listing;
    strata_listing_destroy(listing);
    return NULL;
}

/* Leaves an object and its optimised bitcode for each codegen unit. Nothing is linked. */
static bool compile(Compilation *compilation, const char *const *flags, Error *error) {
    Words words = {0};
    words_add_all(&words, WORDS("--emit=link", "-Csave-temps", "-Clinker=true"));
    /* An incremental build cuts the crate into other units. */
    if (crate_find_flag(compilation->build->unit->crate, "-Cincremental=*"))
        words_add(&words, compilation_flag(compilation, "-Cincremental=", "incremental"));
    words_add_all(&words, flags);
    bool compiled =
        words.failed ? FAIL_NO_MEMORY(error) : rustc_run(compilation, words_of(&words), error);
    words_deinit(&words);
    return compiled;
}

/* `flag` is a -Cremark, or NULL. */
static bool compile_for_remarks(Compilation *compilation, LtoRemarks which, const char *flag,
                                Error *error) {
    const char *level = words_find_last(&compilation->build->flags, "-O -Copt-level=*");
    if (!level || strcmp(level, "-Copt-level=0") == 0 ||
        compilation->build->compiler.major_version < FIRST_WITH_PASS_NUMBERS) {
        if (!compile(compilation, WORDS(flag), error)) return false;
    } else {
        const char *lto_flag = lto_remarks_request(compilation, which, error);
        if (!lto_flag || !compile(compilation, WORDS(lto_flag, flag), error)) return false;
    }
    lto_remarks_append(&compilation->parts[PART_REMARKS], buffer_view(&compilation->complaints),
                       which);
    return true;
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Runs a command with the paths of the compilation's files that end in `ending` after it. */
static bool run_on_files(Compilation *compilation, const char *const *command, const char *ending,
                         Error *error) {
    DIR *folder = opendir(compilation->folder.path);
    if (!folder) return FAIL_ERRNO(error, compilation->folder.path);
    Words files = {0}, words = {0};
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (str_ends_with(str_of(entry->d_name), ending))
            words_add(&files, compilation_path(compilation, entry->d_name));
    closedir(folder);
    array_sort(&files.list, by_text);
    words_add_all(&words, command);
    words_add_all(&words, words_of(&files));
    bool ran = files.failed || words.failed ? FAIL_NO_MEMORY(error)
                                            : compilation_run(compilation, words_of(&words), error);
    words_deinit(&files);
    words_deinit(&words);
    return ran;
}

/* Writes a linker's response file that keeps the functions which cargo's program has. Without it
 * the object would have many that the real link drops, such as those that were inlined everywhere.
 * It is empty for a library, and for a program that was stripped. */
static bool write_roots(Compilation *compilation, Error *error) {
    Build *build = compilation->build;
    Buffer roots = {0};
    if (!word_matches(path_extension(str_of(build->unit->crate->output)), ".rlib .a")) {
        Build *twin = crate_built_twin(build, error);
        Binary *program = twin ? build_require_object(twin, error) : NULL;
        if (!program) return false;
        SymbolIterator symbols = {.table = &binary_file(program)->symbols};
        for (const ObjectSymbol *symbol; (symbol = symbol_next(&symbols));)
            if (symbol->section && object_symbol_is_function(symbol) &&
                !strpbrk(symbol->name, " \"'\\@"))
                buffer_printf(&roots, "-u%s\n", symbol->name);
    }
    if (roots.size) buffer_puts(&roots, "--gc-sections\n");
    bool is_written = roots.failed ? FAIL_NO_MEMORY(error)
                                   : file_write(compilation_path(compilation, ROOTS_FILE),
                                                buffer_view(&roots), error);
    buffer_deinit(&roots);
    return is_written;
}

/* GNU's linker takes only this machine's objects. */
static bool join_objects(Compilation *compilation, Error *error) {
    Build *build = compilation->build;
    const char *triple = rustc_flag_value(&build->flags, "--target");
    Str target = str_of(triple), host = str_of(build->compiler.triple);
    bool is_foreign = triple && !str_equal(str_cut(&target, '-'), str_cut(&host, '-'));
    const char *linker = is_foreign ? program_find("ld.lld", &build->arena) : "ld";
    if (!linker && !build->arena.failed)
        return FAIL(error, STRATA_SYSTEM, "code for %s needs ld.lld; install the package lld",
                    triple);
    return write_roots(compilation, error) &&
           run_on_files(compilation,
                        WORDS(linker, "-r", compilation_flag(compilation, "@", ROOTS_FILE), "-o",
                              compilation_path(compilation, OBJECT_FILE)),
                        ".rcgu.o", error) &&
           compilation_keep(compilation, PART_OBJECT, OBJECT_FILE, error);
}

/* A library is an archive of those same objects, among other things. */
static bool unpack_objects(Compilation *compilation, Str archive, Error *error) {
    ArchiveReader reader = archive_reader(archive);
    for (ArchiveMember member; archive_next(&reader, &member);) {
        const char *name = arena_text(&compilation->build->arena, path_name(member.name));
        if (!name) return FAIL_NO_MEMORY(error);
        if (str_ends_with(member.name, ".rcgu.o") &&
            !file_write(compilation_path(compilation, name), member.bytes, error))
            return false;
    }
    return true;
}

static bool take_cargo_output(Compilation *compilation, Error *error) {
    const TranslationUnit *unit = compilation->build->unit;
    if (unit->crate->is_bitcode)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "%s: cargo's library has only bitcode, and no program was built from it",
                    unit->name);
    Buffer *object = &compilation->parts[PART_OBJECT];
    return file_read(unit->crate->output, SIZE_MAX, object, error) &&
           (!archive_has_magic(buffer_view(object)) ||
            (unpack_objects(compilation, buffer_view(object), error) &&
             join_objects(compilation, error)));
}

static bool make_object(Compilation *compilation, Error *error) {
    if (compilation->build->options->built) return take_cargo_output(compilation, error);
    return compile_for_remarks(compilation, LTO_REMARKS_OF_VECTORIZER, "-Cremark=loop-vectorize",
                               error) &&
           join_objects(compilation, error);
}

static bool make_remarks(Compilation *compilation, Error *error) {
    return compile_for_remarks(compilation, LTO_REMARKS_PASSED, "-Cremark=all", error) &&
           compile_for_remarks(compilation, LTO_REMARKS_MISSED, NULL, error);
}

/* Only an LLVM that is as new as rustc's can read its bitcode. */
static bool make_optimized_ir(Compilation *compilation, Error *error) {
    const char *linker = program_find_newest("llvm-link", &compilation->build->arena);
    if (!compile(compilation, NULL, error)) return false;
    Error problem = {0};
    if (run_on_files(compilation,
                     WORDS(linker ? linker : "llvm-link", "-S", "-o",
                           compilation_path(compilation, IR_FILE)),
                     ".rcgu.bc", &problem))
        return compilation_keep(compilation, PART_TEXT, IR_FILE, error);
    bool is_tolerable = problem.status == STRATA_TOOL_FAILED || problem.status == STRATA_SYSTEM;
    error_move(is_tolerable ? NULL : error, &problem);
    compilation_note(
        compilation,
        "no llvm-link here reads rustc's bitcode, so this is the IR of the crate as one "
        "codegen unit, which may not be that of cargo's code");
    return is_tolerable && rustc_make_optimized_ir(compilation, error);
}

const Toolchain crate_toolchain = {
    .configure = configure,
    .makers =
        {
            [PRODUCT_OBJECT] = make_object,
            [PRODUCT_IR_OPT] = make_optimized_ir,
            [PRODUCT_REMARKS] = make_remarks,
        },
    .views =
        {
            [STRATA_VIEW_ASM] = &shipped_code_view,
            [STRATA_VIEW_IR_OPT] = &shipped_ir_view,
            [STRATA_VIEW_REMARKS] = &shipped_remarks_view,
            [STRATA_VIEW_MACHINE] = &shipped_code_view,
        },
    .lacks = "this view is not of the code that cargo ships",
    .read_remarks = rustc_remarks_read,
};
