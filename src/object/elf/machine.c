/* Which processor an ELF file is for, and what that processor's supplement to the ABI adds. */
#include "object/elf/file.h"

#define ARM_TAG_PROFILE 7
#define ARM_TAG_VFP_ARGUMENTS 28
#define RISCV_TAG_ARCHITECTURE 5
#define MIPS_ARCH_32R6 9 /* in the top four bits of the flags; 64R6 follows it */

static const struct {
    uint16_t number;
    ObjectMachine machine;
} machines[] = {
    {EM_X86_64, MACHINE_X86_64},     {EM_386, MACHINE_I386},
    {EM_AARCH64, MACHINE_AARCH64},   {EM_ARM, MACHINE_ARM},
    {EM_RISCV, MACHINE_RISCV},       {EM_PPC, MACHINE_PPC},
    {EM_PPC64, MACHINE_PPC64},       {EM_S390, MACHINE_S390},
    {EM_MIPS, MACHINE_MIPS},         {EM_LOONGARCH, MACHINE_LOONGARCH},
    {EM_SPARC, MACHINE_SPARC},       {EM_SPARCV9, MACHINE_SPARC},
    {EM_SPARC32PLUS, MACHINE_SPARC}, {EM_BPF, MACHINE_BPF},
};

static bool is_text_attribute(const ObjectFile *file, uint64_t tag) {
    if (file->machine == MACHINE_RISCV) return tag % 2;
    return tag == 4 || tag == 5 || (tag > 32 && tag % 2);
}

/* A build attribute of ARM or RISC-V: its text, or the bytes of its number. Empty if there is none.
 * The format is in "Addenda to the ABI for the Arm Architecture", section 3.2. The first vendor is
 * the ABI itself, and its first list is about the whole file. */
static Str build_attribute(const ObjectFile *file, uint64_t tag) {
    const ObjectSection *section = elf_section_of_type(file, SHT_ARM_ATTRIBUTES);
    Cursor all = object_cursor(file, section ? section->bytes : (Str){0});
    if (cursor_u8(&all) != 'A') return (Str){0};
    Cursor vendor = cursor_take(&all, cursor_u32(&all) - 4U);
    cursor_text(&vendor);
    cursor_u8(&vendor);
    Cursor list = cursor_take(&vendor, cursor_u32(&vendor) - 5U);
    while (cursor_left(&list)) {
        uint64_t found = cursor_uleb(&list);
        const char *start = (const char *)list.at;
        bool is_text = is_text_attribute(file, found);
        if (is_text) cursor_text(&list);
        else cursor_uleb(&list);
        if (found == tag && !list.failed)
            return str_between(start, (const char *)list.at - is_text);
    }
    return (Str){0};
}

/* mold has i386 code count from .got, and other linkers from .got.plt. Its PLT starts with
 * `[endbr32]; push %ecx; lea offset(%ebx), %ecx`, which no other's does. */
static bool is_linked_by_mold(const ObjectFile *file) {
    const ObjectSection *plt = object_section_named(file, ".plt");
    if (plt && str_contains(str_take(plt->bytes, 7), "\x51\x8d\x8b")) return true;
    const ObjectSection *comment = object_section_named(file, ".comment");
    return comment && str_contains(comment->bytes, "mold ");
}

static uint64_t find_got(const ObjectFile *file) {
    bool is_from_got = file->machine == MACHINE_ARM || is_linked_by_mold(file);
    const ObjectSection *section = object_section_named(file, is_from_got ? ".got" : ".got.plt");
    if (section) return section->address;
    section = elf_section_of_type(file, SHT_DYNAMIC);
    Cursor tags = object_cursor(file, section ? section->bytes : (Str){0});
    while (cursor_left(&tags)) {
        uint64_t tag = object_word(file, &tags), value = object_word(file, &tags);
        if (tag == DT_PLTGOT) return value;
    }
    section = object_section_named(file, ".got");
    return section ? section->address : 0;
}

/* Only a linked ARM file has its float ABI in its header. */
static const char *arm_abi(const ElfFile *elf) {
    if (elf->flags & EF_ARM_ABI_FLOAT_HARD ||
        str_is(build_attribute(&elf->object, ARM_TAG_VFP_ARGUMENTS), "\1"))
        return "aapcs-vfp";
    bool is_described =
        elf->flags & EF_ARM_ABI_FLOAT_SOFT || elf_section_of_type(&elf->object, SHT_ARM_ATTRIBUTES);
    return is_described ? "aapcs" : NULL;
}

static const char *riscv_abi(const ElfFile *elf) {
    static const char *const names[2][4] = {{"ilp32", "ilp32f", "ilp32d"},
                                            {"lp64", "lp64f", "lp64d"}};
    return elf->flags & EF_RISCV_RVE
               ? NULL
               : names[elf->object.is_64_bit][(elf->flags & EF_RISCV_FLOAT_ABI) >> 1];
}

static const char *find_abi(const ElfFile *elf) {
    const ObjectFile *file = &elf->object;
    /* Go's own linker writes no .eh_frame; one comes with the C code of a program that has both. */
    if (object_section_named(file, ".go.buildinfo"))
        return object_section_named(file, ".eh_frame") ? NULL : "go";
    switch (file->machine) {
    case MACHINE_X86_64:
    case MACHINE_I386: return "sysv";
    case MACHINE_AARCH64: return "aapcs64";
    case MACHINE_ARM: return arm_abi(elf);
    case MACHINE_RISCV: return riscv_abi(elf);
    default: return NULL;
    }
}

void elf_identify_machine(ElfFile *elf) {
    ObjectFile *file = &elf->object;
    file->machine_number = elf->machine;
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].number == elf->machine) file->machine = machines[i].machine;

    MachineVariant *variant = &file->variant;
    variant->abi = find_abi(elf);
    variant->big_endian_code =
        file->big_endian && file->machine != MACHINE_AARCH64 && file->machine != MACHINE_RISCV;
    if (file->machine == MACHINE_ARM) {
        if (elf->flags & EF_ARM_BE8) variant->big_endian_code = false;
        variant->is_arm_m_profile = str_is(build_attribute(file, ARM_TAG_PROFILE), "M");
    } else if (file->machine == MACHINE_RISCV) {
        variant->riscv_extensions = build_attribute(file, RISCV_TAG_ARCHITECTURE);
    } else if (file->machine == MACHINE_MIPS) {
        variant->is_mips_release_6 = elf->flags >> 28 >= MIPS_ARCH_32R6;
    }
    if (!file->is_relocatable && (file->machine == MACHINE_I386 || file->machine == MACHINE_ARM))
        file->got_address = find_got(file);
}
