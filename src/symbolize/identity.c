#include "symbolize/identity.h"

#include "base/hash.h"
#include "base/text/path.h"
#include "base/text/word_set.h"
#include "names/address_names.h"
#include "names/identity.h"
#include "names/names.h"
#include "names/parts.h"
#include "symbolize/by_name.h"
#include "symbolize/details.h"
#include "symbolize/internal.h"

#include <inttypes.h>

/* How many times the symbols are scanned for namesakes before they are indexed by name. To show one
 * function, scanning is cheaper. */
#define SCANS_BEFORE_INDEXING 4
/* Each function looks at its namesakes, so this bounds work that would grow with their square. */
#define MAX_NAMESAKES 1024

/* Whether a mangled name has a plain one, such as `~vector` or `sort<int>`, as one of its parts. */
static bool spells_out(Str mangled, Str plain) {
    str_consume(&plain, "~");
    plain = str_cut(&plain, '<');
    Buffer part = {0};
    if (name_is_microsofts(mangled)) {
        name_append_bare(&part, mangled);
        bool is_own =
            str_equal(name_own_identifier(buffer_view(&part)), name_own_identifier(plain));
        is_own |= part.failed;
        buffer_deinit(&part);
        return is_own;
    }
    buffer_decimal(&part, plain.size);
    buffer_str(&part, plain);
    bool found = part.failed || str_find(mangled, buffer_view(&part)) != STR_NONE;
    buffer_deinit(&part);
    return found;
}

/* Whether `longer` is `name` with a reserved prefix, as `__libc_malloc` is for `malloc`. */
static bool adds_reserved_prefix(const char *longer, Str name) {
    Str whole = str_of(longer);
    while (str_consume(&name, "_")) continue;
    return *longer == '_' && whole.size > name.size &&
           whole.data[whole.size - name.size - 1] == '_' &&
           str_equal(str_skip(whole, whole.size - name.size), name);
}

bool symbol_is_described_as(const char *symbol, const char *described) {
    if (strcmp(symbol, described) == 0) return true;
    Str own = name_original(str_of(symbol)), other = name_original(str_of(described));
    if (name_is_mangled(own) && !name_is_mangled(other)) return spells_out(own, other);
    /* No function is declared with a dot in its name: a compiler added what follows. */
    if (!name_is_mangled(own)) own = str_cut(&own, '.'), other = str_cut(&other, '.');
    else if (str_consume(&own, described)) return own.size == 0 || own.data[0] == '.';
    if (str_equal(own, other)) return true;
    if (name_is_mangled(other)) return symbols_are_variants(own, other);
    /* A C library defines a function under a reserved name, and gives it its public ones. */
    return (str_starts_with(other, "__") && !str_starts_with(own, "__")) ||
           adds_reserved_prefix(described, own) || adds_reserved_prefix(symbol, other);
}

const char *frame_described_name(const strata_frame *frame) {
    if (frame->function_address != frame->address) return NULL;
    /* In hand-written assembly, all the labels at an address share its source. */
    bool is_compiled = frame->function_line ||
                       (frame->line && !word_matches(path_extension(str_of(frame->file)), ".s .S"));
    return is_compiled ? frame->linkage_name : NULL;
}

const char *frame_source_of(const strata_frame *frame, const char *symbol, uint32_t *line) {
    const char *described = frame_described_name(frame);
    *line = 0;
    if (described && !symbol_is_described_as(symbol, described)) return NULL;
    *line = frame->function_line ? frame->function_line : frame->line;
    const char *file = frame->function_line ? frame->function_file : frame->file;
    return strcmp(file, STRATA_UNKNOWN) == 0 ? NULL : file;
}

strata_frame module_function_frame(Module *module, uint64_t address) {
    Place place = module_find_place(module, address);
    for (; place.scope && place.scope->caller; place.scope = place.scope->caller) {
        place.file = place.scope->call_file;
        place.line = place.scope->call_line;
    }
    strata_frame frame;
    module_frames(module, &place, address, &frame, 1);
    return frame;
}

