/* The table of architectures, with those that take only a row. */
#include "inputs/binary/architectures/architecture.h"

#include "base/cursor.h"
#include "base/text/word_set.h"

size_t measure_word(Str code, Mode mode) {
    (void)code, (void)mode;
    return 4;
}

/* The first two bits give the size. */
static size_t measure_s390(Str code, Mode mode) {
    (void)mode;
    static const uint8_t sizes[] = {2, 4, 4, 6};
    return sizes[(uint8_t)code.data[0] >> 6];
}

/* Only the load of a 64-bit constant takes two slots. */
static size_t measure_bpf(Str code, Mode mode) {
    (void)mode;
    return code.data[0] == 0x18 ? 16 : 8;
}

static Processor other_processor(const ObjectFile *file, Mode mode, unsigned llvm_version,
                                 Buffer *features) {
    (void)mode, (void)features;
    bool big = file->big_endian, wide = file->is_64_bit;
    switch (file->machine) {
    case MACHINE_S390: return (Processor){"s390x", .cpu = llvm_version >= 21 ? "arch15" : "arch14"};
    case MACHINE_PPC: return (Processor){.triple = big ? "powerpc" : "powerpcle"};
    case MACHINE_PPC64: return (Processor){big ? "powerpc64" : "powerpc64le", .cpu = "pwr10"};
    case MACHINE_BPF: return (Processor){.triple = big ? "bpfeb" : "bpfel"};
    case MACHINE_LOONGARCH: return (Processor){.triple = wide ? "loongarch64" : "loongarch32"};
    case MACHINE_MIPS: {
        bool is_release_6 = file->variant.is_mips_release_6;
        if (wide)
            return (Processor){big ? "mips64" : "mips64el",
                               .cpu = is_release_6 ? "mips64r6" : "mips64r5"};
        return (Processor){big ? "mips" : "mipsel", .cpu = is_release_6 ? "mips32r6" : "mips32r5"};
    }
    default: return (Processor){wide ? "sparcv9" : "sparc", .cpu = "v9"};
    }
}

/* The last operand of a branch, or of a "relative long" instruction, is a place. LLVM prints its
 * distance from the instruction in decimal; older versions print its address in hexadecimal. */
static bool read_s390_distance(Str number, uint64_t address, int64_t *distance) {
    bool is_address = str_consume(&number, "0x"), is_negative = str_consume(&number, "-");
    uint64_t value;
    if (!(is_address ? str_to_address(number, &value) : str_to_decimal(number, &value)))
        return false;
    *distance = (int64_t)(is_address ? value - address : is_negative ? -value : value);
    return true;
}

static void refine_s390(const ObjectFile *file, const BinaryInstruction *instruction,
                        Computation *computation, Addressing *addressing) {
    (void)file;
    Str rest = str_trim_left(instruction->text), mnemonic = str_cut(&rest, '\t');
    bool jumps =
        word_matches(mnemonic, "j* bra* brc* brx* cij* cgij* clij* clgij* crj* cgrj* clrj* clgrj*");
    if (!jumps && (instruction->size != 6 || !str_ends_with(mnemonic, "rl"))) return;
    size_t blank = str_find_last_char(rest, ' ');
    Str number = blank == STR_NONE ? rest : str_skip(rest, blank + 1);
    if (!read_s390_distance(number, instruction->address, &computation->offset)) return;
    computation->action = ACTION_SUM;
    computation->to = jumps ? REGISTER_PC : NO_REGISTER;
    computation->base = REGISTER_PC;
    addressing->slot = slot_of_text(instruction->text, number, "");
}

/* Three instructions of SPARC V9 test a register, and each reserves the conditions 0 and 4. */
static bool is_reserved_on_sparc(Str code) {
    static const struct {
        uint32_t mask, bits;
    } forms[] = {
        {0xd7c00000, 0x00c00000}, /* BPr */
        {0xc1f80c00, 0x81780000}, /* MOVr */
        {0xc1f82f80, 0x81a80080}, /* FMOVr */
    };
    Cursor cursor = cursor_over(code.data, code.size, true);
    uint32_t word = cursor_u32(&cursor);
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if ((word & forms[i].mask) == forms[i].bits) return true;
    return false;
}

#define OTHER(llvm_name, measurer, ...)                                 \
    &(const Architecture){llvm_name,       STRATA_SYNTAX_GENERIC, "//", \
                          other_processor, .measure = measurer,   __VA_ARGS__}

typedef struct {
    ObjectMachine machine;
    const char *names[2]; /* of its platforms, in a file of 32 bits and of 64 */
    const Architecture *architecture;
} ArchitectureRow;

static const ArchitectureRow architectures[] = {
    {MACHINE_X86_64, {"x86_64", "x86_64"}, &x86_64_architecture},
    {MACHINE_I386, {"i386", "i386"}, &i386_architecture},
    {MACHINE_ARM, {"arm", "arm"}, &arm_architecture},
    {MACHINE_AARCH64, {"aarch64", "aarch64"}, &aarch64_architecture},
    {MACHINE_RISCV, {"riscv32", "riscv64"}, &riscv_architecture},
    {MACHINE_S390, {"s390x", "s390x"}, OTHER("SystemZ", measure_s390, .refine = refine_s390)},
    {MACHINE_PPC, {"powerpc", "powerpc"}, OTHER("PowerPC", measure_word)},
    {MACHINE_PPC64, {"powerpc64", "powerpc64"}, OTHER("PowerPC", measure_word)},
    {MACHINE_MIPS, {"mips", "mips64"}, OTHER("Mips", measure_word)},
    {MACHINE_LOONGARCH, {"loongarch32", "loongarch64"}, OTHER("LoongArch", measure_word)},
    {MACHINE_SPARC,
     {"sparc", "sparc64"},
     OTHER("Sparc", measure_word, .is_reserved = is_reserved_on_sparc)},
    {MACHINE_BPF, {"bpf", "bpf"}, OTHER("BPF", measure_bpf)},
};

static const ArchitectureRow *row_of(const ObjectFile *file) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (architectures[i].machine == file->machine) return &architectures[i];
    return NULL;
}

const Architecture *architecture_of(const ObjectFile *file) {
    const ArchitectureRow *row = row_of(file);
    return row ? row->architecture : NULL;
}

const Platform *platform_of_object(const ObjectFile *file) {
    const ArchitectureRow *row = row_of(file);
    return row ? platform_find(row->names[file->is_64_bit], file->variant.abi) : NULL;
}
