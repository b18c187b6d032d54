/* Applies the relocations of a debug section or of .eh_frame in a relocatable file, as a linker
 * would. */
#include "object/elf/file.h"

#include <inttypes.h>

typedef enum { SET, SET_RELATIVE, ADD, SUBTRACT, IGNORE } PatchOperation;

/* A width in bits that stands for a ULEB128 field, which keeps the size that it has. */
#define ULEB 0

typedef struct {
    ObjectMachine machine;
    uint16_t type;
    uint8_t bits;
    PatchOperation operation;
} DebugRelocationRule;

/* From each processor's ELF supplement. Linkers for RISC-V and LoongArch shrink code, so lengths
 * are left to them, as one relocation that sets or adds and one that subtracts. Those that are
 * ignored allow relaxation, or place a variable by a thread's or a static base, and no answer
 * depends on them. */
static const DebugRelocationRule rules[] = {
    {MACHINE_X86_64, R_X86_64_32, 32, SET},
    {MACHINE_X86_64, R_X86_64_PC32, 32, SET_RELATIVE},
    {MACHINE_X86_64, R_X86_64_PC64, 64, SET_RELATIVE},
    {MACHINE_X86_64, R_X86_64_64, 64, SET},
    {MACHINE_X86_64, R_X86_64_32S, 32, SET},
    {MACHINE_X86_64, R_X86_64_DTPOFF32, 0, IGNORE},
    {MACHINE_X86_64, R_X86_64_DTPOFF64, 0, IGNORE},
    {MACHINE_I386, R_386_32, 32, SET},
    {MACHINE_I386, R_386_PC32, 32, SET_RELATIVE},
    {MACHINE_I386, R_386_TLS_LDO_32, 0, IGNORE},
    {MACHINE_I386, R_386_TLS_DTPOFF32, 0, IGNORE},
    {MACHINE_ARM, R_ARM_ABS32, 32, SET},
    {MACHINE_ARM, R_ARM_REL32, 32, SET_RELATIVE},
    {MACHINE_ARM, R_ARM_TARGET1, 32, SET},
    {MACHINE_ARM, R_ARM_TLS_LDO32, 0, IGNORE},
    {MACHINE_ARM, R_ARM_TLS_DTPOFF32, 0, IGNORE},
    {MACHINE_ARM, R_ARM_SBREL32, 0, IGNORE},
    {MACHINE_AARCH64, R_AARCH64_ABS32, 32, SET},
    {MACHINE_AARCH64, R_AARCH64_PREL32, 32, SET_RELATIVE},
    {MACHINE_AARCH64, R_AARCH64_PREL64, 64, SET_RELATIVE},
    {MACHINE_AARCH64, R_AARCH64_ABS64, 64, SET},
    {MACHINE_AARCH64, R_AARCH64_TLS_DTPREL, 0, IGNORE},
    {MACHINE_RISCV, R_RISCV_32, 32, SET},
    {MACHINE_RISCV, R_RISCV_32_PCREL, 32, SET_RELATIVE},
    {MACHINE_RISCV, R_RISCV_64, 64, SET},
    {MACHINE_RISCV, R_RISCV_ADD8, 8, ADD},
    {MACHINE_RISCV, R_RISCV_ADD16, 16, ADD},
    {MACHINE_RISCV, R_RISCV_ADD32, 32, ADD},
    {MACHINE_RISCV, R_RISCV_ADD64, 64, ADD},
    {MACHINE_RISCV, R_RISCV_SUB6, 6, SUBTRACT},
    {MACHINE_RISCV, R_RISCV_SUB8, 8, SUBTRACT},
    {MACHINE_RISCV, R_RISCV_SUB16, 16, SUBTRACT},
    {MACHINE_RISCV, R_RISCV_SUB32, 32, SUBTRACT},
    {MACHINE_RISCV, R_RISCV_SUB64, 64, SUBTRACT},
    {MACHINE_RISCV, R_RISCV_SET6, 6, SET},
    {MACHINE_RISCV, R_RISCV_SET8, 8, SET},
    {MACHINE_RISCV, R_RISCV_SET16, 16, SET},
    {MACHINE_RISCV, R_RISCV_SET32, 32, SET},
    {MACHINE_RISCV, 60 /* SET_ULEB128 */, ULEB, SET},
    {MACHINE_RISCV, 61 /* SUB_ULEB128 */, ULEB, SUBTRACT},
    {MACHINE_RISCV, R_RISCV_TLS_DTPREL32, 0, IGNORE},
    {MACHINE_RISCV, R_RISCV_TLS_DTPREL64, 0, IGNORE},
    {MACHINE_RISCV, R_RISCV_RELAX, 0, IGNORE},
    {MACHINE_LOONGARCH, R_LARCH_32, 32, SET},
    {MACHINE_LOONGARCH, R_LARCH_64, 64, SET},
    {MACHINE_LOONGARCH, R_LARCH_ADD8, 8, ADD},
    {MACHINE_LOONGARCH, R_LARCH_ADD16, 16, ADD},
    {MACHINE_LOONGARCH, R_LARCH_ADD32, 32, ADD},
    {MACHINE_LOONGARCH, R_LARCH_ADD64, 64, ADD},
    {MACHINE_LOONGARCH, R_LARCH_SUB8, 8, SUBTRACT},
    {MACHINE_LOONGARCH, R_LARCH_SUB16, 16, SUBTRACT},
    {MACHINE_LOONGARCH, R_LARCH_SUB32, 32, SUBTRACT},
    {MACHINE_LOONGARCH, R_LARCH_SUB64, 64, SUBTRACT},
    {MACHINE_LOONGARCH, 107 /* ADD_ULEB128 */, ULEB, ADD},
    {MACHINE_LOONGARCH, 108 /* SUB_ULEB128 */, ULEB, SUBTRACT},
    {MACHINE_LOONGARCH, R_LARCH_TLS_DTPREL32, 0, IGNORE},
    {MACHINE_LOONGARCH, R_LARCH_TLS_DTPREL64, 0, IGNORE},
    {MACHINE_S390, R_390_32, 32, SET},
    {MACHINE_S390, R_390_64, 64, SET},
    {MACHINE_S390, R_390_TLS_LDO32, 0, IGNORE},
    {MACHINE_S390, R_390_TLS_LDO64, 0, IGNORE},
    {MACHINE_PPC, R_PPC_ADDR32, 32, SET},
    {MACHINE_PPC, R_PPC_UADDR32, 32, SET},
    {MACHINE_PPC, R_PPC_DTPREL32, 0, IGNORE},
    {MACHINE_PPC64, R_PPC64_ADDR32, 32, SET},
    {MACHINE_PPC64, R_PPC64_ADDR64, 64, SET},
    {MACHINE_PPC64, R_PPC64_UADDR32, 32, SET},
    {MACHINE_PPC64, R_PPC64_UADDR64, 64, SET},
    {MACHINE_PPC64, R_PPC64_DTPREL64, 0, IGNORE},
    {MACHINE_MIPS, R_MIPS_32, 32, SET},
    {MACHINE_MIPS, R_MIPS_64, 64, SET},
    {MACHINE_MIPS, R_MIPS_TLS_DTPREL32, 0, IGNORE},
    {MACHINE_MIPS, R_MIPS_TLS_DTPREL64, 0, IGNORE},
    {MACHINE_SPARC, R_SPARC_32, 32, SET},
    {MACHINE_SPARC, R_SPARC_UA32, 32, SET},
    {MACHINE_SPARC, R_SPARC_64, 64, SET},
    {MACHINE_SPARC, R_SPARC_UA64, 64, SET},
    {MACHINE_SPARC, R_SPARC_TLS_DTPOFF32, 0, IGNORE},
    {MACHINE_SPARC, R_SPARC_TLS_DTPOFF64, 0, IGNORE},
    {MACHINE_BPF, 2 /* 64_ABS64 */, 64, SET},
    {MACHINE_BPF, 3 /* 64_ABS32 */, 32, SET},
};

