/* ARM's calling conventions, from the AAPCS. */
#include "isa/arm/arm.h"

#define CPUS "arm armeb* armv* thumb*"

#define CORE                                                                     \
    .word_size = 4, .integer_arguments = "r{0..3}", .integer_results = "r{0,1}", \
    .preserved = "r{4..11} q{4..7}"
#define HARD_FLOAT \
    .float_arguments = "q{0..3}", .float_results = "q{0..3}", .scratch = "r12 q{8..15}"

const Platform arm_platforms[] = {
    {"arm", CORE, HARD_FLOAT},
    {"arm", "aapcs-vfp", CPUS, "gnueabihf* musleabihf eabihf windows*", CORE, HARD_FLOAT},
    {"arm", "aapcs", CPUS, "gnueabi* musleabi eabi android*", CORE,
     .scratch = "r12 q{0..3} q{8..15}"},
    {"arm", NULL, CPUS, CORE, HARD_FLOAT},
    {0},
};

/* Attribute 28 is 1 if arguments go in the floating-point registers. */
void arm_note_target(const Tokenizer *tokenizer, const LineStart *line, TargetSigns *signs) {
    (void)tokenizer;
    signs->cpu = "arm";
    if (!str_is(line->text, ".eabi_attribute")) return;
    Str value = line->rest;
    signs->is_settled =
        str_is(str_trim(str_cut(&value, ',')), "28") && str_starts_with(str_trim_left(value), "1");
    signs->environment = signs->is_settled ? "eabihf" : "eabi";
}
