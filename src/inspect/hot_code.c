#include "inspect/hot_code.h"

#include "inspect/heat.h"

#include <inttypes.h>
#include <stdio.h>

void hot_code_deinit(HotCode *code) {
    for (size_t i = 0; code->inputs && i < code->profile->modules.count; i++)
        strata_input_destroy(code->inputs[i]);
    free((void *)code->inputs);
}

/* The file may have been linked again since the profile was read. */
static bool check_build(const strata_input *input, const HotModule *module, Error *error) {
    const ElfFile *file = input_elf_file(input);
    return (file && profile_module_is_file(module, file)) ||
           FAIL(error, STRATA_BAD_INPUT, "%s: is no longer the build that ran", input->path);
}

Listing *hot_code_view(HotCode *code, const strata_hot_function *function, const Task *task,
                       Error *error) {
    const Profile *profile = code->profile;
    if (!code->inputs)
        code->inputs = (strata_input **)calloc(profile->modules.count, sizeof(void *));
    if (!code->inputs) {
        error_set_no_memory(error);
        return NULL;
    }
    const HotModule *module = (const HotModule *)function->module;
    strata_input **input = &code->inputs[module->index];
    strata_input_options options = {sizeof options, .debug_folders = profile->debug_folders,
                                    .copy_files = profile->copy_files};
    if (!*input) *input = strata_input_create(function->module->path, &options, task, error);
    if (!*input || !check_build(*input, module, error)) return NULL;
    char target[sizeof "0x0123456789abcdef"];
    snprintf(target, sizeof target, "0x%" PRIx64, function->address);
    Listing *listing = strata_input_view(*input, target, NULL, task, error);
    if (listing && heat_add_by_address(listing, profile, function->module, error)) return listing;
    strata_listing_destroy(listing);
    return NULL;
}

/* The next instruction at or after `index` that does something, or `end`. */
static uint32_t next_instruction(const Listing *listing, uint32_t index, uint32_t end) {
    for (; index < end; index++) {
        const Line *line = &listing->lines.items[index];
        if (line->flags & LINE_MACHINE && !(line->traits & TRAIT_PADDING)) break;
    }
    return index;
}

static uint32_t function_end(const Listing *listing, size_t section) {
    const Section *last = &listing->sections.items[listing_next_function(listing, section) - 1];
    return last->first_line + last->line_count;
}

/* What of an instruction's text is the same in every syntax. */
typedef struct {
    uint64_t registers; /* a bit for each family */
    bool is_avx;
} Outline;

static Outline outline_of(const Listing *listing, const Line *line) {
    Outline outline = {0};
    uint32_t number = 0;
    for (Token token = {0}; listing_next_token(listing, line, &number, &token);) {
        if (token.family) outline.registers |= 1ULL << token.family % 64;
        if (kind_is_mnemonic(token.kind))
            outline.is_avx |= str_starts_with(token_text(listing_text(listing, line), token), "v");
    }
    return outline;
}

/* A compiler and a disassembler spell one instruction differently, so these go by what it does. */
static bool is_same_instruction(const Listing *ours, const Line *a, const Listing *ran,
                                const Line *b) {
    Outline left = outline_of(ours, a), right = outline_of(ran, b);
    /* One may spell out a register that the other implies. */
    uint64_t common = left.registers & right.registers;
    return (common == left.registers || common == right.registers) && left.is_avx == right.is_avx &&
           a->flow == b->flow && a->simd == b->simd && a->vector_bits == b->vector_bits;
}

bool hot_code_copy_shares(Listing *ours, size_t section, const Listing *ran) {
    uint32_t first = ours->sections.items[section].first_line, end = function_end(ours, section);
    uint32_t at = next_instruction(ours, first, end), ran_at = 0,
             ran_end = (uint32_t)ran->lines.count;
    double *shares = ours->shares[STRATA_PART_LINE];
    for (; at < end; at = next_instruction(ours, at + 1, end)) {
        uint32_t match = next_instruction(ran, ran_at, ran_end);
        if (match == ran_end ||
            !is_same_instruction(ours, &ours->lines.items[at], ran, &ran->lines.items[match]))
            break;
        shares[at] = heat_of_lines(ran, ran_at, match + 1 - ran_at);
        ran_at = match + 1;
    }
    if (at == end && next_instruction(ran, ran_at, ran_end) == ran_end) return true;
    memset(shares + first, 0, (end - first) * sizeof *shares);
    return false;
}
