/* A function never returns if it has no way out: no return, no indirect jump, and no jump to a
 * function that may return. What it calls does not matter, since a call that ends its code can only
 * be one that the compiler knew not to come back. */
#include "inputs/binary/functions/noreturn.h"

#include "inputs/binary/functions/skim.h"

/* How many tail calls in a row are followed. */
#define MAX_DEPTH 8

static bool never_returns(NoreturnFinder *finder, uint64_t address, unsigned depth);

static bool may_leave(NoreturnFinder *finder, const BinaryFunction *part, uint64_t address,
                      Skimmed instruction, unsigned depth) {
    if (instruction.kind == SKIM_RETURN || instruction.may_leave) return true;
    if (instruction.kind != SKIM_JUMP && instruction.kind != SKIM_BRANCH) return false;
    if (!instruction.has_target || skimmed_has_placeholder(finder->image, address, instruction))
        return true;
    if (instruction.target - part->address < part->size) return false;
    const BinaryFunction *holder = function_table_at(finder->functions, instruction.target);
    if (holder && binary_function_whole(holder) == binary_function_whole(part)) return false;
    return depth == MAX_DEPTH || !never_returns(finder, instruction.target, depth + 1);
}

/* Whether a function or cold part may return, or jump to something that may. Running off its end
 * into the next function, as code written by hand may, counts too. */
static bool has_way_out(NoreturnFinder *finder, const BinaryFunction *part, unsigned depth) {
    const Image *image = finder->image;
    uint64_t address = part->address, until = address;
    Str code = binary_function_code(image, part);
    Mode mode = MODE_USUAL;
    bool runs_on = true;
    while (code.size) {
        if (address >= until) {
            until = address + code.size;
            mode = binary_function_mode(image, part, address, &until);
        }
        uint64_t size = until - address;
        if (mode != MODE_DATA) {
            Skimmed next = skim_instruction(image, address, str_take(code, size), mode);
            if (may_leave(finder, part, address, next, depth)) return true;
            if (next.kind != SKIM_NOP)
                runs_on = next.kind != SKIM_CALL && skimmed_falls_through(next);
            size = next.size;
        }
        address += size;
        code = str_skip(code, size);
    }
    return runs_on;
}

static bool never_returns(NoreturnFinder *finder, uint64_t address, unsigned depth) {
    bool is_new;
    /* Until the verdict is in, a function that jumps back to this one may return. */
    MapValue *verdict = map_insert(&finder->verdicts, address, &is_new);
    finder->failed |= !verdict;
    if (!verdict || !is_new) return verdict && verdict->number;
    const BinaryFunction *function = function_table_at(finder->functions, address);
    if (!function || function->address != address || function->owner) return false;
    for (const BinaryFunction *part = function; part; part = part->next_part)
        if (has_way_out(finder, part, depth)) return false;
    map_find(&finder->verdicts, address)->number = true;
    return true;
}

bool code_never_returns(NoreturnFinder *finder, uint64_t address) {
    return skim_knows(finder->image) && never_returns(finder, address, 0);
}

void noreturn_finder_deinit(NoreturnFinder *finder) {
    map_deinit(&finder->verdicts);
}
