#include "names/names.h"

#include "names/demangle.h"

/* Takes what follows a backslash: up to three octal digits, `x` and hexadecimal ones, or
 * a letter. */
static char take_escape(Str *text) {
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
    char first = text->data[0];
    int base = first == 'x' ? 16 : 8, value = 0;
    size_t size = first == 'x';
    for (; size < MIN(text->size, 3); size++) {
        int digit = hex_digit_value(text->data[size]);
        if (digit < 0 || digit >= base) break;
        value = value * base + digit;
    }
    *text = str_skip(*text, MAX(size, 1));
    if (size) return (char)value;
    const char *letter = memchr(letters, first, sizeof letters - 1);
    return (char)(letter ? controls[letter - letters] : first);
}

void name_append_unquoted(Buffer *out, Str text) {
    if (!str_consume(&text, "\"")) {
        buffer_str(out, text);
        return;
    }
    text.size -= str_ends_with(text, "\"");
    while (text.size) {
        buffer_str(out, str_cut(&text, '\\'));
        if (text.size) buffer_char(out, take_escape(&text));
    }
}

bool label_is_local(Str name) {
    if (name.size == 0 || to_lower(name.data[0]) != 'l')
        return str_starts_with(name, ".L") || (name.size && is_digit(name.data[0]));
    /* Mach-O's have no dot. */
    static const char *const numbered[] = {"Ltmp", "Lloh", "LBB", "LCPI", "lCPI", "LJTI", "lJTI"};
    for (size_t i = 0; i < COUNT_OF(numbered); i++)
        if (str_consume(&name, numbered[i])) return name.size && is_digit(name.data[0]);
    return str_starts_with(name, "Lfunc_") || str_starts_with(str_skip(name, 1), "_.");
}

bool name_append_readable(Buffer *out, Str symbol) {
    return demangle(out, symbol, DEMANGLE_FULL);
}

/* Copies `name` to `out`, which may be where it is, and returns the new size. */
static size_t drop_arguments(char *out, Str name) {
    size_t size = 0, depth = 0;
    while (name.size) {
        size_t keep = 1;
        if (str_consume(&name, "[abi:")) {
            str_cut(&name, ']');
            continue;
        }
        if (str_starts_with(name, "operator")) {
            keep = strlen("operator");
            while (keep < name.size && name.data[keep] && strchr("<=>-", name.data[keep])) keep++;
        } else if (str_starts_with(name, "->")) {
            keep = 2;
        } else if (name.data[0] == '<' && (depth || size)) {
            /* A leading one is Rust's `<T as Trait>::f`, which would be left with no type. */
            depth++;
        } else if (name.data[0] == '>' && depth) {
            name = str_skip(name, 1);
            /* What Rust's `f::<T>` and the demangler's `operator< <T>` leave behind. */
            if (--depth == 0 && str_ends_with((Str){out, size}, "::")) size -= 2;
            if (depth == 0 && str_ends_with((Str){out, size}, " ")) size--;
            continue;
        }
        if (depth == 0) {
            memmove(out + size, name.data, keep);
            size += keep;
        }
        name = str_skip(name, keep);
    }
    return size;
}

static void drop_arguments_from(Buffer *out, size_t start) {
    if (out->size > start)
        out->size = start + drop_arguments(out->data + start, str_skip(buffer_view(out), start));
}

void name_append_without_arguments(Buffer *out, Str name) {
    size_t start = out->size;
    buffer_str(out, name);
    drop_arguments_from(out, start);
}

void name_append_short(Buffer *out, Str symbol) {
    size_t start = out->size;
    demangle(out, symbol, DEMANGLE_NAME_ONLY);
    drop_arguments_from(out, start);
}

Str name_original(Str symbol) {
    static const char *const suffixes[] = {".cold",    ".constprop",  ".isra.",
                                           ".part.",   ".llvm.",      ".lto_priv",
                                           ".__uniq.", ".localalias", ".specialized"};
    size_t version = str_find_char(symbol, '@');
    if (version) symbol = str_take(symbol, version);
    for (size_t at = 1; at < symbol.size; at++) {
        if (symbol.data[at] != '.') continue;
        for (size_t i = 0; i < COUNT_OF(suffixes); i++)
            if (str_starts_with(str_skip(symbol, at), suffixes[i])) return str_take(symbol, at);
    }
    return symbol;
}

bool name_never_returns(Str symbol) {
    static const char *const names[] = {"abort",
                                        "exit",
                                        "_exit",
                                        "_Exit",
                                        "longjmp",
                                        "siglongjmp",
                                        "__longjmp_chk",
                                        "panic",
                                        "__assert_fail",
                                        "__stack_chk_fail",
                                        "__stack_chk_fail_local",
                                        "__chk_fail",
                                        "pthread_exit",
                                        "_Unwind_Resume",
                                        "__cxa_throw",
                                        "__cxa_rethrow",
                                        "__cxa_bad_cast",
                                        "__cxa_bad_typeid",
                                        "__cxa_call_unexpected",
                                        "__cxa_end_cleanup",
                                        "__cxa_throw_bad_array_new_length",
                                        "__clang_call_terminate",
                                        "_ZSt9terminatev"};
    static const char *const parts[] = {
        "__throw_",           "__glibcxx_assert_fail",  "4core9panicking",
        "handle_alloc_error", "7raw_vec12handle_error", "capacity_overflow",
        "unwrap_failed",      "expect_failed",          "_index_fail",
        "_index_len_fail",    "_index_order_fail",      "slice_error_fail"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_is(symbol, names[i])) return true;
    for (size_t i = 0; str_starts_with(symbol, "_") && i < COUNT_OF(parts); i++)
        if (str_contains(symbol, parts[i])) return true;
    return false;
}
