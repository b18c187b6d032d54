/* RISC-V's calling conventions, from its ELF psABI. A compiler's target does not say which one is
 * in use; an object file does. */
#include "isa/riscv/riscv.h"

#define INTEGERS .integer_arguments = "a{0..7}", .integer_results = "a{0,1}"
#define HARD_FLOAT                                                       \
    INTEGERS, .float_arguments = "fa{0..7}", .float_results = "fa{0,1}", \
        .preserved = "s{0..11} fs{0..11}", .scratch = "t{0..6} ft{0..11} v{0..31}"
#define SOFT_FLOAT \
    INTEGERS, .preserved = "s{0..11}", .scratch = "t{0..6} ft{0..11} fs{0..11} fa{0..7} v{0..31}"

const Platform riscv_platforms[] = {
    {HARD_FLOAT},
    {"riscv64", NULL, "riscv64*", .word_size = 8, HARD_FLOAT},
    {"riscv64", "lp64d", .word_size = 8, HARD_FLOAT},
    {"riscv64", "lp64f", .word_size = 8, HARD_FLOAT},
    {"riscv64", "lp64", .word_size = 8, SOFT_FLOAT},
    {"riscv32", NULL, "riscv32*", .word_size = 4, HARD_FLOAT},
    {"riscv32", "ilp32d", .word_size = 4, HARD_FLOAT},
    {"riscv32", "ilp32f", .word_size = 4, HARD_FLOAT},
    {"riscv32", "ilp32", .word_size = 4, SOFT_FLOAT},
    {0},
};

void riscv_note_target(const Tokenizer *tokenizer, const LineStart *line, TargetSigns *signs) {
    (void)tokenizer;
    if (!str_is(line->text, ".attribute")) return;
    if (str_contains(line->rest, "\"rv64")) *signs = (TargetSigns){"riscv64", .is_settled = true};
    if (str_contains(line->rest, "\"rv32")) *signs = (TargetSigns){"riscv32", .is_settled = true};
}