const Symbol *module_described_symbol(Module *module, const Symbol *usual,
                                      const strata_frame *frame) {
    const SymbolMap *map = module_symbols(module, SYMBOLS_OF_CODE);

    const char *described = frame_described_name(frame);
    if (!usual->has_aliases || !described || symbol_is_described_as(usual->name, described))
        return usual;
    const Symbol *named = NULL;
    while ((named = module_symbol_named(module, SYMBOLS_OF_CODE, str_of(described), named)))
        if (named->address == usual->address) return named;
    /* A clone's symbol, or a mangled one, may not be the very name that is described. */
    for (const Symbol *alias = map->symbols; alias < map->symbols + map->count; alias++)
        if (alias->address == usual->address && symbol_is_described_as(alias->name, described))
            return alias;
    return usual;
}

static Str normal_path(const char *path, Arena *arena) {
    char *copy = path ? arena_text(arena, str_of(path)) : NULL;
    if (copy) path_normalize(copy);
    return str_of(copy);
}

static const char *defining_file(const Symbol *symbol, const strata_frame *frame) {
    if (!frame->line && !frame->function_line) return NULL;
    return frame_source_of(frame, symbol->name, &(uint32_t){0});
}

/* The main source file of the unit that defines a local symbol. The symbol table has only its base
 * name, so the debug information is asked too. After link-time optimisation the table names a
 * temporary file instead, and gcc's unit is "<artificial>". */
static Str find_unit(Module *module, const Symbol *symbol, Str file, bool has_namesakes,
                     Arena *arena) {
    Str listed = str_of(symbol->file);
    if (str_starts_with(listed, "<")) listed = (Str){0};
    if (!file.size || (!listed.size && !has_namesakes)) return listed;
    if (str_equal(path_name(file), path_name(listed))) return file;
    Str unit = str_of(module_unit_path(module, symbol->address, arena));
    if (!unit.size || str_starts_with(path_name(unit), "<"))
        return has_namesakes ? listed : (Str){0};
    if (has_namesakes && listed.size && !str_equal(path_name(unit), path_name(listed)))
        return listed;
    bool is_own_file = str_equal(path_name(unit), path_name(file)) &&
                       str_equal(normal_path(unit.data, arena), normal_path(file.data, arena));
    return is_own_file ? file : unit;
}

static Identity gather_facts(Module *module, const Symbol *symbol, const strata_frame *frame,
                             bool has_namesakes, Arena *arena) {
    strata_frame found;
    if (!frame) found = module_function_frame(module, symbol->address), frame = &found;
    Identity identity = {.symbol = str_of(symbol->name),
                         .file = {str_of(defining_file(symbol, frame)), has_namesakes},
                         .is_local = symbol->is_local,
                         .unit.significant = has_namesakes};
    if (symbol->is_local)
        identity.unit.path = find_unit(module, symbol, identity.file.path, has_namesakes, arena);
    return identity;
}

/* Raises `significant` so that it tells the two paths apart. False if they are the same. */
static bool tell_apart(IdentityPath *own, Str other, Arena *arena) {
    Str a = normal_path(own->path.data, arena), b = normal_path(other.data, arena);
    if (str_equal(a, b)) return false;
    own->significant = MAX(own->significant, path_group_significant(&(PathGroup){a, b}, a));
    return true;
}

/* Steps through the other functions that have a symbol's name, in the order of the table. */
typedef struct {
    Module *module;
    const Symbol *symbol;
    bool is_indexed;       /* so the module's index by name is used, and not a scan */
    const Symbol *current; /* NULL before the first, and after the last */
} NamesakeIterator;

static NamesakeIterator namesakes_of(Module *module, const Symbol *symbol) {
    bool is_indexed = module->namesake_scans >= SCANS_BEFORE_INDEXING;
    if (!is_indexed) module->namesake_scans++;
    return (NamesakeIterator){module, symbol, is_indexed, NULL};
}

/* The next symbol that may have the name. */
static const Symbol *next_candidate(const NamesakeIterator *namesakes) {
    const char *name = namesakes->symbol->name;
    if (namesakes->is_indexed)
        return module_symbol_named(namesakes->module, SYMBOLS_OF_CODE,
                                   name_without_version(str_of(name)), namesakes->current);
    const SymbolMap *map = module_symbols(namesakes->module, SYMBOLS_OF_CODE);
    const Symbol *other = namesakes->current ? namesakes->current + 1 : map->symbols;
    for (; other < map->symbols + map->count; other++)
        if (*other->name == *name && strcmp(other->name, name) == 0) return other;
    return NULL;
}

