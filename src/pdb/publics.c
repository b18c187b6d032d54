#include "pdb/publics.h"

#include <inttypes.h>

/* Folding can leave thousands of trivial functions at one address. */
#define MAX_ALIASES_COMPARED 256
#define MAX_NAME_COMPARED 1024
#define MACHINE_IS_I386 0x14c

/* public = size kind flags offset section name */
static uint64_t address_of(const Pdb *pdb, size_t index) {
    uint64_t at = msf_u32(&pdb->public_map, 4 * (uint64_t)index);
    uint16_t section = msf_u16(&pdb->globals, at + 12);
    return section ? pdb_address(pdb, section, msf_u32(&pdb->globals, at + 8)) : 0;
}

/* On i386, a name from C is _f, _f@8 or @f@8, by its calling convention. Names that the tools make,
 * such as __imp__f and __real@3f800000, are not decorated. */
static const char *undecorated(const char *symbol, Arena *arena) {
    Str name = str_of(symbol);
    if (str_starts_with(name, "__imp_") || str_starts_with(name, "__real@") ||
        str_starts_with(name, "__xmm@") || !(str_consume(&name, "_") || str_consume(&name, "@")))
        return symbol;
    size_t at = str_find_last_char(name, '@');
    if (at == STR_NONE || !str_to_decimal(str_skip(name, at + 1), &(uint64_t){0})) return name.data;
    return arena_text(arena, str_take(name, at));
}

PdbPublic pdb_public(const Pdb *pdb, size_t index, Arena *arena) {
    CvRecord record =
        cv_record_at(&pdb->globals, msf_u32(&pdb->public_map, 4 * (uint64_t)index), arena);
    cursor_skip(&record.fields, 4);
    uint64_t address = pdb_take_address(pdb, &record.fields);
    const char *name = record.kind == S_PUB32 ? cursor_text(&record.fields) : NULL;
    return (PdbPublic){name && pdb->machine == MACHINE_IS_I386 ? undecorated(name, arena) : name,
                       address};
}

static size_t first_public_from(const Pdb *pdb, uint64_t address) {
    size_t low = 0;
    for (size_t high = pdb_public_count(pdb); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (address_of(pdb, middle) < address) low = middle + 1;
        else high = middle;
    }
    return low;
}

uint64_t pdb_last_public_address(const Pdb *pdb, uint64_t address, uint64_t *until) {
    size_t next = first_public_from(pdb, address + 1);
    if (next < pdb_public_count(pdb)) *until = MIN(*until, address_of(pdb, next));
    return next ? address_of(pdb, next - 1) : 0;
}

const char *pdb_thunk_name(const Pdb *pdb, uint64_t address, uint64_t target, Arena *arena) {
    uint64_t table = pdb_address(pdb, pdb->thunk_table.section, pdb->thunk_table.offset);
    if (address < table) return NULL;
    size_t index = first_public_from(pdb, target);
    PdbPublic symbol =
        index < pdb_public_count(pdb) ? pdb_public(pdb, index, arena) : (PdbPublic){0};
    if (!symbol.name || symbol.address != target)
        return arena_printf(arena, "@ILT+%" PRIu64, address - table);
    return arena_printf(arena, "@ILT+%" PRIu64 "(%s)", address - table, symbol.name);
}

static bool is_in_identifier(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

/* Microsoft's scheme ends an identifier with @. Those of Rust and MinGW put its size before it. */
static bool spells(Str mangled, Str identifier) {
    for (size_t at; (at = str_find(mangled, identifier)) != STR_NONE;
         mangled = str_skip(mangled, at + 1))
        if (str_starts_with(str_skip(mangled, at + identifier.size), "@") ||
            (at && is_digit(mangled.data[at - 1])))
            return true;
    return false;
}

/* Microsoft's scheme starts with the function's own name, or a code for it. This is what the
 * unmangled name must then contain; it is empty for a constructor, and where we can't tell. */
static Str telltale_of(Str mangled) {
    static const char *const codes[][2] = {
        {"?0", ""}, {"?1", "~"}, {"?_G", "scalar deleting"}, {"?_E", "vector deleting"},
        {"?_", ""}, {"?@", ""},  {"?", "operator"}};
    if (!str_consume(&mangled, "?")) return (Str){0};
    str_consume(&mangled, "?$");
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (str_starts_with(mangled, codes[i][0])) return str_of(codes[i][1]);
    return str_cut(&mangled, '@');
}

/* How well a mangled name fits a qualified one: 0 if it lacks one of the scopes or the name itself,
 * and more for each template argument that it has too. Operators and what the compiler generates
 * are mangled as codes, and are told apart only by kind. */
static size_t fit_of(Str mangled, Str name) {
    mangled = str_take(mangled, MAX_NAME_COMPARED);
    Str telltale = telltale_of(mangled);
    if (telltale.size && str_find(name, telltale) == STR_NONE) return 0;
    size_t fit = telltale.size ? 2 : 1, depth = 0;
    for (name = str_take(name, MAX_NAME_COMPARED); name.size;) {
        size_t size = 0;
        while (size < name.size && is_in_identifier(name.data[size])) size++;
        Str identifier = str_take(name, size);
        char next = name.data[0];
        if (str_is(identifier, "operator")) break;
        if (size && spells(mangled, identifier)) fit++;
        else if (size && depth == 0 && !str_starts_with(str_skip(name, size), "$")) return 0;
        else if (next == '<' || next == '`' || next == '$') depth++;
        else if ((next == '>' || next == '\'') && depth) depth--;
        name = str_skip(name, MAX(size, 1));
    }
    return fit;
}

static bool is_mangled(Str name) {
    return str_starts_with(name, "?") || str_starts_with(name, "_Z") || str_starts_with(name, "_R");
}

/* Where the linker folded identical functions, an address has the symbols of them all, and the one
 * that a module describes need not be among them. */
const char *pdb_public_name(const Pdb *pdb, uint64_t address, const char *name, Arena *arena) {
    const char *best = NULL;
    size_t best_fit = 0, first = first_public_from(pdb, address);
    for (size_t i = first; i < MIN(first + MAX_ALIASES_COMPARED, pdb_public_count(pdb)); i++) {
        PdbPublic symbol = pdb_public(pdb, i, arena);
        Str candidate = str_of(symbol.name);
        if (symbol.address != address) break;
        if (str_is(candidate, name)) return name;
        size_t fit = is_mangled(candidate) ? fit_of(candidate, str_of(name)) : 0;
        if (fit > best_fit) best = symbol.name, best_fit = fit;
    }
    return best;
}
