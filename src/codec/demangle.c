#include "codec/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

typedef int Demangler(const char *name, int options, demangle_callbackref emit, void *context);

typedef struct {
    Buffer *out;
    size_t start;
    jmp_buf too_long;
} Sink;

/* libiberty's callback has no way to say stop, so it is left by a jump. */
static void append_piece(const char *piece, size_t size, void *context) {
    Sink *sink = context;
    if (sink->out->failed || sink->out->size - sink->start + size > DEMANGLE_MAX_OUTPUT)
        longjmp(sink->too_long, 1);
    buffer_bytes(sink->out, piece, size);
}

static bool try_demangler(Demangler *demangler, const char *name, int options, Buffer *out) {
    Sink sink = {.out = out, .start = out->size};
    if (setjmp(sink.too_long) == 0) {
        if (demangler(name, options, append_piece, &sink)) return true;
    }
    out->size = sink.start;
    return false;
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
        int options = DMGL_ANSI | (detail == DEMANGLE_FULL ? DMGL_PARAMS : 0);
        /* Rust goes first, since its legacy names are valid C++ names too. The C++ demangler's own
         * limit refuses any name over 1 KiB, which real templates pass. */
        if (try_demangler(rust_demangle_callback, text, options, out) ||
            try_demangler(cplus_demangle_v3_callback, text, options | DMGL_NO_RECURSE_LIMIT, out)) {
            buffer_str(out, str_skip(name, mangled.size));
            return true;
        }
    }
    buffer_str(out, name);
    return false;
}
