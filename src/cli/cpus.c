/* strata cpus */
#include "base/escape.h"
#include "cli/output.h"

#include <strata/inspect.h>

static void print_json(Buffer *out, const strata_cpu *cpu) {
    const char *const fields[][2] = {{"name", cpu->name},
                                     {"description", cpu->description},
                                     {"triple", cpu->triple},
                                     {"flags", cpu->flags}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        buffer_printf(out, "%c\"%s\":", i ? ',' : '{', fields[i][0]);
        escape_json_or_null(out, fields[i][1]);
    }
    buffer_char(out, '}');
}

static int run(const Arguments *arguments) {
    bool json = arguments_has(arguments, "json");
    Buffer out = {0};
    strata_cpu cpu = {.size = sizeof cpu};
    for (size_t i = 0; strata_cpu_at(i, &cpu); i++) {
        if (json) {
            buffer_char(&out, i ? ',' : '[');
            print_json(&out, &cpu);
        } else {
            buffer_printf(&out, "%-12s %-43s %s\n", cpu.name, cpu.description, cpu.flags);
        }
    }
    if (json) buffer_puts(&out, "]\n");
    return output_finish(&out, EXIT_OK);
}

const Command cpus_command = {
    .name = "cpus",
    .usage = "",
    .summary = "List the presets of --cpu",
    .description =
        "--cpu also takes any name that the compiler knows, such as znver3 or neoverse-n1.",
    .example = "strata cpus",
    .run = run,
};
