#include "stacktrace/locate/call_tally.h"

#include "base/hash.h"
#include "stacktrace/locate/calls.h"
#include "stacktrace/locate/resolver.h"
#include "stacktrace/locate/signals.h"

#define FUNCTION_ALIGNMENT 16

void call_tally_deinit(CallTally *tally) {
    array_deinit(&tally->modules);
}

/* Nothing says that a loose offset is a return address, and no system's file is an oops's. */
bool call_tally_wants(const LoggedFrame *logged) {
    return logged->module.path.size && !logged->has_source && logged->format != LOG_OFFSET &&
           logged->format != LOG_WINDOWS &&
           (logged->addressing == IN_FILE || logged->addressing == FROM_LOAD_START ||
            logged->addressing == FROM_SYMBOL);
}

void call_tally_begin_stack(CallTally *tally) {
    tally->stack++;
    tally->first_place = 0;
    tally->follows_trampoline = false;
}

static ModuleTally *find_tally(const CallTally *tally, const Module *module) {
    for (size_t i = 0; i < tally->modules.count; i++)
        if (tally->modules.items[i].module == module) return &tally->modules.items[i];
    return NULL;
}

/* False when memory runs out. */
static bool count(CallTally *tally, const Module *module, bool follows_call) {
    ModuleTally *own = find_tally(tally, module);
    if (!own && !array_push(&tally->modules, (ModuleTally){.module = module})) return false;
    if (!own) own = array_last(&tally->modules);
    if (own->stack != tally->stack) *own = (ModuleTally){module, .stack = tally->stack};
    own->calls += follows_call;
    own->misses += !follows_call;
    return true;
}

/* Some writers step back into the call, by a byte or by an instruction. */
static uint64_t undo_step_back(const ObjectFile *code, uint64_t address) {
    return address + (code->machine == MACHINE_AARCH64 ? 4 - address % 4 : 1);
}

static CallEvidence find_call(const ObjectFile *code, uint64_t address, const LoggedFrame *logged) {
    /* Some of Breakpad's tools step back, and some do not. */
    if (logged->kind == FRAME_IN_CALL ||
        (logged->format == LOG_BREAKPAD && call_before(code, address) == CALL_ABSENT))
        address = undo_step_back(code, address);
    CallEvidence call = call_before(code, address);
    /* makecontext() ends a stack with the start of a function, which nothing called. */
    return call == CALL_ABSENT && address % FUNCTION_ALIGNMENT == 0 ? CALL_UNKNOWN : call;
}

void call_tally_add(CallTally *tally, ModuleFinder *finder, const LoggedFrame *logged) {
    uint64_t place = hash_combine(hash_str(logged->symbol), logged->offset) | 1;
    if (!tally->first_place) tally->first_place = place;
    bool is_call_site = (logged->kind == FRAME_RETURN || logged->kind == FRAME_IN_CALL) &&
                        place != tally->first_place && !tally->follows_trampoline;
    tally->follows_trampoline = is_vdso(logged->module.path) || is_trampoline_name(logged->symbol);
    if (tally->follows_trampoline || !call_tally_wants(logged)) return;

    Arena scratch = {0};
    ResolvedFrame resolved = locate_in_named_module(finder, logged, &scratch);
    finder->arena.failed |= scratch.failed;
    arena_deinit(&scratch);
    FoundModule found = resolved.found;
    if (resolved.count != 1 || !found.is_presumed) return;
    uint64_t address = resolved.addresses[0];
    tally->follows_trampoline = is_trampoline_at(found.module, address) ||
                                is_trampoline_at(found.module, undo_step_back(found.code, address));
    if (!is_call_site || tally->follows_trampoline) return;
    CallEvidence call = find_call(found.code, address, logged);
    if (call != CALL_UNKNOWN)
        finder->arena.failed |= !count(tally, found.module, call == CALL_PRESENT);
}

BuildMatch call_tally_judge(const CallTally *tally, const Module *module) {
    const ModuleTally *own = find_tally(tally, module);
    return !own ? BUILD_UNKNOWN : own->calls > own->misses ? BUILD_SAME : BUILD_DIFFERS;
}
