#include "inputs/toolchains/assemble.h"

#include "inputs/toolchains/build/functions.h"

#include <stdio.h>

/* LLVM's assembler makes `.Ltmp` labels of its own, and renames those of the text that clash. So
 * the text's are changed to `.Lkep` before it is assembled, and go by that name in the object. */
#define LLVM_LABEL_PREFIX ".Ltmp"
#define KEPT_LABEL_PREFIX ".Lkep"

#define DEBUG_SECTION "\n\t.section\t.debug_"

#define KEPT_LABEL_SIZE sizeof KEPT_LABEL_PREFIX "4294967295"

static Str label_in_object(Str label, char kept[KEPT_LABEL_SIZE]) {
    Str number = label;
    if (label.size >= KEPT_LABEL_SIZE || !str_consume(&number, LLVM_LABEL_PREFIX)) return label;
    snprintf(kept, KEPT_LABEL_SIZE, KEPT_LABEL_PREFIX "%.*s", STR_ARG(number));
    return str_of(kept);
}

static size_t frames_at(void *object, Str label, strata_frame *frames, size_t capacity) {
    char kept[KEPT_LABEL_SIZE];
    return binary_inline_source(object).frames_at(object, label_in_object(label, kept), frames,
                                                  capacity);
}

static void add_origin(void *object, Str label, Listing *listing, uint32_t line) {
    char kept[KEPT_LABEL_SIZE];
    binary_inline_source(object).add_origin(object, label_in_object(label, kept), listing, line);
}

InlineSource inlines_of_object(Binary *object) {
    return (InlineSource){frames_at, binary_inline_source(object).declares_noreturn, add_origin,
                          object};
}

static void rename_labels(Buffer *text) {
    Str prefix = STR(LLVM_LABEL_PREFIX), rest = buffer_view(text);
    for (size_t at; (at = str_find(rest, prefix)) != STR_NONE;
         rest = str_skip(rest, at + prefix.size))
        memcpy(text->data + (text->size - rest.size) + at, KEPT_LABEL_PREFIX, prefix.size);
}

/* Inline assembly does not assemble amid the other syntax. Only the labels around it matter here,
 * so a nop stands in for each statement, which gcc puts between `# 12 "a.c" 1` and `# 0 "" 2`. */
static void copy_without_inline_assembly(Buffer *out, Str text) {
    for (size_t at; (at = str_find(text, STR("\" 1\n"))) != STR_NONE;) {
        Str before = str_take(text, at + strlen("\" 1\n"));
        Str line = str_skip(before, str_find_last_char(str_take(before, at), '\n') + 1);
        buffer_str(out, before);
        text = str_skip(text, before.size);
        if (!str_starts_with(line, "# ")) continue;
        buffer_puts(out, "\tnop");
        text = str_skip(text, str_find(text, STR("\n# 0 \"\" 2\n")));
    }
    buffer_str(out, text);
}

/* The text is worth showing even if the assembler rejects it, so that is no failure. */
static bool try_to_assemble(Compilation *compilation, ArtifactMaker *assemble, Str text,
                            bool is_mixed, Error *error) {
    Buffer copy = {0};
    if (is_mixed) copy_without_inline_assembly(&copy, text);
    else buffer_str(&copy, text);
    rename_labels(&copy);
    bool written = copy.failed ? FAIL_NO_MEMORY(error)
                               : file_write(compilation_path(compilation, ASSEMBLY_FILE),
                                            buffer_view(&copy), error);
    buffer_deinit(&copy);
    if (!written) return false;

    Error problem = {0};
    if (assemble(compilation, &problem))
        return compilation_keep(compilation, PART_OBJECT, OBJECT_FILE, error);
    bool is_tolerable = problem.status == STRATA_TOOL_FAILED || problem.status == STRATA_SYSTEM;
    error_move(is_tolerable ? NULL : error, &problem);
    return is_tolerable;
}

/* An assembler may reject Intel's syntax, as when a symbol is named like a register. The object
 * then comes from a second compile, in the code's own syntax, whose labels are the same. */
