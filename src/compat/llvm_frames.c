#include "compat/llvm_frames.h"

#include "base/arena_text.h"
#include "base/text/path.h"
#include "names/demangle.h"

#include <stdatomic.h>

#define MAX_SYMBOL_SCANS 2
/* --skip-line-zero looks no further back than this. */
#define MAX_SKIPPED_BYTES (64 * KIB)

static Str known_text(const char *text) {
    return strcmp(text, STRATA_UNKNOWN) == 0 ? (Str){0} : str_of(text);
}

static Str shown_path(const LlvmOptions *options, const char *path, const char *compile_folder) {
    if (options->paths == PATHS_BASE) return path_name(known_text(path));
    if (options->paths == PATHS_FULL || !compile_folder) return known_text(path);
    return path_from_folder(known_text(path), str_of(compile_folder));
}

static ShownFrame show_frame(const LlvmOptions *options, const strata_frame *frame,
                             const FrameDetail *detail) {
    ShownFrame shown = {
        .file = shown_path(options, frame->file, detail->compile_folder),
        .start_file = shown_path(options, frame->function_file, detail->compile_folder),
        .source = frame->file,
        .line = frame->line,
        .column = frame->column,
        .discriminator = frame->discriminator,
        .start_line = frame->function_line,
        .start_address = frame->inlined ? detail->low_address : frame->function_address,
    };
    if (options->names == NAMES_LINKAGE) shown.function = known_text(frame->function);
    if (options->names == NAMES_SHORT) shown.function = str_of(detail->plain_name);
    return shown;
}

static bool needs_details(const LlvmOptions *options, size_t depth) {
    bool shows_starts = options->verbose || options->style == STYLE_JSON;
    return options->names == NAMES_SHORT || options->paths == PATHS_RELATIVE ||
           (shows_starts && depth > 1);
}

/* Rust's older mangling has dots of its own, so the suffix starts at the first that ends a name. */
Str llvm_readable_name(Str symbol, Arena *arena) {
    Buffer name = {0};
    size_t size = 0;
    do {
        size += 1 + MIN(str_find_char(str_skip(symbol, size + 1), '.'), symbol.size);
        if (size > DEMANGLE_MAX_INPUT) size = symbol.size;
        name.size = 0;
    } while (!demangle(&name, str_take(symbol, size), DEMANGLE_FULL) && size < symbol.size);
    if (size < symbol.size) buffer_printf(&name, " (%.*s)", STR_ARG(str_skip(symbol, size)));
    return arena_take_str(arena, &name);
}

/* A few look-ups cost less than sorting the symbols does. The name is NULL if there is none. */
static Symbol symbol_at(Module *module, uint64_t address) {
    static atomic_uint scans;
    if (scans >= MAX_SYMBOL_SCANS) {
        const Symbol *symbol = symbol_map_find(module_symbols(module, SYMBOLS_OF_CODE), address);
        return symbol ? *symbol : (Symbol){0};
    }
    scans++;
    Symbol found = {0};
    ObjectSymbolTable tables[MODULE_MAX_SYMBOL_TABLES];
    for (size_t i = 0, count = module_symbol_tables(module, tables); i < count; i++) {
        SymbolIterator symbols = {.table = &tables[i]};
        for (const ObjectSymbol *symbol; (symbol = symbol_next(&symbols));)
            if (address - symbol->address < symbol->size && symbol->address >= found.address &&
                symbol->section && object_symbol_is_function(symbol))
                found = (Symbol){symbol->name, .address = symbol->address};
    }
    return found;
}

/* ELF's debug information names a clone or a cold part after its function. LLVM uses its symbol. */
static void name_clone(const LlvmOptions *options, const CodeAnswer *answer, ShownFrame *shown,
                       Arena *arena) {
    if (strcmp(object_format_name(module_binary(answer->module)), "ELF") != 0) return;
    Symbol symbol = symbol_at(answer->module, answer->placed);
    if (!symbol.name || !strchr(symbol.name, '.')) return;
    shown->function = str_of(symbol.name);
    if (options->demangle) shown->function = llvm_readable_name(shown->function, arena);
    uint64_t offset = answer->placed - symbol.address;
    shown->start_address = answer->frames->address - offset;
}

/* Gives an instruction that has no line that of the last one before it, in the same function. */
static void skip_line_zero(const CodeAnswer *answer, strata_frame *frame) {
    const Symbol *symbol =
        symbol_map_find(module_symbols(answer->module, SYMBOLS_OF_CODE), answer->placed);
    uint64_t reach = MIN(answer->placed - (symbol ? symbol->address : 0), MAX_SKIPPED_BYTES);
    for (uint64_t back = 1; back <= reach && frame->line == 0; back++) {
        Place place = module_find_place(answer->module, answer->placed - back);
        if (!place.file || (!place.scope && !place.line)) return;
        if (place.line == 0) continue;
        frame->file = place.file;
        frame->line = place.line;
        frame->column = place.column;
        frame->discriminator = place.discriminator;
    }
}

size_t show_frames(const LlvmOptions *options, const CodeAnswer *answer, ShownFrame *shown,
                   Arena *arena) {
    const strata_frame *frames = answer->frames;
    size_t depth = answer->depth, count = options->inlines ? depth : 1;
    FrameDetail details[STRATA_MAX_FRAMES];
    if (!needs_details(options, depth)) memset(details, 0, count * sizeof *details);
    else module_frame_details(answer->module, answer->placed, details, count);

    strata_frame innermost = *frames;
    if (options->skips_line_zero && innermost.line == 0) skip_line_zero(answer, &innermost);
    for (size_t i = 0; i < count; i++)
        shown[i] = show_frame(options, i ? &frames[i] : &innermost, &details[i]);
    shown->is_approximate = innermost.line != frames->line;

    if (options->names != NAMES_LINKAGE) return count;
    /* Without inlined calls, LLVM's own style gives the innermost line under the outermost name. */
    if (count < depth && options->style == STYLE_GNU) return count;
    shown[count - 1].function = known_text(frames[depth - 1].function);
    shown[count - 1].start_address = frames[depth - 1].function_address;
    name_clone(options, answer, &shown[count - 1], arena);
    return count;
}
