/* `module`, `mmap` and `reset` describe the process, and their lines become a summary of each
 * module. `pc`, `bt`, `data` and `symbol` are replaced where they stand. */
#include "compat/llvm_markup.h"

#include "compat/llvm_frames.h"
#include "compat/llvm_markup_text.h"
#include "symbolize/by_name.h"

#include <inttypes.h>

#define INVALID "<invalid>"

typedef struct {
    uint64_t id;
    Str name, build_id;
    Module *module;
    bool was_sought;
} MarkupModule;

typedef struct {
    uint64_t start, size, file_address;
    MarkupModule *module;
    Str mode;
    bool is_summarized;
} MarkupMapping;

typedef struct {
    LlvmOptions options;
    strata_symbolizer *symbolizer;
    FILE *errors;
    ARRAY(MarkupModule *) modules;
    ARRAY(MarkupMapping) mappings;
    Arena arena;                 /* for those two */
    const MarkupModule *summary; /* whose line is still open */
    Str line;
    MarkupOutput out;
} MarkupFilter;

static bool refuse(const MarkupFilter *filter, const char *problem, Str place) {
    fprintf(filter->errors, "error: %s\n%.*s%*s^\n", problem, STR_ARG(filter->line),
            (int)(place.data - filter->line.data), "");
    return false;
}

static bool run_out_of_memory(MarkupFilter *filter) {
    filter->out.text.failed = true;
    return false;
}

static bool has_fields(const MarkupFilter *filter, const MarkupNode *node, size_t count) {
    return node->field_count >= count || refuse(filter, "too few fields", node->tag);
}

static bool read_number(const MarkupFilter *filter, Str field, uint64_t *number) {
    Str digits = field;
    return (consume_c_number(&digits, number) && digits.size == 0) ||
           refuse(filter, "expected a number", field);
}

/* Only zero may lack its 0x. */
static bool read_address(const MarkupFilter *filter, Str field, uint64_t *address) {
    return (str_to_address(field, address) && (*address == 0 || str_starts_with(field, "0x"))) ||
           refuse(filter, "expected an address", field);
}

static void put(MarkupFilter *filter, const char *text) {
    buffer_puts(&filter->out.text, text);
}

static void put_line_end(MarkupFilter *filter) {
    put(filter, str_ends_with(filter->line, "\r\n") ? "\r\n" : "\n");
}

static void put_unresolved(MarkupFilter *filter, const MarkupNode *node) {
    markup_begin_element(&filter->out);
    put(filter, "[[[");
    Str content = {node->tag.data, node->text.size - 6};
    for (size_t i = 0; i <= node->field_count; i++) {
        Str part = str_cut(&content, ':');
        if (i) put(filter, ":");
        markup_put_value(&filter->out, "%.*s", STR_ARG(part));
    }
    put(filter, "]]]");
    markup_end_element(&filter->out);
}

/* The mapping that holds an address, with its module open. If none, the element is put as it is. */
static const MarkupMapping *resolve(MarkupFilter *filter, const MarkupNode *node,
                                    uint64_t address) {
    const MarkupMapping *found = NULL;
    for (size_t i = 0; i < filter->mappings.count; i++)
        if (address - filter->mappings.items[i].start < filter->mappings.items[i].size)
            found = &filter->mappings.items[i];
    MarkupModule *module = found ? found->module : NULL;
    if (module && !module->was_sought)
        module->module = symbolizer_module_of_build(filter->symbolizer, module->build_id);
    if (module) module->was_sought = true;
    if (module && module->module) return found;
    refuse(filter, module ? "could not find build ID" : "no mmap covers address", node->fields[0]);
    put_unresolved(filter, node);
    return NULL;
}

static uint64_t file_address(const MarkupMapping *mapping, uint64_t address) {
    return address - mapping->start + mapping->file_address;
}

/* Reads ADDRESS[:ra|:pc] from the field at `index` on, and steps a return address back. */
static bool read_code_address(const MarkupFilter *filter, const MarkupNode *node, size_t index,
                              bool is_return, uint64_t *address) {
    if (!has_fields(filter, node, index + 1) || !read_address(filter, node->fields[index], address))
        return false;
    if (node->field_count > index + 1) {
        Str type = node->fields[index + 1];
        is_return = str_is(type, "ra");
        if (!is_return && !str_is(type, "pc")) return refuse(filter, "expected ra or pc", type);
    }
    *address -= is_return;
    return true;
}

