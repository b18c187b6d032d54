#include "inputs/project/scan/includes.h"

#include "base/arena_text.h"
#include "inputs/toolchains/build/probes.h"

Str include_operand(Str line) {
    line = str_trim_left(line);
    if (!str_consume(&line, "#")) return (Str){0};
    line = str_trim_left(line);
    bool reads = str_consume(&line, "include_next") || str_consume(&line, "include") ||
                 str_consume(&line, "import") || str_consume(&line, "embed");
    return reads && line.size && !is_letter(line.data[0]) ? str_trim_left(line) : (Str){0};
}

/* False if the operand is not a name in quotes or brackets. */
static bool add_name(Buffer *names, Str operand) {
    if (!str_starts_with(operand, "\"") && !str_starts_with(operand, "<")) return false;
    Str name = str_skip(operand, 1);
    name = str_cut(&name, operand.data[0] == '"' ? '"' : '>');
    buffer_printf(names, "%c%.*s\n", operand.data[0], STR_ARG(name));
    return true;
}

SourceIncludes source_includes_read(Str text, Arena *arena) {
    Buffer names = {0}, probes = {0};
    bool has_more = false, assembler_reads = has_assembler_read(text);
    for (Str rest = str_skip_bom(text), line; str_next_line(&rest, &line);) {
        Str operand = include_operand(line);
        has_more |= operand.data && !add_name(&names, operand);
    }
    for (Str name; next_probed_name(&text, &name);) buffer_printf(&probes, "%.*s\n", STR_ARG(name));
    return (SourceIncludes){arena_take_str(arena, &names), arena_take_str(arena, &probes), has_more,
                            assembler_reads};
}