static bool next_namesake(NamesakeIterator *namesakes) {
    const Symbol *symbol = namesakes->symbol, *other;
    while ((other = namesakes->current = next_candidate(namesakes)))
        if (other->address != symbol->address && strcmp(other->name, symbol->name) == 0) break;
    return other != NULL;
}

/* Makes enough of the identity's paths significant to tell the function from its namesakes, from
 * the current one on. Only those listed under the same source file need to be looked up. False if
 * one can't be told from it. */
static bool tell_from_namesakes(NamesakeIterator *namesakes, Identity *identity, Arena *arena) {
    const Symbol *symbol = namesakes->symbol;
    Str listed = path_name(str_of(symbol->file));
    for (size_t count = 0; namesakes->current; next_namesake(namesakes)) {
        const Symbol *other = namesakes->current;
        if (++count > MAX_NAMESAKES) return false;
        bool is_listed_alike =
            listed.size ? str_ends_with(str_of(other->file), listed.data) : !other->file;
        if (other->is_local != symbol->is_local || !is_listed_alike) continue;
        Identity theirs = gather_facts(namesakes->module, other, NULL, true, arena);
        bool files_differ = tell_apart(&identity->file, theirs.file.path, arena);
        if (!tell_apart(&identity->unit, theirs.unit.path, arena) && !files_differ) return false;
    }
    return true;
}

/* Makes a serial from a function's address and a hash of the build, since an address means one
 * function only in one build. The address is left out if the name has it already, as sub_1040
 * does. */
static Str make_serial(const Module *module, const char *name, uint64_t address, Buffer *text) {
    const ObjectFile *file = module_binary(module);
    FileIdentity version = file->mapping.identity;
    uint64_t build = file->build_id.size ? hash_str(file->build_id)
                                         : hash_combine(version.size, version.modified_ns);
    if (!address_name_parse(str_of(name), &(uint64_t){0}))
        buffer_printf(text, "%" PRIx64 "-", address);
    buffer_hex(text, build >> 32, 8);
    return buffer_view(text);
}

void module_append_identity(Module *module, const Symbol *symbol, const strata_frame *frame,
                            Buffer *out) {
    NamesakeIterator namesakes = namesakes_of(module, symbol);
    bool has_namesakes = next_namesake(&namesakes);
    Arena arena = {0};
    Buffer serial = {0};
    Identity identity = gather_facts(module, symbol, frame, has_namesakes, &arena);
    if (!tell_from_namesakes(&namesakes, &identity, &arena))
        identity.serial = make_serial(module, symbol->name, symbol->address, &serial);
    identity_append(out, &identity);
    out->failed |= arena.failed || serial.failed;
    buffer_deinit(&serial);
    arena_deinit(&arena);
}

void module_append_nameless_identity(const Module *module, const char *name, uint64_t address,
                                     Buffer *out) {
    Buffer serial = {0};
    identity_append(
        out, &(Identity){str_of(name), .serial = make_serial(module, name, address, &serial)});
    out->failed |= serial.failed;
    buffer_deinit(&serial);
}

void module_append_identity_at(Module *module, uint64_t address, Buffer *out) {
    uint64_t bias;
    if (!module_place_request(module, &(strata_request){.address = address}, &bias, NULL)) return;
    const Symbol *usual = symbol_map_find(module_symbols(module, SYMBOLS_OF_CODE), address + bias);
    if (!usual || !*usual->name) return;
    strata_frame frame = module_function_frame(module, usual->address);
    module_append_identity(module, module_described_symbol(module, usual, &frame), &frame, out);
}

size_t strata_symbolize_identity(strata_symbolizer *symbolizer, const char *library,
                                 uint64_t address, char *text, size_t capacity) {
    Module *module = library ? symbolizer_module(symbolizer, library, NULL) : NULL;
    Buffer identity = {0};
    if (module) module_append_identity_at(module, address, &identity);
    if (identity.failed) warnings_add(&symbolizer->warnings, "out of memory");
    size_t size = identity.failed ? 0 : identity.size;
    if (capacity) *text = '\0';
    if (size && size < capacity) memcpy(text, buffer_text(&identity), size + 1);
    buffer_deinit(&identity);
    return size;
}
