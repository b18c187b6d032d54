#include "compile/toolchain.h"

const Toolchain *toolchain_of(CompilerKind kind) {
    static const Toolchain *const toolchains[] = {
        [COMPILER_GCC] = &gcc_toolchain,
        [COMPILER_CLANG] = &clang_toolchain,
        [COMPILER_RUSTC] = &rustc_toolchain,
        [COMPILER_MCS] = &mono_toolchain,
    };
    return toolchains[kind];
}

const char *toolchain_lacks_view(const Toolchain *toolchain, Family family, strata_view view) {
    if (family == FAMILY_WASM && view == STRATA_VIEW_MACHINE)
        return "there is no machine view of WebAssembly; use --view asm, or another --cpu";
    return toolchain->views[view] ? NULL : toolchain->lacks;
}

static bool rename_labels(Workshop *workshop, Error *error) {
    const char *path = workshop_path(workshop, ASSEMBLY_FILE);
    Buffer text = {0};
    bool renamed = file_read(path, SIZE_MAX - 1, &text, error);
    Str prefix = STR(LLVM_LABEL_PREFIX), rest = buffer_view(&text);
    for (size_t at; (at = str_find(rest, prefix)) != STR_NONE;
         rest = str_skip(rest, at + prefix.size))
        memcpy(text.data + (text.size - rest.size) + at, KEPT_LABEL_PREFIX, prefix.size);
    renamed = renamed && (rest.size == text.size || file_write(path, buffer_view(&text), error));
    buffer_deinit(&text);
    return renamed;
}

/* The text is worth showing even if the assembler rejects it, so that is no failure. */
static bool try_to_assemble(Workshop *workshop, const AssemblySteps *steps, Error *error) {
    if (!rename_labels(workshop, error)) return false;
    Error problem = {0};
    if (steps->assemble(workshop, &problem))
        return workshop_keep(workshop, PART_OBJECT, OBJECT_FILE, error);
    bool is_tolerable = problem.status == STRATA_TOOL_FAILED || problem.status == STRATA_SYSTEM;
    error_move(is_tolerable ? NULL : error, &problem);
    return is_tolerable;
}

/* Text in the syntax that the user asked for may not assemble: inline assembly is in the other one,
 * or a function has the name of a register. The object then comes from a second compile, in the
 * code's own syntax, whose labels are the same. */
bool toolchain_make_assembly(Workshop *workshop, const AssemblySteps *steps, Error *error) {
    const Build *build = workshop->build;
    Buffer *parts = workshop->parts;
    if (!steps->compile(workshop, build->syntax_flag, error) ||
        !workshop_keep(workshop, PART_TEXT, ASSEMBLY_FILE, error))
        return false;
    if (build->family == FAMILY_WASM) return true;

    bool is_mixed = build->syntax_flag && steps->pastes_inline_assembly &&
                    str_contains(buffer_view(&parts[PART_TEXT]), "\n#APP\n");
    if (!is_mixed && !try_to_assemble(workshop, steps, error)) return false;
    if (!parts[PART_OBJECT].size && build->syntax_flag &&
        !(steps->compile(workshop, NULL, error) &&
          (!is_mixed || workshop_keep(workshop, PART_SECOND_TEXT, ASSEMBLY_FILE, error)) &&
          try_to_assemble(workshop, steps, error)))
        return false;
    if (!parts[PART_OBJECT].size)
        buffer_puts(&parts[PART_NOTES],
                    "the code could not be assembled, so inlined calls are not named\n");
    return true;
}
