#include "inputs/binary/architectures/architecture.h"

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

/* The last operand of a branch, or of a "relative long" instruction, counts from its start. */
static void understand_s390(const ObjectFile *file, const Parsed *parsed, Effect *effect) {
    (void)file;
    Str mnemonic = parsed->mnemonic;
    bool jumps =
        word_matches(mnemonic, "j* bra* brc* brx* cij* cgij* clij* clgij* crj* cgrj* clrj* clgrj*");
    if (!jumps && (parsed->size != 6 || !str_ends_with(mnemonic, "rl"))) return;
    size_t start = parsed->text.size;
    while (start && !is_space(parsed->text.data[start - 1])) start--;
    Str number = str_skip(parsed->text, start);
    bool is_negative = str_consume(&number, "-");
    uint64_t distance;
    if (!str_to_decimal(number, &distance)) return;
    Term term = {.number = (int64_t)(is_negative ? -distance : distance),
                 .slot = {(uint8_t)start, (uint8_t)parsed->text.size, ""}};
    effect_take_relative(effect, ACTION_SUM, jumps ? REGISTER_PC : NO_REGISTER, &term);
}

#define OTHER(llvm_name, measurer, ...)                                 \
    &(const Architecture){llvm_name,       STRATA_SYNTAX_GENERIC, "//", \
                          other_processor, .measure = measurer,   __VA_ARGS__}

static const struct {
    ObjectMachine machine;
    const Architecture *architecture;
} architectures[] = {
    {MACHINE_X86_64, &x86_64_architecture},
    {MACHINE_I386, &i386_architecture},
    {MACHINE_ARM, &arm_architecture},
    {MACHINE_AARCH64, &aarch64_architecture},
    {MACHINE_RISCV, &riscv_architecture},
    {MACHINE_S390, OTHER("SystemZ", measure_s390, .understand = understand_s390)},
    {MACHINE_PPC, OTHER("PowerPC", measure_word)},
    {MACHINE_PPC64, OTHER("PowerPC", measure_word)},
    {MACHINE_MIPS, OTHER("Mips", measure_word)},
    {MACHINE_LOONGARCH, OTHER("LoongArch", measure_word)},
    {MACHINE_SPARC, OTHER("Sparc", measure_word)},
    {MACHINE_BPF, OTHER("BPF", measure_bpf)},
};

const Architecture *architecture_of(const ObjectFile *file) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (architectures[i].machine == file->machine) return architectures[i].architecture;
    return NULL;
}
