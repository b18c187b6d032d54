#include "object/pdb/file.h"

#include "object/pdb.h"

/* The numbers are PE's. */
static ObjectMachine machine_of(uint16_t number) {
    switch (number) {
    case 0x014c: return MACHINE_I386;
    case 0x01c4: return MACHINE_ARM;
    case 0x8664: return MACHINE_X86_64;
    case 0xaa64: return MACHINE_AARCH64;
    default: return MACHINE_UNKNOWN;
    }
}

static bool parse(ObjectFile *file, Error *error) {
    Pdb *pdb = &((PdbFile *)file)->pdb;
    if (!pdb_init(pdb, file->image, &file->arena, error)) return false;
    file->machine = machine_of(pdb->machine);
    file->machine_number = pdb->machine;
    file->is_64_bit = file->machine != MACHINE_I386 && file->machine != MACHINE_ARM;
    file->build_id = (Str){pdb->build_id, sizeof pdb->build_id};
    file->segments = &((PdbFile *)file)->headers;
    file->segment_count = 1;

    file->sections = arena_new(&file->arena, ObjectSection, pdb->image_section_count + 1);
    if (!file->sections) return FAIL_NO_MEMORY(error);
    const PdbSection *end = pdb->image_sections + pdb->image_section_count;
    for (const PdbSection *each = pdb->image_sections; each < end; each++)
        file->sections[file->section_count++] = (ObjectSection){each->name,
                                                                each->rva,
                                                                each->size,
                                                                .is_loaded = true,
                                                                .is_code = each->is_code,
                                                                .is_writable = each->is_writable,
                                                                .is_omitted = true};
    file->sections[file->section_count++] = (ObjectSection){
        PDB_SECTION, .size = file->image.size, .bytes = file->image, .role = SECTION_DEBUG};
    return true;
}

const Pdb *object_pdb(const ObjectFile *file) {
    return file->format == &pdb_format ? &((const PdbFile *)file)->pdb : NULL;
}

void pdb_adopt(ObjectFile *file, const ObjectFile *binary) {
    PdbFile *own = (PdbFile *)file;
    own->binary = binary;
    own->headers.address = own->pdb.image_base = binary->image_base;
    for (size_t i = 0; i < own->pdb.image_section_count; i++)
        file->sections[i].address += binary->image_base;
}

static void read_symbols(const ObjectSymbolTable *table, size_t first, size_t count,
                         ObjectSymbol *symbols) {
    memcpy(symbols, ((const PdbFile *)table->file)->symbols + first, count * sizeof *symbols);
}

/* What follows is in the program, and not in its PDB. */

static bool find_stubs(const ObjectFile *file, ImportStubs *stubs) {
    (void)file, (void)stubs;
    return true;
}

static bool find_functions(const ObjectFile *file, DeclaredFunctions *functions) {
    (void)file, (void)functions;
    return true;
}

static bool find_entry_points(const ObjectFile *file, Addresses *addresses) {
    (void)file, (void)addresses;
    return true;
}

const ObjectFormat pdb_format = {
    .name = "PDB",
    .file_size = sizeof(PdbFile),
    .claims = pdb_has_magic,
    .parse = parse,
    .load_symbols = pdb_load_symbols,
    .read_symbols = read_symbols,
    .find_stubs = find_stubs,
    .find_functions = find_functions,
    .find_entry_points = find_entry_points,
};
