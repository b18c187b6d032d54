/* Once a frame is located, decides whether it is a return address, to be stepped back into its
 * call. A log's writer often can't tell: a signal puts the faulting instruction among the rest. */
#include "stacktrace/locate/resolver.h"

#include "base/hash.h"
#include "stacktrace/locate/calls.h"
#include "stacktrace/locate/signals.h"

#include <inttypes.h>

void resolver_deinit(FrameResolver *resolver) {
    finder_deinit(&resolver->finder);
    array_deinit(&resolver->stack);
    array_deinit(&resolver->loads);
    call_tally_deinit(&resolver->tally);
}

static bool is_bare(const LoggedFrame *logged) {
    return logged->addressing == IN_PROCESS || logged->addressing == IN_PROGRAM ||
           logged->addressing == IN_SOME_FILE;
}

/* A file of this system may only have the name of the log's. */
static ResolvedFrame locate_in_logged_build(FrameResolver *resolver, const LoggedFrame *logged,
                                            Arena *arena) {
    ResolvedFrame resolved = locate_in_named_module(&resolver->finder, logged, arena);
    if (!resolved.found.is_presumed) return resolved;
    BuildMatch match = call_tally_judge(&resolver->tally, resolved.found.module);
    resolved.is_uncertain = match == BUILD_UNKNOWN && logged->is_summary;
    if (match != BUILD_DIFFERS) return resolved;
    return no_address(arena_printf(arena,
                                   "%s: is from another build than the log's, to judge by where "
                                   "its calls are; give the log's with --binary or --sysroot",
                                   resolved.found.code->path));
}

static ResolvedFrame locate(FrameResolver *resolver, const LoggedFrame *logged, Arena *arena) {
    const ModuleNote *image = finder_image_at(&resolver->finder, logged->address);
    if (image && logged->format == LOG_APPLE) {
        LoggedFrame in_image = {.addressing = FROM_LOAD_START,
                                .module = image->module,
                                .offset = logged->address - image->start};
        return locate_in_named_module(&resolver->finder, &in_image, arena);
    }
    return is_bare(logged) ? locate_bare_address(resolver, logged, arena)
                           : locate_in_logged_build(resolver, logged, arena);
}

/* An oops lists the place of its fault again, among the return addresses. On arm64, older kernels
 * do not mark the instruction that an exception interrupted. */
static FrameKind kind_in_kernel(FrameResolver *resolver, const LoggedFrame *logged) {
    uint64_t place = hash_combine(hash_str(logged->symbol), logged->offset);
    bool follows_entry = resolver->follows_trampoline;
    resolver->follows_trampoline = is_kernel_exception_entry(logged->symbol);
    if (logged->kind == FRAME_INTERRUPTED) resolver->kernel_fault = place;
    else if (follows_entry || place == resolver->kernel_fault) return FRAME_EXACT;
    return logged->kind;
}

/* A sanitizer's report, glog's and Go's give the program counter first, and then in the stack. Only
 * the first repeat counts, since in a recursion it may be a return address too. */
static bool repeats_program_counter(FrameResolver *resolver, const LoggedFrame *logged) {
    bool repeats = logged->address && logged->address == resolver->program_counter;
    if (repeats) resolver->program_counter = 0;
    else if (logged->kind == FRAME_INTERRUPTED &&
             (logged->format == LOG_ADDRESS || logged->format == LOG_GLOG))
        resolver->program_counter = logged->address;
    return repeats;
}

static bool is_trampoline(const FrameResolver *resolver, const LoggedFrame *logged,
                          const ResolvedFrame *resolved) {
    const Mapping *mapping =
        is_bare(logged) ? mappings_find(&resolver->finder.mappings, logged->address) : NULL;
    if (is_vdso(mapping ? str_of(mapping->path) : logged->module.path) ||
        is_trampoline_name(logged->symbol))
        return true;
    return resolved->count && is_trampoline_at(resolved->found.module, resolved->addresses[0]);
}

