/* The numbers that DWARF and call-frame information give to registers, from each processor's ABI.
 */
#include "object/frames/call_frames.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the macros join a prefix to each number. */
#define NUMBERED_8(prefix) \
    prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6", prefix "7"
#define NUMBERED_16(prefix)                                                            \
    NUMBERED_8(prefix), prefix "8", prefix "9", prefix "10", prefix "11", prefix "12", \
        prefix "13", prefix "14", prefix "15"
#define FROM_16_TO_30(prefix)                                                                      \
    prefix "16", prefix "17", prefix "18", prefix "19", prefix "20", prefix "21", prefix "22",     \
        prefix "23", prefix "24", prefix "25", prefix "26", prefix "27", prefix "28", prefix "29", \
        prefix "30"
#define FROM_16_TO_31(prefix) FROM_16_TO_30(prefix), prefix "31"
#define NUMBERED_32(prefix) NUMBERED_16(prefix), FROM_16_TO_31(prefix)

#define NAME_IN(names, number) ((number) < COUNT_OF(names) ? (names)[number] : NULL)

static const char *x86_64_register(unsigned number) {
    static const char *const names[] = {"rax",
                                        "rdx",
                                        "rcx",
                                        "rbx",
                                        "rsi",
                                        "rdi",
                                        "rbp",
                                        "rsp",
                                        "r8",
                                        "r9",
                                        "r10",
                                        "r11",
                                        "r12",
                                        "r13",
                                        "r14",
                                        "r15",
                                        [17] = NUMBERED_16("xmm"),
                                        [67] = FROM_16_TO_31("xmm"),
                                        [118] = NUMBERED_8("k"),
                                        [130] = FROM_16_TO_31("r")};
    return NAME_IN(names, number);
}

static const char *i386_register(unsigned number) {
    static const char *const names[] = {"eax",
                                        "ecx",
                                        "edx",
                                        "ebx",
                                        "esp",
                                        "ebp",
                                        "esi",
                                        "edi",
                                        [21] = NUMBERED_8("xmm"),
                                        [93] = NUMBERED_8("k")};
    return NAME_IN(names, number);
}

static const char *aarch64_register(unsigned number) {
    static const char *const names[] = {
        NUMBERED_16("x"),        FROM_16_TO_30("x"),      "sp",
        [48] = NUMBERED_16("p"), [64] = NUMBERED_32("v"), [96] = NUMBERED_32("z")};
    return NAME_IN(names, number);
}

static const char *arm_register(unsigned number) {
    static const char *const names[] = {NUMBERED_16("r"), [64] = NUMBERED_32("s"),
                                        [256] = NUMBERED_32("d")};
    return NAME_IN(names, number);
}

static const char *riscv_register(unsigned number) {
    static const char *const names[] = {NUMBERED_32("x"), NUMBERED_32("f"),
                                        [96] = NUMBERED_32("v")};
    return NAME_IN(names, number);
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */

DwarfRegisterNamer *dwarf_registers_of(ObjectMachine machine) {
    switch (machine) {
    case MACHINE_X86_64: return x86_64_register;
    case MACHINE_I386: return i386_register;
    case MACHINE_AARCH64: return aarch64_register;
    case MACHINE_ARM: return arm_register;
    case MACHINE_RISCV: return riscv_register;
    default: return NULL;
    }
}
