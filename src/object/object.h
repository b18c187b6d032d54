/* An object file, program or shared library of any format: its processor, sections and segments.
 *
 * The headers beside this one give its symbols, relocations, import stubs and debug files. Each
 * format is a folder that implements format.h, and nothing outside that folder knows of it. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/cursor.h"
#include "base/system/file.h"
#include "base/system/once.h"
#include "codec/decoder.h"

typedef ARRAY(uint64_t) Addresses;

typedef enum {
    MACHINE_UNKNOWN,
    MACHINE_X86_64,
    MACHINE_I386,
    MACHINE_AARCH64,
    MACHINE_ARM,
    MACHINE_RISCV,
    MACHINE_PPC,
    MACHINE_PPC64,
    MACHINE_S390,
    MACHINE_MIPS,
    MACHINE_LOONGARCH,
    MACHINE_SPARC,
    MACHINE_BPF,
} ObjectMachine;

/* What a disassembler must know beyond the machine. */
typedef struct {
    /* The calling convention, by the names of src/isa: "sysv", "aapcs-vfp", "lp64d". NULL if the
     * file does not say, or has code of several. */
    const char *abi;
    bool big_endian_code;   /* some big-endian machines have little-endian instructions */
    bool is_arm_m_profile;  /* a microcontroller */
    bool is_mips_release_6; /* or later */
    Str riscv_extensions;   /* such as "rv64i2p1_m2p0_zba1p0"; empty if the file does not say */
} MachineVariant;

typedef enum {
    SECTION_OTHER,
    SECTION_STUBS,   /* jumps to imported functions, as in ELF's PLT */
    SECTION_SLOTS,   /* addresses that the linker or loader fills in, as in ELF's GOT */
    SECTION_SYMBOLS, /* a symbol table, or the names in one */
    SECTION_DEBUG,   /* in any format, DWARF's have the standard's names, such as ".debug_info" */
} SectionRole;

typedef struct {
    const char *name;
    /* A relocatable file leaves every address 0. We place its sections apart, as a linker would, so
     * that an address means one thing: see object_placement_bias. */
    uint64_t address;
    uint64_t size; /* once inflated */
    Str bytes;     /* as stored, after any compression header */
    Compression compression;
    SectionRole role;
    bool is_loaded, is_code, is_writable, is_thread_local;
    bool is_constant; /* its bytes are stored, and don't change once the program is relocated */
    bool is_omitted;  /* its bytes are not stored: zeroes, or the code of a separate debug file */
    const struct RelocationTable *relocations; /* in a relocatable file, or NULL */
} ObjectSection;

/* A part of the file that the loader maps. */
typedef struct {
    uint64_t offset, address, file_size, memory_size;
    bool is_code;
} ObjectSegment;

/* See symbols.h. Only the file's format reads the members after `count`. */
typedef struct {
    const struct ObjectFile *file;
    size_t count;
    Str entries, names, section_indexes;
} ObjectSymbolTable;

typedef struct ObjectFile {
    const struct ObjectFormat *format;
    const char *path;
    Str image;

    ObjectMachine machine;
    uint32_t machine_number; /* the format's own, to name an unknown machine in a message */
    MachineVariant variant;
    bool is_64_bit, big_endian;
    bool is_relocatable;    /* not linked yet */
    bool has_fixed_address; /* so its code and data may hold addresses with no relocation */
    /* Some pointers in writable data hold their address, and are in no relocation table. */
    bool has_packed_relocations;
    bool has_plt; /* assembly marks the calls that go through stubs, as in `puts@PLT` */
    /* Its symbols have no sizes, so each is taken to end where the next thing starts. */
    bool lacks_symbol_sizes;

    uint64_t entry;
    uint64_t image_base;  /* what the relative addresses of a Windows image count from, or 0 */
    uint64_t got_address; /* what position-independent i386 and ARM code counts from, or 0 */
    /* How far the sections were moved, in a relocatable file that gives them addresses; else 0. */
    uint64_t shift;
    Str build_id;

    ObjectSection *sections;
    size_t section_count;
    ObjectSegment *segments;
    size_t segment_count;
    ObjectSymbolTable symbols;                 /* empty if the file is stripped */
    ObjectSymbolTable dynamic_symbols;         /* what it imports and exports */
    struct RelocationTable *relocation_tables; /* those still to be applied */
    size_t relocation_table_count;             /* see object_load_relocations */
    Once relocations_once;
    bool lacks_relocations; /* memory ran out while they were loaded */

    MappedFile mapping; /* empty if the image is in memory */
    Arena arena;
} ObjectFile;

/* Every section is known to lie inside the file once this succeeds. Errors read "PATH: cause".
 * `copy` is mapped_file_init's. slices.h says what else than a file `path` may name. */
ObjectFile *object_file_create(const char *path, bool copy, Error *error);
/* From a copy of `image`. `name` stands for the path. */
ObjectFile *object_file_create_from_memory(const char *name, Str image, Error *error);
void object_file_destroy(ObjectFile *file);

/* Whether `content` starts as a file of a known format does. */
bool object_has_magic(Str content);
/* Such as "ELF". */
const char *object_format_name(const ObjectFile *file);

/* The first section of that name, or NULL. */
const ObjectSection *object_section_named(const ObjectFile *file, const char *name);
/* The loaded section that holds `address`, or NULL. */
const ObjectSection *object_section_at(const ObjectFile *file, uint64_t address);

/* What to subtract from an address in `section` for the one that objdump prints. */
static inline uint64_t object_placement_bias(const ObjectFile *file, const ObjectSection *section) {
    if (!file->is_relocatable) return 0;
    return file->shift ? file->shift : section->address;
}

/* The address of the code that is at `offset` in the file. False if no segment has code there. */
bool object_code_address(const ObjectFile *file, uint64_t offset, uint64_t *address);

static inline Cursor object_cursor(const ObjectFile *file, Str bytes) {
    return cursor_over(bytes.data, bytes.size, file->big_endian);
}

/* A field that is 4 bytes wide in 32-bit files and 8 in 64-bit ones. */
static inline uint64_t object_word(const ObjectFile *file, Cursor *cursor) {
    return file->is_64_bit ? cursor_u64(cursor) : cursor_u32(cursor);
}
