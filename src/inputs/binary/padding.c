/* Padding ends on a boundary, and is shorter than the distance between such boundaries. A nop that
 * was asked for may do so by chance, so there must also be a reason to align: what follows is
 * branched to, or is data, or the nops can't be reached. x86 gives one more sign, in that its
 * assemblers pad with the longest nops, while compilers and people write the one-byte `nop`. */
#include "inputs/binary/padding.h"

#include "inputs/binary/skim.h"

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
    Addresses targets; /* of direct branches */
    bool are_targets_sorted;
    bool failed;
} NopFinder;

static void add_nop(NopFinder *finder, NopRun nop) {
    if (finder->runs.count && array_last(&finder->runs)->end == nop.start)
        *array_last(&finder->runs) =
            (NopRun){array_last(&finder->runs)->start, nop.end, nop.mode,
                     array_last(&finder->runs)->is_fallen_into, nop.ends_code};
    else finder->failed |= !array_push(&finder->runs, nop);
}

/* `code` is all in one mode. */
static void skim_code(NopFinder *finder, uint64_t address, Str code, Mode mode) {
    const Image *image = finder->image;
    bool is_fallen_into = address == finder->part->address;
    while (code.size) {
        Skimmed next = skim_instruction(image, address, code, mode);
        finder->count++;
        if (next.size == 8) finder->count += image->architecture->measure(code, mode) < next.size;
        code = str_skip(code, next.size);
        if (next.kind == SKIM_NOP)
            add_nop(finder,
                    (NopRun){address, address + next.size, mode, is_fallen_into, code.size == 0});
        else if ((next.kind == SKIM_JUMP || next.kind == SKIM_BRANCH) && next.has_target)
            finder->failed |= !array_push(&finder->targets, next.target);
        is_fallen_into = skimmed_falls_through(next);
        address += next.size;
    }
}

static int compare_targets(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static bool is_target(NopFinder *finder, uint64_t address) {
    if (!finder->are_targets_sorted) array_sort(&finder->targets, compare_targets);
    finder->are_targets_sorted = true;
    size_t below = count_at_or_below(finder->targets.items, finder->targets.count, address);
    return below && finder->targets.items[below - 1] == address;
}

/* Until it is linked, RISC-V code has the most padding that could be needed, and a relocation that
 * tells the linker to trim it. */
static bool is_left_to_linker(const Image *image, const NopRun *run, uint64_t address) {
    Relocation relocation;
    if (image->file->machine != MACHINE_RISCV || !image->file->is_relocatable) return false;
    for (size_t i = 0; image_relocation(image, address, i, &relocation); i++)
        if (relocation_is(&relocation, RELOCATION_MARKER) &&
            (uint64_t)relocation.addend == run->end - address)
            return true;
    return false;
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
    uint64_t address = part->address;
    Str code = image->architecture ? str_take(image_bytes(image, address), part->size) : (Str){0};
    while (code.size) {
        uint64_t until = address + code.size;
        Mode mode = binary_function_mode(image, part, address, &until);
        if (mode != MODE_DATA) skim_code(&finder, address, str_take(code, until - address), mode);
        code = str_skip(code, until - address);
        address = until;
    }
    for (size_t i = 0; i < finder.runs.count; i++)
        remove_padding(&finder, &finder.runs.items[i], padding);
    *count += finder.count;
    array_deinit(&finder.runs);
    array_deinit(&finder.targets);
    return !finder.failed;
}
