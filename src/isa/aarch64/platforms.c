/* AArch64's calling conventions, from the AAPCS64 and Go's internal ABI specification. */
#include "isa/aarch64/aarch64.h"

#define CPUS "aarch64* arm64*"

/* x8 points to a large result. Only the low halves of v8 to v15 are preserved. */
#define AAPCS64                                                                               \
    .word_size = 8, .integer_arguments = "x{0..7}", .float_arguments = "v{0..7}",             \
    .other_arguments = "x8 p{0..3}", .integer_results = "x{0,1}", .float_results = "v{0..3}", \
    .preserved = "x{19..28} v{8..15}"

const Platform aarch64_platforms[] = {
    {"aarch64", AAPCS64, .scratch = "x{9..18} v{16..31} p{4..15}"},
    /* These two reserve x18. */
    {"aarch64", "darwin", CPUS, "apple", AAPCS64, .scratch = "x{9..17} v{16..31} p{4..15}"},
    {"aarch64", "win64", CPUS, "windows* mingw*", AAPCS64,
     .scratch = "x{9..17} v{16..31} p{4..15}"},
    {"aarch64", "aapcs64", CPUS, UNIX_SYSTEMS, AAPCS64, .scratch = "x{9..18} v{16..31} p{4..15}"},
    {"aarch64", NULL, CPUS, AAPCS64, .scratch = "x{9..18} v{16..31} p{4..15}"},
    /* x26 is a closure's context, and x28 is fixed. */
    {"aarch64", "go", .word_size = 8, .integer_arguments = "x{0..15}",
     .float_arguments = "v{0..15}", .other_arguments = "x26", .integer_results = "x{0..15}",
     .float_results = "v{0..15}", .scratch = "x{16,17} x{19..25} x27 v{16..31}"},
    {0},
};

void aarch64_note_target(const Tokenizer *tokenizer, const LineStart *line, TargetSigns *signs) {
    (void)tokenizer, (void)line;
    *signs = (TargetSigns){"aarch64", .is_settled = true};
}