static size_t look_up(MarkupFilter *filter, const MarkupMapping *mapping, uint64_t address,
                      bool inlines, ShownFrame *shown, Arena *arena) {
    strata_frame frames[STRATA_MAX_FRAMES];
    CodeAnswer answer = {mapping->module->module, file_address(mapping, address), .frames = frames};
    answer.depth = strata_symbolize(filter->symbolizer, module_binary(answer.module)->path,
                                    answer.placed, frames, COUNT_OF(frames));
    filter->options.inlines = inlines;
    return show_frames(&filter->options, &answer, shown, arena);
}

static bool is_known(const ShownFrame *frame) {
    return frame->function.size || frame->file.size;
}

static void put_text_value(MarkupFilter *filter, Str text, const char *after) {
    markup_put_value(&filter->out, "%.*s", STR_ARG(text.size ? text : STR(INVALID)));
    put(filter, after);
}

static void put_pc(MarkupFilter *filter, const MarkupNode *node, Arena *arena) {
    uint64_t address;
    if (!read_code_address(filter, node, 0, false, &address)) return;
    const MarkupMapping *mapping = resolve(filter, node, address);
    if (!mapping) return;
    ShownFrame frame;
    look_up(filter, mapping, address, false, &frame, arena);
    if (!is_known(&frame)) {
        put_unresolved(filter, node);
        return;
    }
    markup_begin_element(&filter->out);
    put_text_value(filter, frame.function, "[");
    put_text_value(filter, frame.file, ":");
    markup_put_value(&filter->out, "%" PRIu32, frame.line);
    put(filter, "]");
    markup_end_element(&filter->out);
}

/* `inlined` counts from 1, and is 0 for the outermost frame. */
static void put_frame_number(MarkupFilter *filter, uint64_t number, size_t inlined) {
    enum { WIDTH = 6 };
    int size = snprintf(NULL, 0, "#%" PRIu64, number);
    buffer_repeat(&filter->out.text, ' ', (size_t)MAX(WIDTH - size, 0));
    put(filter, "#");
    markup_put_value(&filter->out, "%" PRIu64, number);
    put(filter, inlined ? "." : "   ");
    if (inlined) markup_put_value(&filter->out, "%-2zu", inlined);
}

static void put_backtrace(MarkupFilter *filter, const MarkupNode *node, Arena *arena) {
    uint64_t number, address;
    if (!read_code_address(filter, node, 1, true, &address) ||
        !(str_to_decimal(node->fields[0], &number) ||
          refuse(filter, "expected a frame number", node->fields[0])))
        return;
    const MarkupMapping *mapping = resolve(filter, node, address);
    if (!mapping) return;
    ShownFrame frames[STRATA_MAX_FRAMES];
    size_t count = look_up(filter, mapping, address, true, frames, arena);
    markup_begin_element(&filter->out);
    for (size_t i = 0; i < count; i++) {
        if (i) put_line_end(filter);
        put_frame_number(filter, number, i + 1 < count ? i + 1 : 0);
        markup_put_value(&filter->out, " 0x%016" PRIx64 " ", address);
        if (is_known(&frames[i])) {
            put_text_value(filter, frames[i].function, " ");
            put_text_value(filter, frames[i].file, ":");
            markup_put_value(&filter->out, "%" PRIu32, frames[i].line);
            put(filter, ":");
            markup_put_value(&filter->out, "%" PRIu32, frames[i].column);
            put(filter, " ");
        }
        put(filter, "(");
        markup_put_value(&filter->out, "%.*s", STR_ARG(mapping->module->name));
        put(filter, "+");
        markup_put_value(&filter->out, "0x%" PRIx64, file_address(mapping, address));
        put(filter, ")");
    }
    markup_end_element(&filter->out);
}

static void put_name(MarkupFilter *filter, Str name) {
    markup_begin_element(&filter->out);
    buffer_str(&filter->out.text, name);
    markup_end_element(&filter->out);
}

static void put_data(MarkupFilter *filter, const MarkupNode *node) {
    uint64_t address;
    if (!has_fields(filter, node, 1) || !read_address(filter, node->fields[0], &address)) return;
    const MarkupMapping *mapping = resolve(filter, node, address);
    if (!mapping) return;
    Module *module = mapping->module->module;
    const Symbol *symbol = module_stored_at(module, file_address(mapping, address)).symbol;
    put_name(filter, str_of(symbol ? module_readable_name(module, symbol->name) : INVALID));
}

