/* Reads a Mach-O file's load commands. Tables are only located here, and read when needed. */
#include "object/macho/file.h"

/* How far a relocatable file's sections are moved: clear of the small addresses that mark discarded
 * code. They move together, since the assembler has already fixed some distances between them. */
#define OBJECT_SHIFT 0x10000

static const char *const linkedit_names[LINKEDIT_COUNT] = {
    [LINKEDIT_SYMBOLS] = "__LINKEDIT,symbols",
    [LINKEDIT_STRINGS] = "__LINKEDIT,strings",
    [LINKEDIT_INDIRECT_SYMBOLS] = "__LINKEDIT,indirect_symbols",
    [LINKEDIT_REBASES] = "__LINKEDIT,rebases",
    [LINKEDIT_BINDS] = "__LINKEDIT,binds",
    [LINKEDIT_WEAK_BINDS] = "__LINKEDIT,weak_binds",
    [LINKEDIT_LAZY_BINDS] = "__LINKEDIT,lazy_binds",
    [LINKEDIT_EXPORTS] = "__LINKEDIT,exports",
    [LINKEDIT_CHAINED_FIXUPS] = "__LINKEDIT,chained_fixups",
    [LINKEDIT_FUNCTION_STARTS] = "__LINKEDIT,function_starts",
    [LINKEDIT_DATA_IN_CODE] = "__LINKEDIT,data_in_code",
    [LINKEDIT_SIGNATURE] = "__LINKEDIT,signature",
};

/* What the commands say that can be used only once all have been read. */
typedef struct {
    MachoFile *macho;
    size_t defined_symbols, local_symbols;
    uint64_t main_offset;
    Str encrypted;
} LoadCommands;

/* Reads a table's offset, and how many entries it has. */
static bool locate(MachoFile *macho, LinkeditTable table, Cursor *command, uint64_t entry_size,
                   Error *error) {
    Str image = macho->object.image;
    uint32_t offset = cursor_u32(command);
    uint64_t size = cursor_u32(command) * entry_size;
    if (size == 0) return true;
    macho->linkedit[table] = str_take(str_skip(image, offset), size);
    return object_check_extent(&macho->object, offset, size, linkedit_names[table], error);
}

/* The symbols are sorted: local ones, exported ones, imported ones. */
static bool read_dysymtab(LoadCommands *all, Cursor *command, Error *error) {
    size_t ends[2];
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        ends[i] = cursor_u32(command);
        ends[i] += cursor_u32(command);
    }
    all->local_symbols = ends[0];
    all->defined_symbols = MAX(ends[0], ends[1]);
    cursor_skip(command, 8 * sizeof(uint32_t)); /* the imports, and three obsolete tables */
    return locate(all->macho, LINKEDIT_INDIRECT_SYMBOLS, command, 4, error);
}

/* Older programs, and Go's, give all the registers that they start with. */
static uint64_t read_first_pc(const ObjectFile *file, Cursor *command) {
    enum { X86_64_RIP = 16, ARM64_PC = 32 };
    if (!file->is_64_bit) return 0;
    cursor_skip(command, 8); /* the kind of state, and its size */
    cursor_skip(command,
                sizeof(uint64_t) * (file->machine == MACHINE_X86_64 ? X86_64_RIP : ARM64_PC));
    return cursor_u64(command);
}

static Str read_encrypted(const ObjectFile *file, Cursor *command) {
    uint32_t offset = cursor_u32(command), size = cursor_u32(command);
    return cursor_u32(command) ? str_take(str_skip(file->image, offset), size) : (Str){0};
}

static bool read_command(LoadCommands *all, uint32_t number, Cursor *command, Error *error) {
    MachoFile *macho = all->macho;
    ObjectFile *file = &macho->object;
    switch (number) {
    case LC_SEGMENT:
    case LC_SEGMENT_64: return macho_add_segment(macho, *command, error);
    case LC_SYMTAB:
        return locate(macho, LINKEDIT_SYMBOLS, command, file->is_64_bit ? 16 : 12, error) &&
               locate(macho, LINKEDIT_STRINGS, command, 1, error);
    case LC_DYSYMTAB: return read_dysymtab(all, command, error);
    case LC_DYLD_INFO:
        for (LinkeditTable table = LINKEDIT_REBASES; table <= LINKEDIT_EXPORTS; table++)
            if (!locate(macho, table, command, 1, error)) return false;
        return true;
    case LC_DYLD_EXPORTS_TRIE: return locate(macho, LINKEDIT_EXPORTS, command, 1, error);
    case LC_DYLD_CHAINED_FIXUPS: return locate(macho, LINKEDIT_CHAINED_FIXUPS, command, 1, error);
    case LC_FUNCTION_STARTS: return locate(macho, LINKEDIT_FUNCTION_STARTS, command, 1, error);
    case LC_DATA_IN_CODE: return locate(macho, LINKEDIT_DATA_IN_CODE, command, 1, error);
    case LC_CODE_SIGNATURE: return locate(macho, LINKEDIT_SIGNATURE, command, 1, error);
    case LC_UUID:
        if (cursor_left(command) >= UUID_SIZE)
            file->build_id = (Str){(const char *)command->at, UUID_SIZE};
        return true;
    case LC_MAIN: all->main_offset = cursor_u64(command); return true;
    case LC_UNIXTHREAD: file->entry = read_first_pc(file, command); return true;
    case LC_ENCRYPTION_INFO:
    case LC_ENCRYPTION_INFO_64: all->encrypted = read_encrypted(file, command); return true;
    default: return true;
    }
}

