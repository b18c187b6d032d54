/* Padding ends on a boundary, and is shorter than the distance between such boundaries. A nop that
 * was asked for may do so by chance, so there must also be a reason to align: what follows is
 * branched to, or is data, or the nops can't be reached. x86 gives one more sign, in that its
 * assemblers pad with the longest nops, while compilers and people write the one-byte `nop`. */
#include "inputs/binary/functions/padding.h"

#include "inputs/binary/functions/skim.h"

/* Code is aligned to no less. Data among it may be aligned to a word. */
#define LEAST_ALIGNMENT 8
#define WORD_ALIGNMENT 4

/* Nops that follow one another. */
typedef struct {
    uint64_t start, end;
    Mode mode;
    bool is_fallen_into;
    bool ends_code; /* data or the function's end follows */
} NopRun;

typedef struct {
    const Image *image;
    const BinaryFunction *part;
    uint32_t count;
    ARRAY(NopRun) runs;
    Addresses targets; /* of direct branches; found only if they are needed */
    bool has_targets;
    bool failed;
} NopFinder;

/* Calls `visit` for each stretch of the part that is in one mode, and is not data. */
static void visit_code(NopFinder *finder,
                       void (*visit)(NopFinder *finder, uint64_t address, Str code, Mode mode)) {
    const Image *image = finder->image;
    uint64_t address = finder->part->address;
    Str code = binary_function_code(image, finder->part);
    while (code.size) {
        uint64_t until = address + code.size;
        Mode mode = binary_function_mode(image, finder->part, address, &until);
        if (mode != MODE_DATA) visit(finder, address, str_take(code, until - address), mode);
        code = str_skip(code, until - address);
        address = until;
    }
}

/* `list` counts the code of a whole program, so most instructions are ruled out by their first
 * byte. */
static bool may_be_nop(ObjectMachine machine, Str code) {
    uint8_t first = (uint8_t)code.data[0];
    if (machine == MACHINE_AARCH64) return first == 0x1f;
    if (machine != MACHINE_X86_64) return true;
    if (first == 0x66)
        return !str_starts_with(code, "\x66\x0f") || str_starts_with(code, "\x66\x0f\x1f");
    return first == 0x90 || first == 0x2e || str_starts_with(code, "\x0f\x1f");
}

/* The same for a direct jump. One with a prefix starts with 2x, 3x, 6x or Fx. */
static bool may_be_jump(ObjectMachine machine, Str code) {
    enum { HIGH_DIGITS = 1 << 2 | 1 << 3 | 1 << 6 | 1 << 7 | 1 << 0xe | 1 << 0xf };
    if (machine != MACHINE_X86_64 || code.size < 3) return true;
    const uint8_t *opcode = (const uint8_t *)code.data;
    opcode += *opcode >> 4 == 4; /* REX */
    return (HIGH_DIGITS >> (*opcode >> 4) & 1) | ((*opcode == 0x0f) & (opcode[1] >> 4 == 8));
}

static void count_and_find_nops(NopFinder *finder, uint64_t start, Str code, Mode mode) {
    const Image *image = finder->image;
    for (size_t at = 0, last = 0, size; at < code.size; last = at, at += size) {
        Str rest = str_skip(code, at);
        size = image->architecture->measure(rest, mode);
        finder->count++;
        if (size > rest.size || !may_be_nop(image->file->machine, rest) ||
            skim_instruction(image, start + at, rest, mode).kind != SKIM_NOP)
            continue;
        NopRun run = {start + at, start + at + size, mode, .ends_code = size == rest.size};
        NopRun *before = finder->runs.count ? array_last(&finder->runs) : NULL;
        if (before && before->end == run.start) {
            before->end = run.end;
            before->ends_code = run.ends_code;
            continue;
        }
        run.is_fallen_into = at ? skimmed_falls_through(skim_instruction(
                                      image, start + last, str_skip(code, last), mode))
                                : start == finder->part->address;
        finder->failed |= !array_push(&finder->runs, run);
    }
}

static bool is_in_or_after_nops(const NopFinder *finder, uint64_t address) {
    const NopRun *run = finder->runs.items;
    for (size_t count = finder->runs.count; count > 1; count -= count / 2)
        run += run[count / 2].start <= address ? count / 2 : 0;
    return address - run->start <= run->end - run->start;
}

