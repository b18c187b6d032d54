#include "inputs/function.h"

#include "base/arena_text.h"
#include "names/identity.h"
#include "names/names.h"
#include "names/short.h"

/* Sets `count` to 0 when memory runs out. */
static const FunctionHost *copy_hosts(Arena *arena, const FunctionHost *hosts, uint32_t *count) {
    FunctionHost *copies = *count ? arena_new(arena, FunctionHost, *count) : NULL;
    if (!copies) *count = 0;
    for (size_t i = 0; i < *count; i++)
        copies[i] = (FunctionHost){arena_text_or_null(arena, hosts[i].linkage_name),
                                   arena_text_or_null(arena, hosts[i].identity)};
    return copies;
}

Function function_copy(Arena *arena, const Function *function) {
    Function copy = *function;
    copy.linkage_name = arena_text_or_null(arena, function->linkage_name);
    bool is_plain = function->name && str_is(str_of(function->linkage_name), function->name);
    copy.name = is_plain ? copy.linkage_name : arena_text_or_null(arena, function->name);
    copy.file = arena_text_or_null(arena, function->file);
    copy.object = arena_text_or_null(arena, function->object);
    copy.absence = arena_text_or_null(arena, function->absence);
    copy.identity = arena_text_or_null(arena, function->identity);
    copy.hosts = copy_hosts(arena, function->hosts, &copy.host_count);
    copy.inlined_into = copy_hosts(arena, function->inlined_into, &copy.inlined_into_count);
    return copy;
}

const char *strata_absence_name(strata_absence absence) {
    static const char *const names[] = {
        [STRATA_ABSENCE_NONE] = "none",
        [STRATA_ABSENCE_INLINED] = "inlined",
        [STRATA_ABSENCE_MERGED] = "merged",
        [STRATA_ABSENCE_SAME_CODE] = "same-code",
        [STRATA_ABSENCE_UNIT_FAILED] = "unit-failed",
        [STRATA_ABSENCE_NOT_COMPILED] = "not-compiled",
    };
    return (size_t)absence < COUNT_OF(names) ? names[absence] : NULL;
}

/* How a reason names the functions that have the code. */
typedef struct {
    size_t limit;
    void (*append_bare)(Buffer *out, Str symbol);
    void (*append_whole)(Buffer *out, Str symbol);
} HostSpelling;

static void append_inlining_hosts(Buffer *out, const Function *function, HostSpelling spelling) {
    size_t count = function->host_count;
    for (size_t i = 0; i < count && i < spelling.limit; i++) {
        buffer_puts(out, i == 0 ? " into " : i + 1 == count ? " and " : ", ");
        spelling.append_bare(out, str_of(function->hosts[i].linkage_name));
    }
    if (spelling.limit && count > spelling.limit)
        buffer_printf(out, " and %zu more", count - spelling.limit);
}

static void append_absence(Buffer *out, const Function *function, HostSpelling spelling) {
    Str host = str_of(function->host_count ? function->hosts[0].linkage_name : NULL);
    switch (function->absence_kind) {
    case STRATA_ABSENCE_NONE: break;
    case STRATA_ABSENCE_INLINED:
        buffer_puts(out, "inlined");
        append_inlining_hosts(out, function, spelling);
        break;
    case STRATA_ABSENCE_MERGED:
        buffer_puts(out, "merged into ");
        spelling.append_whole(out, host);
        break;
    case STRATA_ABSENCE_SAME_CODE:
        buffer_puts(out, "same code as ");
        spelling.append_whole(out, name_original(host));
        break;
    case STRATA_ABSENCE_UNIT_FAILED: buffer_puts(out, "failed to compile"); break;
    case STRATA_ABSENCE_NOT_COMPILED: buffer_puts(out, "not compiled ahead of time"); break;
    }
}

static void append_full_name(Buffer *out, Str symbol) {
    name_append_readable(out, symbol);
}

void function_append_absence(Buffer *out, const Function *function) {
    append_absence(out, function,
                   (HostSpelling){MAX_HOSTS_NAMED, name_append_bare, append_full_name});
}

void function_append_short_absence(Buffer *out, const Function *function, size_t host_limit) {
    append_absence(out, function,
                   (HostSpelling){host_limit, short_name_append_bare, short_name_append_symbol});
}

void function_append_plain_identity(Buffer *out, Str symbol, const char *file) {
    identity_append(out, &(Identity){symbol, .file.path = str_of(file)});
}

void listing_identify_function(Listing *listing, size_t section, Str identity) {
    for (; section < listing->sections.count; section++) {
        if (listing->sections.items[section].kind != STRATA_SECTION_FUNCTION) continue;
        listing->sections.items[section].identity = arena_text(&listing->arena, identity);
        return;
    }
}