static bool make_room(MachoFile *macho, MachoHeader header, Error *error) {
    ObjectFile *file = &macho->object;
    if (header.commands.failed) return fail_cut_short(file->image, "its load commands", error);
    size_t segments = 0, sections = 0;
    Cursor command;
    for (uint32_t number; macho_next_command(&header, &number, &command);) {
        if (number != LC_SEGMENT && number != LC_SEGMENT_64) continue;
        segments++;
        sections += macho_count_sections(file, command);
    }
    if (header.commands.failed)
        return FAIL(error, STRATA_BAD_INPUT, "is damaged: a load command has an impossible size");
    file->segments = arena_new(&file->arena, ObjectSegment, segments);
    macho->numbered_segments = arena_new(&file->arena, ObjectSegment, segments);
    file->sections = arena_new(&file->arena, ObjectSection, sections + LINKEDIT_COUNT);
    macho->sections = arena_new(&file->arena, MachoSection, sections);
    return !file->arena.failed || FAIL_NO_MEMORY(error);
}

/* The App Store encrypts code, which must not be shown as if it were instructions. */
static void omit_encrypted(ObjectFile *file, Str encrypted) {
    for (size_t i = 0; encrypted.size && i < file->section_count; i++) {
        ObjectSection *section = &file->sections[i];
        if (!section->bytes.size || section->bytes.data >= encrypted.data + encrypted.size ||
            section->bytes.data + section->bytes.size <= encrypted.data)
            continue;
        section->bytes = (Str){0};
        section->is_omitted = true;
        section->is_constant = false;
    }
}

/* These tables have no section headers, but are much of a file's size. */
static void add_linkedit_sections(MachoFile *macho) {
    ObjectFile *file = &macho->object;
    for (LinkeditTable table = 0; table < LINKEDIT_COUNT; table++) {
        Str bytes = macho->linkedit[table];
        if (!bytes.size) continue;
        file->sections[file->section_count++] =
            (ObjectSection){linkedit_names[table], .size = bytes.size, bytes,
                            .role = table <= LINKEDIT_STRINGS ? SECTION_SYMBOLS : SECTION_OTHER};
    }
}

static ObjectMachine machine_of(uint32_t cpu) {
    switch (cpu) {
    case CPU_TYPE_X86_64: return MACHINE_X86_64;
    case CPU_TYPE_ARM64: return MACHINE_AARCH64;
    default: return MACHINE_UNKNOWN;
    }
}

static const char *find_abi(const ObjectFile *file) {
    /* Go's own linker writes no unwind table, so a program with one also has C code. */
    if (object_section_named(file, ".go.buildinfo"))
        return object_section_named(file, "__TEXT,__unwind_info") ? NULL : "go";
    return file->machine == MACHINE_AARCH64 ? "darwin" : "sysv";
}

static bool accept_header(MachoFile *macho, const MachoHeader *header, Error *error) {
    if (header->big_endian)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "is a big-endian Mach-O file, which is not supported");
    if (header->type == MH_CORE || header->type == MH_FILESET)
        return FAIL(error, STRATA_UNSUPPORTED, "is a Mach-O %s, which is not supported",
                    header->type == MH_CORE ? "core file" : "collection of files");
    ObjectFile *file = &macho->object;
    macho->type = header->type;
    file->is_64_bit = header->is_64_bit;
    file->machine_number = header->cpu;
    file->machine = header->is_64_bit ? machine_of(header->cpu) : MACHINE_UNKNOWN;
    file->is_relocatable = header->type == MH_OBJECT;
    file->has_fixed_address = header->type == MH_EXECUTE && !(header->flags & MH_PIE);
    file->lacks_symbol_sizes = true;
    file->shift = file->is_relocatable ? OBJECT_SHIFT : 0;
    return true;
}

bool macho_parse(ObjectFile *file, Error *error) {
    MachoFile *macho = (MachoFile *)file;
    MachoHeader header;
    if (!macho_read_header(file->image, &header))
        return FAIL(error, STRATA_BAD_INPUT, "is a universal file, where one slice was expected");
    if (!accept_header(macho, &header, error) || !make_room(macho, header, error)) return false;
    LoadCommands all = {macho, .defined_symbols = SIZE_MAX, SIZE_MAX};
    Cursor command;
    for (uint32_t number; macho_next_command(&header, &number, &command);)
        if (!read_command(&all, number, &command, error)) return false;

    if (all.main_offset) file->entry = macho->base + all.main_offset;
    file->variant.abi = find_abi(file);
    omit_encrypted(file, all.encrypted);
    add_linkedit_sections(macho);
    macho_find_symbol_tables(macho, all.defined_symbols, all.local_symbols);
    return !file->is_relocatable || macho_read_object_relocations(macho, error);
}