static bool assemble_other_syntax(Compilation *compilation, Compile *compile,
                                  ArtifactMaker *assemble, Error *error) {
    Buffer text = {0};
    bool done = compile(compilation, NULL, error) &&
                file_read(compilation_path(compilation, ASSEMBLY_FILE), SIZE_MAX, &text, error) &&
                try_to_assemble(compilation, assemble, buffer_view(&text), false, error);
    buffer_deinit(&text);
    return done;
}

static bool make_object(Compilation *compilation, Compile *compile, ArtifactMaker *assemble,
                        Error *error) {
    const Build *build = compilation->build;
    Buffer *parts = compilation->parts;
    /* The text's names would not be those of the object. */
    if (build->prefixes_symbols || build->format == OUTPUT_XCOFF) {
        compilation_note(compilation, "for this target, the asm view does not name inlined calls");
        return true;
    }
    bool is_mixed = build->syntax_flag && build->pastes_inline_assembly;
    if (!try_to_assemble(compilation, assemble, buffer_view(&parts[PART_TEXT]), is_mixed, error))
        return false;
    if (!parts[PART_OBJECT].size && build->syntax_flag &&
        !assemble_other_syntax(compilation, compile, assemble, error))
        return false;
    if (!parts[PART_OBJECT].size)
        compilation_note(compilation,
                         "the code could not be assembled, so inlined calls are not named");
    return true;
}

/* Removes debug sections, which are most of the text. The last of each run of them stays, as
 * aliases may follow it. */
static void drop_debug_sections(Buffer *text) {
    Str rest = buffer_view(text), opening = STR("\n\t.section\t");
    size_t kept = 0;
    while (rest.size) {
        size_t next = str_find(str_skip(rest, 1), opening);
        Str section = str_take(rest, next == STR_NONE ? next : next + 1);
        rest = str_skip(rest, section.size);
        if (str_starts_with(section, DEBUG_SECTION) && str_starts_with(rest, DEBUG_SECTION) &&
            !str_contains(section, "\n\t.text"))
            continue;
        memmove(text->data + kept, section.data, section.size);
        kept += section.size;
    }
    text->size = kept;
}

static bool tabulate(Compilation *compilation, Error *error) {
    Build *build = compilation->build;
    Buffer *parts = compilation->parts;
    Assembly *assembly = assembly_create(buffer_view(&parts[PART_TEXT]), build->unit->name,
                                         build->unit->folder, error);
    if (!assembly) return false;
    bool has_object = parts[PART_OBJECT].size > 0;
    Binary *object = has_object ? binary_create(compilation_path(compilation, OBJECT_FILE),
                                                build->unit->name, NULL, NULL, error)
                                : NULL;
    bool done = (object || !has_object) &&
                tabulate_functions(build, assembly, object, &parts[PART_FUNCTIONS], error);
    if (done && object) {
        buffer_str(&parts[PART_LABELS], binary_label_index(object));
        parts[PART_LABELS].failed |= binary_ran_out_of_memory(object);
    }
    binary_destroy(object);
    assembly_destroy(assembly);
    return done;
}

/* Where Intel's syntax would pass a symbol off as a register, the text is made again in AT&T's. */
static bool make_text(Compilation *compilation, Compile *compile, Error *error) {
    const Build *build = compilation->build;
    Buffer *text = &compilation->parts[PART_TEXT];
    if (!compile(compilation, build->syntax_flag, error) ||
        !compilation_keep(compilation, PART_TEXT, ASSEMBLY_FILE, error))
        return false;
    if (!build->syntax_flag || build->options->att_syntax ||
        !intel_text_is_ambiguous(buffer_view(text), build->compiler.kind != COMPILER_GCC))
        return true;
    compilation_note(
        compilation,
        "shown in AT&T syntax, since in Intel's one of its symbols would read as a register");
    return compile(compilation, NULL, error) &&
           compilation_keep(compilation, PART_TEXT, ASSEMBLY_FILE, error);
}

bool make_assembly_with(Compilation *compilation, Compile *compile, ArtifactMaker *assemble,
                        Error *error) {
    const Build *build = compilation->build;
    if (!make_text(compilation, compile, error) ||
        (build->family != FAMILY_WASM && !make_object(compilation, compile, assemble, error)))
        return false;
    if (!build->options->full_debug_info) drop_debug_sections(&compilation->parts[PART_TEXT]);
    return tabulate(compilation, error);
}
