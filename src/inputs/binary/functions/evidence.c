#include "inputs/binary/functions/evidence.h"

#include "inputs/binary/functions/sweep.h"
#include "object/functions.h"
#include "object/relocations.h"

/* Known code and data are searched for references into the gaps, unless the code is over both of
 * these limits. A program with unwind tables has gaps of only a few hundred bytes, from the C
 * runtime, which are not worth a long search. */
#define MAX_SEARCHED_FREELY (256 * KIB)
#define MAX_SEARCHED_PER_GAP_BYTE 256

static void add_gap(StartEvidence *evidence, uint64_t address, Str code) {
    CodeSweep sweep = sweep_over(evidence->image, address, code, &evidence->literals);
    sweep_skip_to_code(&sweep);
    if (sweep.code.size)
        evidence->failed |= !array_push(&evidence->gaps, (CodeGap){sweep.address, sweep.code});
}

/* Like function_walk_next, for the stubs that lie among the code. `next` starts at 0. */
static bool walk_stubs(const ImportStubs *stubs, size_t *next, uint64_t address, uint64_t *until) {
    for (; *next < stubs->count; ++*next) {
        const ImportStub *stub = &stubs->items[*next];
        if (stub->address + stub->size <= address) continue;
        bool is_inside = stub->address <= address;
        *until = MIN(*until, is_inside ? stub->address + stub->size : stub->address);
        return is_inside;
    }
    return false;
}

static void find_gaps_in(StartEvidence *evidence, const FunctionTable *known,
                         const ObjectSection *section) {
    uint64_t end = section->address + section->bytes.size;
    FunctionWalk walk = function_walk_from(known, section->address);
    size_t next_stub = 0;
    for (uint64_t address = section->address, until; address < end; address = until) {
        bool is_known = function_walk_next(&walk, address, &until) ||
                        walk_stubs(&evidence->image->stubs, &next_stub, address, &until);
        until = MIN(until, end);
        if (!is_known)
            add_gap(
                evidence, address,
                str_take(str_skip(section->bytes, address - section->address), until - address));
    }
}

static int compare_gaps(const void *left, const void *right) {
    return COMPARE(((const CodeGap *)left)->address, ((const CodeGap *)right)->address);
}

void start_evidence_add(StartEvidence *evidence, uint64_t address, unsigned bits) {
    if (!evidence->filter) return;
    const CodeGap *last = array_last(&evidence->gaps);
    if (address < evidence->gaps.items[0].address || address >= last->address + last->code.size)
        return;
    evidence->filter[address / 8 & (evidence->filter_size - 1)] |= (uint8_t)(1 << address % 8);
    MapValue *known = map_insert(&evidence->by_address, address, NULL);
    if (known) known->number |= bits;
    else evidence->failed = true;
}

static void add_pointer(StartEvidence *evidence, uint64_t pointer, unsigned bits) {
    uint64_t address = image_code_address(evidence->image, pointer);
    start_evidence_add(evidence, address, address == pointer ? bits : bits | EVIDENCE_THUMB);
}

/* Records the calls and addresses in some code as evidence. For a known function it also records
 * the jumps that leave it; a gap's are added later, once its functions are known. */
static void search_code(StartEvidence *evidence, uint64_t address, Str code, bool is_function) {
    CodeSweep sweep = sweep_over(evidence->image, address, code, &evidence->literals);
    if (!is_function) sweep_guess_mode(&sweep);
    while (sweep_skip_data(&sweep), sweep.code.size) {
        Skimmed found = sweep_next(&sweep);
        bool is_thumb = (sweep.mode == MODE_THUMB) != found.changes_mode;
        /* A call to the next instruction is how i386 learns its own address. */
        if (found.kind == SKIM_CALL && found.has_target && found.target != sweep.address)
            start_evidence_add(evidence, found.target,
                               EVIDENCE_CALLED | (is_thumb ? EVIDENCE_THUMB : EVIDENCE_ARM));
        else if (found.kind == SKIM_ADDRESS) add_pointer(evidence, found.target, EVIDENCE_POINTED);
        else if (found.kind == SKIM_JUMP && found.has_target && is_function &&
                 found.target - address >= code.size)
            start_evidence_add(evidence, found.target, EVIDENCE_JUMPED);
        if (is_function || skimmed_falls_through(found)) continue;
        sweep_skip_to_code(&sweep);
        sweep_guess_mode(&sweep);
    }
    evidence->failed |= sweep.failed;
}

static void search_relocations(StartEvidence *evidence, const RelocationTable *table) {
    const Image *image = evidence->image;
    RelocationIterator entries = {.table = table};
    for (const ObjectRelocation *entry; (entry = relocation_next(&entries));) {
        const RelocationType *type = object_relocation_type(image->file, entry->type);
        if (!type || (type->kind != RELOCATION_REBASE && type->kind != RELOCATION_RESOLVER))
            continue;
        /* The entries of a jump table among the code point to no function. */
        if (image->file->image_base &&
            image_mode(image, entry->address, &(uint64_t){UINT64_MAX}) == MODE_DATA)
            continue;
        uint64_t pointer = (uint64_t)entry->addend;
        if (table->has_addends ||
            image_read_raw(image, entry->address, image_pointer_size(image), &pointer))
            add_pointer(evidence, pointer,
                        type->kind == RELOCATION_RESOLVER ? EVIDENCE_ENTRY : EVIDENCE_RELOCATED);
    }
}