/* The machine's rules, which stand together. */
static size_t rules_for(ObjectMachine machine, const DebugRelocationRule **first) {
    const DebugRelocationRule *end = rules + COUNT_OF(rules);
    for (*first = rules; *first < end && (*first)->machine != machine;) ++*first;
    size_t count = 0;
    while (*first + count < end && (*first)[count].machine == machine) count++;
    return count;
}

static void store(const ObjectFile *file, const DebugRelocationRule *rule, uint8_t *field,
                  size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++) {
        if (rule->bits == ULEB) {
            field[i] = (uint8_t)((value & 0x7f) | (i + 1 < size ? 0x80 : 0));
            value >>= 7;
        } else if (rule->bits < 8) {
            field[i] = (uint8_t)((field[i] & 0xc0) | (value & 0x3f));
        } else {
            field[file->big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
        }
    }
}

static bool patch(const ObjectFile *file, const DebugRelocationRule *rule, bool addend_in_place,
                  uint64_t value, uint8_t *field, size_t room) {
    Cursor cursor = cursor_over(field, room, file->big_endian);
    uint64_t old =
        rule->bits == ULEB ? cursor_uleb(&cursor) : cursor_unsigned(&cursor, (rule->bits + 7U) / 8);
    if (cursor.failed) return false;
    if (rule->operation == SUBTRACT) value = old - value;
    else if (rule->operation == ADD || addend_in_place) value += old;
    store(file, rule, field, (size_t)(cursor.at - field), value);
    return true;
}

bool elf_relocate(const ObjectFile *file, const ObjectSection *section, uint8_t *content,
                  Error *error) {
    const RelocationTable *table = section->relocations;
    const DebugRelocationRule *known;
    size_t known_count = rules_for(file->machine, &known);
    if (known_count == 0)
        return FAIL(error, STRATA_UNSUPPORTED, "relocations for ELF machine %u are not supported",
                    file->machine_number);

    RelocationIterator relocations = {.table = table};
    for (const ObjectRelocation *relocation; (relocation = relocation_next(&relocations));) {
        const DebugRelocationRule *rule = known;
        while (rule < known + known_count && rule->type != relocation->type) rule++;
        uint64_t offset = relocation->address - section->address;
        if (relocation->type == 0) continue;
        /* A relocation of unknown type would leave a field that reads as 0, so the section can't be
         * trusted. */
        if (rule == known + known_count)
            return FAIL(error, STRATA_UNSUPPORTED,
                        "left out: the relocation at 0x%" PRIx64 " is of unknown type %" PRIu32,
                        offset, relocation->type);
        if (rule->operation == IGNORE) continue;
        ObjectSymbol symbol = {0};
        if (relocation->symbol < table->symbols->count)
            elf_read_symbols(table->symbols, relocation->symbol, 1, &symbol);
        uint64_t value = symbol.address + (uint64_t)relocation->addend;
        if (rule->operation == SET_RELATIVE) value -= relocation->address;
        if (offset >= section->size || !patch(file, rule, !table->has_addends, value,
                                              content + offset, section->size - offset))
            return FAIL(error, STRATA_BAD_INPUT, "a relocation at 0x%" PRIx64 " is out of bounds",
                        offset);
    }
    return true;
}