static bool has_valid_tag(const MarkupFilter *filter, const MarkupNode *node) {
    for (size_t i = 0; i < node->tag.size; i++)
        if (node->tag.data[i] < 'a' || node->tag.data[i] > 'z')
            return refuse(filter, "tags must be all lowercase characters", node->tag);
    return true;
}

static void put_nodes(MarkupFilter *filter, Str text) {
    Arena arena = {0};
    for (MarkupNode node; markup_next_node(&text, &node);) {
        if (!has_valid_tag(filter, &node)) continue;
        if (str_is(node.tag, "pc")) put_pc(filter, &node, &arena);
        else if (str_is(node.tag, "bt")) put_backtrace(filter, &node, &arena);
        else if (str_is(node.tag, "data")) put_data(filter, &node);
        else if (!str_is(node.tag, "symbol")) markup_put_plain(&filter->out, node.text);
        else if (has_fields(filter, &node, 1))
            put_name(filter, llvm_readable_name(node.fields[0], &arena));
    }
    filter->out.text.failed |= arena.failed;
    arena_deinit(&arena);
}

static int compare_mappings(const void *a, const void *b) {
    return COMPARE(((const MarkupMapping *)a)->start, ((const MarkupMapping *)b)->start);
}

static void end_summary(MarkupFilter *filter) {
    if (!filter->summary) return;
    array_sort(&filter->mappings, compare_mappings);
    const char *separator = " [";
    for (size_t i = 0; i < filter->mappings.count; i++) {
        MarkupMapping *mapping = &filter->mappings.items[i];
        if (mapping->is_summarized) continue;
        mapping->is_summarized = true;
        put(filter, separator);
        separator = ",[";
        markup_put_value(&filter->out, "0x%" PRIx64, mapping->start);
        put(filter, "-");
        markup_put_value(&filter->out, "0x%" PRIx64, mapping->start + mapping->size - 1);
        put(filter, "](");
        markup_put_value(&filter->out, "%.*s", STR_ARG(mapping->mode));
        put(filter, ")");
    }
    put(filter, "]]]");
    put_line_end(filter);
    markup_end_element(&filter->out);
    filter->summary = NULL;
}

/* What precedes an element that describes the process is kept, and what follows it is dropped. */
static void put_prefix(MarkupFilter *filter, const MarkupNode *node) {
    end_summary(filter);
    put_nodes(filter, str_between(filter->line.data, node->text.data));
}

static void begin_summary(MarkupFilter *filter, const MarkupNode *node,
                          const MarkupModule *module) {
    put_prefix(filter, node);
    filter->summary = module;
    markup_begin_element(&filter->out);
    put(filter, "[[[ELF module");
    markup_put_value(&filter->out, " #0x%" PRIx64 " ", module->id);
    put(filter, "\"");
    markup_put_value(&filter->out, "%.*s", STR_ARG(module->name));
    put(filter, "\"; ");
}

static MarkupModule *module_with_id(const MarkupFilter *filter, uint64_t id) {
    for (size_t i = 0; i < filter->modules.count; i++)
        if (filter->modules.items[i]->id == id) return filter->modules.items[i];
    return NULL;
}

static Str keep_in_lower_case(MarkupFilter *filter, Str text) {
    char *copy = arena_text(&filter->arena, text);
    if (!copy) return (Str){0};
    for (size_t i = 0; i < text.size; i++) copy[i] = to_lower(copy[i]);
    return (Str){copy, text.size};
}

/* {{{module:ID:NAME:elf:BUILD_ID}}} */
static bool add_module(MarkupFilter *filter, const MarkupNode *node) {
    const Str *fields = node->fields;
    MarkupModule module = {0};
    if (!has_fields(filter, node, 4) || !read_number(filter, fields[0], &module.id)) return false;
    if (!str_is(fields[2], "elf")) return refuse(filter, "unknown module type", fields[2]);
    if (!is_build_id(fields[3])) return refuse(filter, "expected a build ID", fields[3]);
    if (module_with_id(filter, module.id)) return refuse(filter, "duplicate module ID", fields[0]);
    module.name = arena_str(&filter->arena, fields[1]);
    module.build_id = keep_in_lower_case(filter, fields[3]);
    MarkupModule *kept = arena_copy(&filter->arena, &module, 1);
    if (filter->arena.failed || !array_push(&filter->modules, kept))
        return run_out_of_memory(filter);
    begin_summary(filter, node, kept);
    put(filter, "BuildID=");
    markup_put_value(&filter->out, "%.*s", STR_ARG(module.build_id));
    return true;
}