static void search_data(StartEvidence *evidence) {
    const ObjectFile *file = evidence->image->file;
    for (size_t i = 0; i < file->relocation_table_count; i++)
        search_relocations(evidence, &file->relocation_tables[i]);
    for (size_t i = 0; i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        if (!section->is_loaded || section->is_code || !image_may_hold_addresses(file, section))
            continue;
        for (Cursor words = object_cursor(file, section->bytes); cursor_left(&words);)
            add_pointer(evidence, object_word(file, &words), EVIDENCE_POINTED);
    }
}

static void search_known_code(StartEvidence *evidence, const FunctionTable *known) {
    for (size_t i = 0; i < known->all.count; i++) {
        const BinaryFunction *function = &known->all.items[i];
        if (function->first_alias == function && !function->is_hidden)
            search_code(evidence, function->address,
                        binary_function_code(evidence->image, function), true);
    }
}

static void add_declared(StartEvidence *evidence, const DeclaredFunction *function) {
    start_evidence_add(evidence, function->address, EVIDENCE_ENTRY);
    if (!function->exception_table || function->size) return;
    ExceptionTable table = {0};
    MapValue *last = map_insert(&evidence->last_landing_pads, function->address, NULL);
    evidence->failed |=
        !last || !object_read_exception_table(evidence->image->file, function, &table);
    for (size_t i = 0; last && i < table.sites.count; i++)
        last->number = MAX(last->number, table.sites.items[i].landing_pad);
    array_deinit(&table.sites);
}

/* The unwind tables are read again here if they give no sizes, or if the file has only some of its
 * symbols: they may then show functions that are not known yet. */
static void add_entry_points(StartEvidence *evidence, bool with_unwind_tables) {
    const ObjectFile *file = evidence->image->file;
    Addresses entries = {0};
    DeclaredFunctions declared = {0};
    evidence->failed |= !object_find_entry_points(file, &entries) ||
                        (with_unwind_tables && !object_find_functions(file, &declared));
    for (size_t i = 0; i < entries.count; i++)
        add_pointer(evidence, entries.items[i], EVIDENCE_ENTRY);
    for (size_t i = 0; i < declared.count; i++) add_declared(evidence, &declared.items[i]);
    array_deinit(&entries);
    array_deinit(&declared);
}

/* Has sweeps step over the data in Windows code, as they do over ARM's literals. */
static void note_tables(StartEvidence *evidence) {
    const RangeMap *modes = &evidence->image->modes;
    if (!evidence->image->file->image_base) return;
    for (size_t i = 0; i + 1 < modes->count; i++) {
        if (modes->values[i] != MODE_DATA) continue;
        MapValue *end = map_insert(&evidence->literals, modes->starts[i], NULL);
        if (end) end->number = modes->starts[i + 1];
        else evidence->failed = true;
    }
}

void start_evidence_init(StartEvidence *evidence, const Image *image, const FunctionTable *known) {
    *evidence = (StartEvidence){.image = image};
    const ObjectFile *file = image->file;
    note_tables(evidence);
    for (size_t i = 0; i < file->section_count; i++)
        if (section_has_functions(&file->sections[i]))
            find_gaps_in(evidence, known, &file->sections[i]);
    array_sort(&evidence->gaps, compare_gaps);
    if (evidence->gaps.count == 0 || file->is_relocatable || !skim_knows(image)) return;

    uint64_t gap_size = 0;
    for (size_t i = 0; i < evidence->gaps.count; i++) gap_size += evidence->gaps.items[i].code.size;
    for (evidence->filter_size = KIB; evidence->filter_size < gap_size / 8;)
        evidence->filter_size *= 2;
    evidence->filter = calloc(evidence->filter_size, 1);
    evidence->failed |= !evidence->filter;
    for (size_t i = 0; i < evidence->gaps.count; i++)
        search_code(evidence, evidence->gaps.items[i].address, evidence->gaps.items[i].code, false);
    bool is_worth_search =
        image_code_size(image) <= MAX(MAX_SEARCHED_FREELY, gap_size * MAX_SEARCHED_PER_GAP_BYTE);
    add_entry_points(evidence, is_worth_search);
    if (!is_worth_search) return;
    search_known_code(evidence, known);
    search_data(evidence);
}

void start_evidence_deinit(StartEvidence *evidence) {
    array_deinit(&evidence->gaps);
    map_deinit(&evidence->by_address);
    map_deinit(&evidence->last_landing_pads);
    free(evidence->filter);
    map_deinit(&evidence->literals);
}
