/* llvm-symbolizer's command line. */
#pragma once

#include "compat/common.h"

typedef enum { STYLE_LLVM, STYLE_GNU, STYLE_JSON } OutputStyle;
typedef enum { NAMES_LINKAGE, NAMES_SHORT, NAMES_NONE } NameStyle;
typedef enum { PATHS_FULL, PATHS_RELATIVE, PATHS_BASE } PathStyle;

typedef struct {
    const char *file, *build_id; /* at most one; with neither, each request names its module */
    OutputStyle style;
    NameStyle names;
    PathStyle paths;
    bool addresses, demangle, inlines, pretty, verbose;
    bool skips_line_zero, filters_markup;
    bool to_terminal, has_colors;
    uint64_t adjustment, context_lines;
    bool relative_addresses;
    const char *architecture; /* of a universal file that is not named as FILE:ARCH */
    WordList debug_folders;
    WordList requests;
} LlvmOptions;

/* Exits after --help, --version or a mistake. */
LlvmOptions llvm_options_parse(int argc, char **argv);