static bool is_mode(Str mode) {
    if (mode.size == 0) return false;
    str_consume(&mode, "r");
    str_consume(&mode, "w");
    str_consume(&mode, "x");
    return mode.size == 0;
}

/* {{{mmap:START:SIZE:load:MODULE_ID:MODE:ADDRESS_IN_FILE}}} */
static bool add_mapping(MarkupFilter *filter, const MarkupNode *node) {
    const Str *fields = node->fields;
    MarkupMapping added = {0};
    uint64_t id;
    if (!has_fields(filter, node, 6) || !read_address(filter, fields[0], &added.start) ||
        !read_number(filter, fields[1], &added.size) || !read_number(filter, fields[3], &id) ||
        !read_address(filter, fields[5], &added.file_address))
        return false;
    added.module = module_with_id(filter, id);
    added.mode = keep_in_lower_case(filter, fields[4]);
    if (!str_is(fields[2], "load")) return refuse(filter, "unknown mmap type", fields[2]);
    if (!is_mode(added.mode)) return refuse(filter, "expected a mode", fields[4]);
    if (!added.module) return refuse(filter, "unknown module ID", fields[3]);
    for (size_t i = 0; i < filter->mappings.count; i++) {
        const MarkupMapping *other = &filter->mappings.items[i];
        if (added.start - other->start < other->size || other->start - added.start < added.size)
            return refuse(filter, "overlapping mmap", fields[0]);
    }
    if (filter->summary != added.module) {
        begin_summary(filter, node, added.module);
        put(filter, "adds");
    }
    return array_push(&filter->mappings, added) || run_out_of_memory(filter);
}

static void reset(MarkupFilter *filter, const MarkupNode *node) {
    if (filter->modules.count == 0) return;
    put_prefix(filter, node);
    put_unresolved(filter, node);
    put_line_end(filter);
    filter->modules.count = filter->mappings.count = 0;
    arena_deinit(&filter->arena);
}

static void filter_line(MarkupFilter *filter) {
    markup_reset_color(&filter->out);
    Str rest = filter->line;
    for (MarkupNode node; markup_next_node(&rest, &node);) {
        if (str_is(node.tag, "module")) add_module(filter, &node);
        else if (str_is(node.tag, "mmap")) add_mapping(filter, &node);
        else if (str_is(node.tag, "reset")) reset(filter, &node);
        else continue;
        return;
    }
    end_summary(filter);
    put_nodes(filter, filter->line);
}

/* Each line goes out at once, since the log may be that of a running program. */
static bool flush(MarkupFilter *filter, FILE *output, Error *error) {
    Buffer *text = &filter->out.text;
    if (text->failed || filter->arena.failed) return FAIL_NO_MEMORY(error);
    fwrite(buffer_text(text), 1, text->size, output);
    text->size = 0;
    return (fflush(output) == 0 && !ferror(output)) || FAIL_ERRNO(error, "standard output");
}

bool filter_markup(const LlvmOptions *options, strata_symbolizer *symbolizer,
                   const MarkupStreams *streams, Error *error) {
    MarkupFilter filter = {*options, symbolizer, streams->errors,
                           .out.has_colors = options->has_colors};
    filter.options.style = STYLE_LLVM;
    char *line = NULL;
    size_t capacity = 0;
    bool flushed = true;
    for (ssize_t size; flushed && (size = getline(&line, &capacity, streams->input)) > 0;) {
        /* getline leaves room for a NUL, which the last line's missing newline may have. */
        if (line[size - 1] != '\n') line[size++] = '\n';
        filter.line = (Str){line, (size_t)size};
        filter_line(&filter);
        flushed = flush(&filter, streams->output, error);
    }
    bool done = flushed && (feof(streams->input) || FAIL_ERRNO(error, "standard input"));
    end_summary(&filter);
    markup_reset_color(&filter.out);
    done = done && flush(&filter, streams->output, error);
    free(line);
    buffer_deinit(&filter.out.text);
    array_deinit(&filter.modules);
    array_deinit(&filter.mappings);
    arena_deinit(&filter.arena);
    return done;
}
