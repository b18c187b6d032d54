#include "cli/symbolizer.h"

#include "cli/report.h"

const Option debug_folder_options[] = {DEBUG_FOLDER_OPTION, ARCHITECTURE_OPTION, {0}};

strata_symbolizer *symbolizer_from_arguments(const Arguments *arguments, Error *error) {
    Arena arena = {0};
    const char **folders = arguments_values(arguments, "debug-dir", &arena);
    if (!folders) {
        error_set_no_memory(error);
        return NULL;
    }
    strata_symbolizer_options options = {.size = sizeof options,
                                         .demangle = !arguments_has(arguments, "no-demangle"),
                                         .debug_folders = folders,
                                         .architecture = arguments_value(arguments, "arch")};
    strata_symbolizer *symbolizer = strata_symbolizer_create(&options, error);
    arena_deinit(&arena);
    return symbolizer;
}

void report_symbolizer_warnings(strata_symbolizer *symbolizer, size_t *given) {
    for (const char *message; (message = strata_symbolizer_warning(symbolizer, *given)); ++*given)
        report_warning(message);
}
