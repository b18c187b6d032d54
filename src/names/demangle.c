#include "names/demangle.h"

#include "names/stalls.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

typedef int Demangler(const char *name, int options, demangle_callbackref emit, void *context);

typedef struct {
    Buffer *out;
    size_t start, limit;
    bool is_rust;
    jmp_buf too_long;
} Sink;

static bool is_ascii(const char *text, size_t size) {
    while (size && (uint8_t)text[size - 1] < 0x80) size--;
    return size == 0;
}

/* libiberty's callback has no way to say stop, so it is left by a jump. Not while it hands over a
 * Rust name that it decoded from Punycode, though, since that is on the heap. */
static void append_piece(const char *piece, size_t size, void *context) {
    Sink *sink = context;
    bool is_full = sink->out->failed || sink->out->size - sink->start + size > sink->limit;
    if (is_full && (!sink->is_rust || is_ascii(piece, size))) longjmp(sink->too_long, 1);
    buffer_bytes(sink->out, piece, size);
}

static bool try_demangler(Demangler *demangler, const char *name, int options, Buffer *out) {
    Sink sink = {.out = out,
                 .start = out->size,
                 .limit = MIN(DEMANGLE_MAX_GROWTH * strlen(name), DEMANGLE_MAX_OUTPUT),
                 .is_rust = demangler == rust_demangle_callback};
    if (setjmp(sink.too_long) == 0) {
        if (demangler(name, options, append_piece, &sink)) return true;
    }
    out->size = sink.start;
    return false;
}

static bool try_rust(Str name, int options, Buffer *out) {
    /* A legacy name ends with a hash, and this finds that out sooner than the demangler does. */
    if (!str_starts_with(name, "_R") && !strstr(name.data, "17h")) return false;
    /* It may be trusted with a name that it still accepts once disarmed. */
    char disarmed[DEMANGLE_MAX_INPUT + 1];
    if (disarm_rust_binders(name, disarmed)) {
        size_t start = out->size;
        if (!try_demangler(rust_demangle_callback, disarmed, options, out)) return false;
        out->size = start;
    }
    return try_demangler(rust_demangle_callback, name.data, options, out);
}

/* The demangler's own limit refuses any name over 1 KiB, which real templates pass. */
static bool try_cplusplus(Str name, int options, Buffer *out) {
    options |= DMGL_NO_RECURSE_LIMIT;
    return !has_endless_pack(name, options) &&
           try_demangler(cplus_demangle_v3_callback, name.data, options, out);
}

bool demangle(Buffer *out, Str name, DemangleDetail detail) {
    /* A symbol's version, or "@plt", is no part of the mangling. */
    Str mangled = str_take(name, str_find_char(name, '@'));
    bool plausible = str_starts_with(mangled, "_Z") || str_starts_with(mangled, "_R") ||
                     str_starts_with(mangled, "_GLOBAL_");
    if (plausible && mangled.size <= DEMANGLE_MAX_INPUT) {
        char text[DEMANGLE_MAX_INPUT + 1];
        memcpy(text, mangled.data, mangled.size);
        text[mangled.size] = '\0';
        mangled.data = text;
        int options = DMGL_ANSI | (detail == DEMANGLE_FULL ? DMGL_PARAMS : 0);
        /* Rust goes first, since its legacy names are valid C++ names too. */
        if (try_rust(mangled, options, out) || try_cplusplus(mangled, options, out)) {
            buffer_str(out, str_skip(name, mangled.size));
            return true;
        }
    }
    buffer_str(out, name);
    return false;
}
