/* The numbers of the Mach-O format, under the names that Apple's <mach-o/loader.h>, <mach-o/fat.h>,
 * <mach-o/nlist.h> and <mach/machine.h> give them. */
#pragma once

#define MH_MAGIC 0xfeedface
#define MH_MAGIC_64 0xfeedfacf
#define FAT_MAGIC 0xcafebabe
#define FAT_MAGIC_64 0xcafebabf

enum { MH_OBJECT = 1, MH_EXECUTE = 2, MH_CORE = 4, MH_DSYM = 10, MH_FILESET = 12 };
#define MH_PIE 0x200000

enum {
    CPU_TYPE_X86 = 7,
    CPU_TYPE_ARM = 12,
    CPU_TYPE_POWERPC = 18,
    CPU_TYPE_X86_64 = 0x1000007,
    CPU_TYPE_ARM64 = 0x100000c,
    CPU_TYPE_POWERPC64 = 0x1000012,
    CPU_TYPE_ARM64_32 = 0x200000c,
};
#define CPU_SUBTYPE_MASK 0xff000000

/* Load commands, less the bit that says that dyld must know them. */
#define LC_REQ_DYLD 0x80000000
enum {
    LC_SEGMENT = 0x01,
    LC_SYMTAB = 0x02,
    LC_UNIXTHREAD = 0x05,
    LC_DYSYMTAB = 0x0b,
    LC_SEGMENT_64 = 0x19,
    LC_UUID = 0x1b,
    LC_CODE_SIGNATURE = 0x1d,
    LC_ENCRYPTION_INFO = 0x21,
    LC_DYLD_INFO = 0x22,
    LC_FUNCTION_STARTS = 0x26,
    LC_MAIN = 0x28,
    LC_DATA_IN_CODE = 0x29,
    LC_ENCRYPTION_INFO_64 = 0x2c,
    LC_DYLD_EXPORTS_TRIE = 0x33,
    LC_DYLD_CHAINED_FIXUPS = 0x34,
};
#define UUID_SIZE 16

#define VM_PROT_EXECUTE 4

/* A section's flags are a type and some attributes. */
#define SECTION_TYPE 0xff
enum {
    S_ZEROFILL = 0x01,
    S_NON_LAZY_SYMBOL_POINTERS = 0x06,
    S_LAZY_SYMBOL_POINTERS = 0x07,
    S_SYMBOL_STUBS = 0x08,
    S_GB_ZEROFILL = 0x0c,
    S_LAZY_DYLIB_SYMBOL_POINTERS = 0x10,
    S_THREAD_LOCAL_ZEROFILL = 0x12,
    S_THREAD_LOCAL_VARIABLE_POINTERS = 0x14,
    S_INIT_FUNC_OFFSETS = 0x16,
};
#define S_ATTR_PURE_INSTRUCTIONS 0x80000000
#define S_ATTR_DEBUG 0x02000000
#define S_ATTR_SOME_INSTRUCTIONS 0x00000400

/* The parts of a symbol's n_type. */
enum { N_EXT = 0x01, N_TYPE = 0x0e, N_SECT = 0x0e, N_STAB = 0xe0 };
/* The n_type of an entry that names an object with debug information. */
enum { N_OSO = 0x66 };
