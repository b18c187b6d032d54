/* `strata cpus`: lists the presets of --cpu. */
#include "base/text/json.h"
#include "cli/output.h"

#include <strata/inspect.h>

static void print_json(Buffer *out, const strata_cpu *cpu) {
    json_open(out, NULL, '{');
    json_put_text(out, "name", cpu->name);
    json_put_text(out, "description", cpu->description);
    json_put_text_or_null(out, "triple", cpu->triple);
    json_put_text(out, "flags", cpu->flags);
    buffer_char(out, '}');
}

static int description_width(void) {
    size_t width = 0;
    strata_cpu cpu = {.size = sizeof cpu};
    for (size_t i = 0; strata_cpu_at(i, &cpu); i++) width = MAX(width, strlen(cpu.description));
    return (int)width;
}

static int run(const Arguments *arguments) {
    bool json = arguments_has(arguments, "json");
    int width = description_width();
    Buffer out = {0};
    strata_cpu cpu = {.size = sizeof cpu};
    if (json) buffer_char(&out, '[');
    for (size_t i = 0; strata_cpu_at(i, &cpu); i++) {
        if (json) print_json(&out, &cpu);
        else buffer_printf(&out, "%-12s %-*s  %s\n", cpu.name, width, cpu.description, cpu.flags);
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