/* Go makes it look as if the interrupted instruction had called one of these. */
static bool is_go_signal_entry(const LoggedFrame *logged, const ResolvedFrame *resolved) {
    if (!resolved->count || logged->format != LOG_GO) return false;
    const Symbol *symbol = symbol_map_find(module_symbols(resolved->found.module, SYMBOLS_OF_CODE),
                                           resolved->addresses[0] - 1);
    Str name = str_of(symbol ? symbol->name : NULL);
    return str_starts_with(name, "runtime.sigpanic") || str_is(name, "runtime.asyncPreempt.abi0");
}

/* What a frame that the log takes for a return address really is. */
static FrameKind kind_of_return(FrameResolver *resolver, const LoggedFrame *logged,
                                const ResolvedFrame *resolved) {
    if (is_trampoline(resolver, logged, resolved)) {
        resolver->follows_trampoline = true;
        return FRAME_EXACT;
    }
    resolver->follows_trampoline = is_go_signal_entry(logged, resolved);
    if (resolved->count != 1) return FRAME_RETURN;
    const ObjectFile *code = resolved->found.code;
    if (logged->is_return_only_on_x86 && code->machine != MACHINE_X86_64 &&
        code->machine != MACHINE_I386)
        return FRAME_IN_CALL;
    if (call_before(code, resolved->addresses[0]) != CALL_ABSENT) return FRAME_RETURN;
    if (call_before(code, resolved->addresses[0] + 1) == CALL_PRESENT) return FRAME_IN_CALL;
    /* The frame before may be a trampoline, in a file that is not at hand. */
    bool is_in_stack = logged->format != LOG_ADDRESS;
    return is_in_stack && !resolver->follows_caller ? FRAME_INTERRUPTED : FRAME_EXACT;
}

static FrameKind settle_kind(FrameResolver *resolver, const LoggedFrame *logged,
                             const ResolvedFrame *resolved) {
    if (logged->addressing == FROM_KALLSYMS) return kind_in_kernel(resolver, logged);
    bool follows_trampoline = resolver->follows_trampoline;
    resolver->follows_trampoline = false;
    if (repeats_program_counter(resolver, logged)) return FRAME_INTERRUPTED;
    if (logged->kind != FRAME_RETURN) return logged->kind;
    return follows_trampoline ? FRAME_INTERRUPTED : kind_of_return(resolver, logged, resolved);
}

/* Whether a frame that may be ordinary text is to be taken for that. */
static bool is_ordinary_text(const FrameResolver *resolver, const LoggedFrame *logged,
                             const ResolvedFrame *resolved) {
    return logged->is_doubtful && resolved->count == 0 &&
           !(is_bare(logged) && mappings_find(&resolver->finder.mappings, logged->address));
}

ResolvedFrame resolve_frame(FrameResolver *resolver, const LoggedFrame *logged, Arena *arena) {
    ResolvedFrame resolved =
        logged->has_source ? no_address(NULL) : locate(resolver, logged, arena);
    if (is_ordinary_text(resolver, logged, &resolved)) {
        if (logged->kind == FRAME_INTERRUPTED) repeats_program_counter(resolver, logged);
        if (logged->addressing != IN_PROCESS) resolver->follows_caller = false;
        return no_address(NULL);
    }
    FrameKind kind = settle_kind(resolver, logged, &resolved);
    resolver->follows_caller = resolved.count && kind != FRAME_EXACT;
    resolved.is_interrupted = kind == FRAME_INTERRUPTED && !resolved.is_uncertain;
    for (size_t i = 0; i < resolved.count; i++) resolved.addresses[i] -= kind == FRAME_RETURN;
    if (resolved.count != 1) return resolved;
    const ObjectFile *file = module_binary(resolved.found.module);
    if (is_code_address(file, resolved.addresses[0])) return resolved;
    if (logged->is_doubtful) return no_address(NULL);
    return no_address(arena_printf(arena,
                                   "%s: has no code at 0x%" PRIx64 "; is it the log's build?",
                                   file->path, resolved.addresses[0]));
}
