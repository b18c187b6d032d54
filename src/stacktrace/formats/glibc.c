/* glibc's backtrace_symbols(), and the programs that lay its facts out in their own way. */
#include "stacktrace/formats/families.h"

/* What glibc puts in parentheses: `name+0x1a`, `+0x1a2b`, or nothing if the file is not moved. */
static bool read_glibc_place(Str inside, LoggedFrame *logged) {
    if (inside.size == 0) return true;
    Str digits = take_last(&inside, is_log_word_char);
    bool is_negative = drop_last(&inside, "-");
    if (!is_negative && !drop_last(&inside, "+")) return false;
    if (!consume_log_number(&digits, &logged->offset) || digits.size) return false;
    if (is_negative) logged->offset = -logged->offset;
    logged->symbol = inside;
    logged->addressing = inside.size ? FROM_SYMBOL : IN_FILE;
    return true;
}

/*     /lib/libc.so.6(+0x2724a) [0x7fed5912324a]        ./server() [0x401224]
 *     /lib/libc.so.6(raise+0x12)[0x7fed59123305]       ./server[0x401224] */
bool find_glibc(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek_marker(line, &rest, "[0x", &before);) {
        *logged = (LoggedFrame){LOG_GLIBC, .addressing = IN_FILE};
        if (!str_consume_hex(&rest, &logged->address) || !str_consume(&rest, "]")) continue;
        logged->offset = logged->address;
        if (str_ends_with(before, ") ")) before.size--;
        Str inside = {0};
        if (drop_last(&before, ")") &&
            !(take_parenthesized(&before, &inside) && read_glibc_place(inside, logged)))
            continue;
        if (!take_module(before, logged)) continue;
        logged->is_doubtful = inside.size == 0 && !starts_path(logged->module.path);
        logged->text = str_between(logged->module.path.data, rest.data);
        return true;
    }
    return false;
}

/* The same, from programs that print it without the address: `lib.so(+0x1a2b)`. */
bool find_short_glibc(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek_marker(line, &rest, "+0x", &before);) {
        *logged = (LoggedFrame){.format = LOG_GLIBC};
        if (!str_consume_hex(&rest, &logged->offset) || !str_consume(&rest, ")") ||
            !take_parenthesized(&before, &logged->symbol) || !take_module(before, logged))
            continue;
        Str path = logged->module.path;
        logged->addressing = logged->symbol.size ? FROM_SYMBOL : IN_FILE;
        logged->is_doubtful = !starts_path(path) && !str_contains(path, ".so");
        logged->text = str_between(path.data, rest.data);
        return true;
    }
    return false;
}

/*     (EE) 1: /usr/bin/Xorg (0x7fdfdfa9f000+0x451ee) [0x7fdfdfae41ee]
 *     (EE) 2: /usr/bin/Xorg (OsLookupColor+0x139) [0x5579c46410]
 *     (EE) 3: /usr/bin/Xorg (?+0x0) [0x5fac95e67c4d]
 *
 * Built with libunwind, Xorg prints as the address that of the function's start plus the offset
 * from the nearest symbol. So the address is not used. With "?" there is nothing else. */
bool find_xorg(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from), before, inside;
    *logged = (LoggedFrame){.format = LOG_XORG};
    if (!seek_marker(line, &rest, ") [0x", &before) || !take_first(&rest, is_hex_char).size ||
        !take_parenthesized(&before, &inside) || !drop_last(&before, " ") || inside.size == 0 ||
        !read_glibc_place(inside, logged) || !take_module(before, logged))
        return false;
    Str path = logged->spaced_path.size ? logged->spaced_path : logged->module.path;
    if (!starts_path(path) && !str_ends_with(str_between(line.data, path.data), ": ")) return false;
    if (str_starts_with(logged->symbol, "0x")) logged->addressing = FROM_LOAD_START;
    if (str_is(logged->symbol, "?")) logged->addressing = FROM_SYMBOL, logged->symbol.size = 0;
    logged->is_doubtful = !starts_path(path);
    logged->text = str_between(path.data, rest.data);
    return true;
}

/*     frame #1: c10::Error::Error(std::string) + 0x6c (0x7f3a1c03c050 in /opt/libc10.so)
 *     frame #2: <unknown function> + 0x1a2b (0x7f3a1c001a2b in /opt/libtorch.so)
 *
 * PyTorch's c10 takes backtrace_symbols()'s text apart, and demangles the name. */
bool find_c10(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from), prefix, place;
    uint64_t number;
    *logged = (LoggedFrame){LOG_C10, .addressing = FROM_SYMBOL};
    if (!seek_marker(line, &rest, "frame #", &prefix) || !str_consume_decimal(&rest, &number) ||
        !str_consume(&rest, ": ") || !seek_marker(rest, &rest, " (0x", &place) ||
        !str_consume_hex(&rest, &logged->address) || !str_consume(&rest, " in "))
        return false;
    size_t end = str_find_last_char(str_take(rest, str_find(rest, STR("frame #"))), ')');
    if (end == STR_NONE || !str_to_address(take_last(&place, is_log_word_char), &logged->offset) ||
        !drop_last(&place, " + "))
        return false;
    if (str_is(place, "<unknown function>")) logged->addressing = IN_FILE;
    else logged->symbol = place;
    logged->module.path = str_take(rest, end);
    logged->text = str_between(prefix.data + prefix.size, rest.data + end);
    return true;
}
