#include "pdb/module.h"

#include "pdb/types.h"

#define CV_SIGNATURE_C13 4
#define SIGNATURE_SIZE 4
#define PROCEDURE_NEVER_RETURNS 8
#define NO_OWNER RANGE_NONE

Cursor pdb_module_symbols(const PdbModule *module, Arena *arena) {
    Cursor symbols = msf_read(&module->symbols, 0, module->symbols.size, arena);
    if (cursor_left(&symbols) && cursor_u32(&symbols) != CV_SIGNATURE_C13) cursor_fail(&symbols);
    return symbols;
}

/* opener = parent end ..., where `end` is the offset in the stream of the record that closes it */
Cursor pdb_take_body(Cursor symbols, CvRecord opener, Cursor *records) {
    cursor_skip(&opener.fields, 4);
    uint64_t here = SIGNATURE_SIZE + (uint64_t)(records->at - symbols.at);
    return cursor_take(records, cursor_u32(&opener.fields) - here);
}

/* procedure = parent end next size debug_start debug_end type address flags name */
static PdbCode take_procedure(const Pdb *pdb, uint16_t kind, Cursor *fields) {
    PdbCode code = {.is_local = kind == S_LPROC32 || kind == S_LPROC32_ID};
    cursor_skip(fields, 12);
    code.size = cursor_u32(fields);
    cursor_skip(fields, 12);
    code.address = pdb_take_address(pdb, fields);
    code.never_returns = cursor_u8(fields) & PROCEDURE_NEVER_RETURNS;
    code.name = cursor_text(fields);
    return code;
}

/* thunk = parent end next address size ordinal name */
static PdbCode take_thunk(const Pdb *pdb, Cursor *fields) {
    cursor_skip(fields, 12);
    PdbCode code = {.address = pdb_take_address(pdb, fields)};
    code.size = cursor_u16(fields);
    cursor_skip(fields, 1);
    code.name = cursor_text(fields);
    return code;
}

/* trampoline = kind size offset target_offset section target_section */
static PdbCode take_trampoline(const Pdb *pdb, Cursor *fields) {
    enum { INCREMENTAL }; /* the other kind lengthens the reach of a branch */
    uint16_t kind = cursor_u16(fields), size = cursor_u16(fields);
    uint32_t offset = cursor_u32(fields), target_offset = cursor_u32(fields);
    PdbCode code = {pdb_address(pdb, cursor_u16(fields), offset), size, .name = "@ILT"};
    code.target = pdb_address(pdb, cursor_u16(fields), target_offset);
    return kind == INCREMENTAL ? code : (PdbCode){0};
}

/* separated = parent end size flags offset parent_offset section parent_section */
static PdbCode take_separated(const Pdb *pdb, Cursor *fields, uint64_t *parent) {
    cursor_skip(fields, 8);
    uint32_t size = cursor_u32(fields);
    cursor_skip(fields, 4);
    uint32_t offset = cursor_u32(fields), parent_offset = cursor_u32(fields);
    PdbCode code = {pdb_address(pdb, cursor_u16(fields), offset), .size = size};
    *parent = pdb_address(pdb, cursor_u16(fields), parent_offset);
    return code;
}

/* Gives each separated piece the function that holds its parent, which is a function, a block in
 * one, or an earlier piece. `parents` has a range for each piece: the parent's address, and the
 * piece's index. A piece with no such function stays its own owner. */
static bool find_owners(PdbCodeList *list, const Range *parents, size_t count, Arena *arena) {
    RangeMapBuilder builder = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        const PdbCode *code = &list->items[i];
        range_builder_add(&builder,
                          (Range){code->address, code->address + code->size, i, pdb_rank(i)});
    }
    RangeMap by_address;
    bool built = range_builder_finish(&builder, arena, &by_address);
    range_builder_deinit(&builder);
    for (size_t i = 0; built && i < count; i++) {
        uint32_t parent = range_map_find(&by_address, parents[i].start);
        uint32_t owner = parent == RANGE_NONE ? NO_OWNER : list->items[parent].owner;
        if (owner != NO_OWNER && list->items[owner].name)
            list->items[parents[i].value].owner = owner;
    }
    return built;
}

/* Most records are inside functions, and are passed over unread. */
bool pdb_list_code(const Pdb *pdb, Cursor symbols, PdbCodeList *list, Arena *arena) {
    Cursor records = symbols;
    ARRAY(Range) parents = {0};
    bool has_memory = true;
    for (list->count = 0; has_memory && cursor_left(&records);) {
        CvRecord record = cv_take_record(&records);
        Cursor fields = record.fields;
        uint64_t parent = 0;
        PdbCode code;
        switch (record.kind) {
        case S_LPROC32:
        case S_GPROC32:
        case S_LPROC32_ID:
        case S_GPROC32_ID: code = take_procedure(pdb, record.kind, &fields); break;
        case S_THUNK32: code = take_thunk(pdb, &fields); break;
        case S_TRAMPOLINE: code = take_trampoline(pdb, &fields); break;
        case S_SEPCODE: code = take_separated(pdb, &fields, &parent); break;
        default: continue;
        }
        if (fields.failed) cursor_fail(&records);
        else if (record.kind != S_TRAMPOLINE) code.body = pdb_take_body(symbols, record, &records);
        if (records.failed || code.address == PDB_NO_ADDRESS || code.size == 0) continue;
        code.owner = (uint32_t)list->count;
        has_memory = array_push(list, code) &&
                     (code.name || array_push(&parents, (Range){parent, .value = code.owner}));
    }
    if (!has_memory || (parents.count && !find_owners(list, parents.items, parents.count, arena)))
        arena->failed = true;
    array_deinit(&parents);
    return !records.failed;
}

/* build = count folder tool file ... */
static void read_build(const Pdb *pdb, uint32_t id, PdbOrigin *origin, Arena *arena) {
    CvRecord build = pdb_type_record(&pdb->ids, id, arena);
    if (build.kind != LF_BUILDINFO || cursor_u16(&build.fields) < 3) return;
    origin->folder = pdb_id_text(pdb, cursor_u32(&build.fields), arena);
    cursor_skip(&build.fields, 4);
    origin->file = pdb_id_text(pdb, cursor_u32(&build.fields), arena);
}

PdbOrigin pdb_module_origin(const Pdb *pdb, Cursor symbols, Arena *arena) {
    PdbOrigin origin = {0};
    while (cursor_left(&symbols) && !(origin.file && origin.compiler)) {
        CvRecord record = cv_take_record(&symbols);
        if (record.kind == S_BUILDINFO) read_build(pdb, cursor_u32(&record.fields), &origin, arena);
        if (record.kind != S_COMPILE2 && record.kind != S_COMPILE3) continue;
        /* compile = flags machine front_end_version back_end_version name */
        cursor_skip(&record.fields, record.kind == S_COMPILE3 ? 22 : 18);
        origin.compiler = cursor_text(&record.fields);
    }
    return origin;
}
