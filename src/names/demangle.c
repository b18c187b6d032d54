#include "names/demangle.h"

#include "base/arena.h"
#include "names/llvm_demangler.h"
#include "names/microsoft.h"
#include "names/parts.h"
#include "names/stalls.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

typedef int Demangler(const char *name, int options, demangle_callbackref emit, void *context);

typedef struct {
    Buffer *out;
    size_t start, limit;
    bool is_rust;
    jmp_buf too_long;
} DemanglerOutput;

static size_t output_limit(size_t input_size) {
    return MIN(DEMANGLE_MAX_GROWTH * input_size, DEMANGLE_MAX_OUTPUT);
}

static bool is_ascii(const char *text, size_t size) {
    while (size && (uint8_t)text[size - 1] < 0x80) size--;
    return size == 0;
}

/* libiberty's callback has no way to say stop, so it is left by a jump. Not while it hands over a
 * Rust name that it decoded from Punycode, though, since that is on the heap. */
static void append_piece(const char *piece, size_t size, void *context) {
    DemanglerOutput *output = context;
    bool is_full = output->out->failed || output->out->size - output->start + size > output->limit;
    if (is_full && (!output->is_rust || is_ascii(piece, size))) longjmp(output->too_long, 1);
    buffer_bytes(output->out, piece, size);
}

static bool try_demangler(Demangler *demangler, const char *name, int options, Buffer *out) {
    DemanglerOutput output = {.out = out,
                              .start = out->size,
                              .limit = output_limit(strlen(name)),
                              .is_rust = demangler == rust_demangle_callback};
    if (setjmp(output.too_long) == 0) {
        if (demangler(name, options, append_piece, &output)) return true;
    }
    out->size = output.start;
    return false;
}

static bool try_rust(Str name, int options, Buffer *out) {
    /* A legacy name ends with a hash, and this finds that out sooner than the demangler does. */
    if (!str_starts_with(name, "_R") && !strstr(name.data, "17h")) return false;
    /* A suspect name is given to the demangler only if that accepts its disarmed copy. */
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

static void *allocate_for_llvm(void *arena, size_t size) {
    return arena_allocate(arena, 1, size, _Alignof(max_align_t));
}

/* Appends " [clone .isra.0] [clone .cold]" for ".isra.0.cold", as libiberty does. */
static void append_clones(Buffer *out, Str suffix) {
    for (size_t size; suffix.size; suffix = str_skip(suffix, size)) {
        for (size = 1; size < suffix.size; size++)
            if (suffix.data[size] == '.' &&
                (size + 1 == suffix.size || !is_digit(suffix.data[size + 1])))
                break;
        buffer_printf(out, " [clone %.*s]", (int)size, suffix.data);
    }
}

static bool try_llvm(Str name, DemangleDetail detail, Buffer *out) {
    Str encoding = str_take(name, str_find_char(name, '.'));
    if (!str_starts_with(encoding, "_Z")) return false;
    Arena arena = {0};
    LlvmDemangling demangling = {
        encoding.data,           encoding.size,     detail == DEMANGLE_NAME_ONLY,
        output_limit(name.size), allocate_for_llvm, &arena};
    size_t size;
    const char *readable = llvm_demangle(&demangling, &size);
    if (readable) buffer_bytes(out, readable, size);
    if (readable && detail == DEMANGLE_FULL) append_clones(out, str_skip(name, encoding.size));
    out->failed |= arena.failed;
    arena_deinit(&arena);
    return readable;
}

/* Cuts the name that starts at `start` before its parameters. A thunk keeps them, as GNU's does. */
static void drop_signature(Buffer *out, size_t start) {
    if (out->failed) return;
    NameParts parts = name_parse(str_skip(buffer_view(out), start));
    if (!parts.prefix.size && parts.own.parameters.size)
        out->size = (size_t)(parts.own.parameters.data - out->data);
}

static bool try_microsoft(Str name, DemangleDetail detail, Buffer *out) {
    if (name.size > DEMANGLE_MAX_INPUT) return false;
    Str encoding = str_take(name, name_find_clone(name));
    Arena arena = {0};
    LlvmDemangling demangling = {encoding.data, encoding.size,
                                 .output_limit = output_limit(name.size), allocate_for_llvm,
                                 &arena};
    Str readable = {0};
    readable.data = llvm_demangle_microsoft(&demangling, &readable.size);
    /* MSVC replaces a long name with its hash, which is printed as it is. */
    bool is_read = readable.data && !str_equal(readable, encoding);
    if (is_read) {
        size_t start = out->size;
        (detail == DEMANGLE_AS_LLVM ? buffer_str : microsoft_name_respell)(out, readable);
        if (detail == DEMANGLE_NAME_ONLY) drop_signature(out, start);
        else append_clones(out, str_skip(name, encoding.size));
    }
    out->failed |= arena.failed;
    arena_deinit(&arena);
    return is_read;
}

bool demangle(Buffer *out, Str name, DemangleDetail detail) {
    if (str_starts_with(name, "?") && try_microsoft(name, detail, out)) return true;
    if (detail == DEMANGLE_AS_LLVM) detail = DEMANGLE_FULL;
    /* A symbol's version, or "@plt", is no part of the mangling. */
    Str mangled = str_take(name, str_find_char(name, '@'));
    Str version = str_skip(name, mangled.size);
    /* Mach-O puts an underscore before every symbol. */
    if (str_starts_with(mangled, "__Z") || str_starts_with(mangled, "__R"))
        mangled = str_skip(mangled, 1);
    bool plausible = str_starts_with(mangled, "_Z") || str_starts_with(mangled, "_R") ||
                     str_starts_with(mangled, "_GLOBAL_");
    if (plausible && mangled.size <= DEMANGLE_MAX_INPUT) {
        char text[DEMANGLE_MAX_INPUT + 1];
        memcpy(text, mangled.data, mangled.size);
        text[mangled.size] = '\0';
        mangled.data = text;
        int options = DMGL_ANSI | (detail == DEMANGLE_FULL ? DMGL_PARAMS : 0);
        /* Rust goes first, since its legacy names are valid C++ names too. LLVM goes last, so
         * that a name is spelled as GNU's tools spell it whenever they can. */
        if (try_rust(mangled, options, out) || try_cplusplus(mangled, options, out) ||
            try_llvm(mangled, detail, out)) {
            buffer_str(out, version);
            return true;
        }
    }
    buffer_str(out, name);
    return false;
}