static void gather_targets(NopFinder *finder, uint64_t address, Str code, Mode mode) {
    const Image *image = finder->image;
    for (size_t size; code.size; address += size, code = str_skip(code, size)) {
        if (!may_be_jump(image->file->machine, code)) {
            size = image->architecture->measure(code, mode);
            continue;
        }
        Skimmed next = skim_instruction(image, address, code, mode);
        size = next.size;
        /* Only a nop's address or the one after it is asked about, and nops are rare. */
        bool is_wanted = (next.kind == SKIM_JUMP || next.kind == SKIM_BRANCH) && next.has_target &&
                         is_in_or_after_nops(finder, next.target);
        if (is_wanted && !skimmed_has_placeholder(image, address, next))
            finder->failed |= !array_push(&finder->targets, next.target);
    }
}

static bool is_target(NopFinder *finder, uint64_t address) {
    if (!finder->has_targets) {
        visit_code(finder, gather_targets);
        addresses_sort(&finder->targets);
        finder->has_targets = true;
    }
    size_t below = count_at_or_below(finder->targets.items, finder->targets.count, address);
    return below && finder->targets.items[below - 1] == address;
}

/* Until it is linked, RISC-V code has the most padding that could be needed, and a relocation that
 * tells the linker to trim it. */
static bool is_left_to_linker(const Image *image, const NopRun *run, uint64_t address) {
    const MapValue *size = map_find(&image->alignments, address);
    return size && size->number == run->end - address;
}

/* Whether the padding starts with the nop of `size` bytes at `address`, and fills the rest. */
static bool starts_padding(NopFinder *finder, const NopRun *run, uint64_t address, size_t size) {
    const Image *image = finder->image;
    if (is_left_to_linker(image, run, address)) return true;
    uint64_t end = image_shown_address(image, run->end), alignment = end & (~end + 1);
    bool is_x86 = image->file->machine == MACHINE_X86_64 || image->file->machine == MACHINE_I386;
    bool has_halves = size == 2 && !is_x86;
    if (alignment < (run->ends_code || has_halves ? WORD_ALIGNMENT : LEAST_ALIGNMENT) ||
        run->end - address >= alignment)
        return false;
    if (is_x86 && size > 1) return true;
    /* x86's compilers align nothing within a function whose own start they did not align. */
    if (is_x86 && image_shown_address(image, finder->part->address) % LEAST_ALIGNMENT) return false;
    if (is_target(finder, address)) return false;
    if (address == run->start && !run->is_fallen_into) return true;
    if (is_x86 && (address != run->start || run->end - address > 1)) return false;
    return run->ends_code || is_target(finder, run->end);
}

static void remove_padding(NopFinder *finder, const NopRun *run, Addresses *padding) {
    Str code = str_take(image_bytes(finder->image, run->start), run->end - run->start);
    bool is_padding = false;
    for (uint64_t address = run->start; code.size;) {
        size_t size = finder->image->architecture->measure(code, run->mode);
        is_padding = is_padding || starts_padding(finder, run, address, size);
        finder->count -= is_padding;
        if (is_padding && padding) finder->failed |= !array_push(padding, address);
        address += size;
        code = str_skip(code, size);
    }
}

bool count_instructions(const Image *image, const BinaryFunction *part, uint32_t *count,
                        Addresses *padding) {
    NopFinder finder = {image, .part = part};
    if (image->architecture) visit_code(&finder, count_and_find_nops);
    for (size_t i = 0; i < finder.runs.count; i++)
        remove_padding(&finder, &finder.runs.items[i], padding);
    *count += finder.count;
    array_deinit(&finder.runs);
    array_deinit(&finder.targets);
    return !finder.failed;
}

static bool is_nop_or_filler(const Image *image, uint64_t address, Str code, Mode mode) {
    uint8_t first = (uint8_t)code.data[0];
    return (first == 0 || first == 0xcc || may_be_nop(image->file->machine, code)) &&
           skimmed_is_padding(skim_instruction(image, address, code, mode));
}

/* x86 can't be read backwards, so this goes through all of the function. */
uint64_t size_without_padding(const Image *image, const BinaryFunction *function) {
    Str code = binary_function_code(image, function);
    uint8_t last = code.size ? (uint8_t)code.data[code.size - 1] : 0;
    if (image->architecture->syntax == STRATA_SYNTAX_INTEL && last && last != 0x90 && last != 0xcc)
        return function->size;
    size_t kept = 0;
    for (size_t at = 0; at < code.size;) {
        uint64_t until = function->address + code.size;
        Mode mode = image_mode(image, function->address + at, &until);
        size_t end = until - function->address;
        if (mode == MODE_DATA) kept = at = end;
        while (at < end) {
            Str rest = str_skip(code, at);
            bool is_padding = is_nop_or_filler(image, function->address + at, rest, mode);
            at += MIN(image->architecture->measure(rest, mode), end - at);
            if (!is_padding) kept = at;
        }
    }
    return kept ? kept : function->size;
}
