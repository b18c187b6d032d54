/* What the tools that look at a process from outside print: debuggers and crash reporters. */
#include "stacktrace/formats/families.h"

/*     #3  0x0000000000401206 in ?? ()
 *     #4  0x00007ffff7fbc0ff in hidden () from /opt/libback.so
 *     #5  0x00007ffff7fbc11c in call_back (f=0x401206) at library.c:9 */
bool find_gdb(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from), before;
    const char *start;
    uint64_t number;
    *logged = (LoggedFrame){LOG_GDB, .addressing = IN_PROCESS};
    if (!seek_frame_number(&rest, &start, &number)) return false;
    const char *digits = rest.data;
    if (!str_consume(&rest, "0x") || !str_consume_hex(&rest, &logged->address) ||
        !str_consume(&rest, " in ") || !str_contains(rest, " ("))
        return false;
    logged->kind = number ? FRAME_RETURN : FRAME_INTERRUPTED;
    logged->text = str_between(digits, line.data + line.size);
    logged->has_source = ends_with_line_number(rest);
    if (seek_marker(line, &rest, ") from ", &before)) {
        str_consume(&rest, "target:");
        logged->module.path = str_trim(rest);
    }
    return true;
}

/*     ==412==    at 0x10939A: ??? (in /opt/server)
 *     ==412==    by 0x48530FE: hidden (library.c:4)
 *
 * valgrind has already stepped back into the call. */
bool find_valgrind(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from), before;
    *logged = (LoggedFrame){LOG_VALGRIND, .addressing = IN_PROCESS, .is_always_moved = true};
    if (!seek_marker(line, &rest, " 0x", &before) || !str_consume_hex(&rest, &logged->address) ||
        !str_consume(&rest, ": "))
        return false;
    logged->text = str_between(before.data + before.size + 1, line.data + line.size);
    logged->kind = str_ends_with(before, "at") ? FRAME_INTERRUPTED : FRAME_IN_CALL;
    if (!(drop_last(&before, " at") || drop_last(&before, " by")) ||
        !str_ends_with(str_trim_right(before), "=="))
        return false;
    if (seek_marker(line, &rest, " (in ", &before))
        logged->module.path = str_take(rest, str_find_last_char(rest, ')'));
    /* Those with no file have their source already, or are a wrong guess at a frame. */
    logged->is_doubtful = logged->module.path.size == 0;
    return true;
}

/* Breakpad prints return addresses for x86, and for other processors the call's own address. */
static LoggedFrame breakpad_frame(uint64_t number, Str module, Str symbol, uint64_t offset) {
    return (LoggedFrame){LOG_BREAKPAD,
                         .addressing = symbol.size ? FROM_SYMBOL : FROM_LOAD_START,
                         .kind = number ? FRAME_RETURN : FRAME_INTERRUPTED,
                         .module.path = module,
                         .symbol = symbol,
                         .offset = offset,
                         .is_return_only_on_x86 = true};
}

/* Takes a frame's number from the end of `s`. The end of a time, as in 12:00:01, is none. */
static bool take_frame_number(Str s, uint64_t *number) {
    return take_last_number(&s, number) && (!s.size || strchr(" >\"`", s.data[s.size - 1]));
}

/* Finds the last frame's number that two spaces follow, and leaves the rest of `s` in `after`. */
static bool seek_column_number(Str s, uint64_t *number, Str *after) {
    bool found = false;
    for (Str rest = s, before; seek_marker(s, &rest, "  ", &before);) {
        uint64_t candidate;
        if (!take_frame_number(before, &candidate)) continue;
        found = true;
        *number = candidate;
        *after = str_trim(rest);
    }
    return found && after->size;
}

/*      0  libgame.so + 0x1139
 *      1  libgame.so!mid + 0xe
 *
 * From minidump_stackwalk. */
bool find_breakpad(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from), before, place;
    uint64_t number, offset;
    if (!seek_marker(line, &rest, " + 0x", &before) || !str_consume_hex(&rest, &offset) ||
        (rest.size && is_log_word_char(*rest.data)) || str_starts_with(rest, "]") ||
        !seek_column_number(before, &number, &place))
        return false;
    Str module = str_cut(&place, '!');
    *logged = breakpad_frame(number, module, place, offset);
    logged->text = str_between(module.data, rest.data);
    return true;
}

/*     THREAD|FRAME|MODULE|FUNCTION|FILE|LINE|0xOFFSET
 *
 * From minidump_stackwalk -m. */
bool find_breakpad_row(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from), before;
    uint64_t number, offset;
    do {
        if (!seek_marker(line, &rest, "|", &before)) return false;
    } while (!take_last_number(&before, &number) || !str_consume_decimal(&rest, &number) ||
             !str_consume(&rest, "|"));
    Str module = str_cut(&rest, '|');
    Str function = str_cut(&rest, '|');
    bool has_source = str_cut(&rest, '|').size != 0;
    str_cut(&rest, '|');
    if (!module.size || !str_consume(&rest, "0x") || !str_consume_hex(&rest, &offset)) return false;
    *logged = breakpad_frame(number, module, function, offset);
    logged->text = str_between(module.data, rest.data);
    logged->has_source = has_source;
    return true;
}

/* "0x104a88000 + 17396", "Game + 17396" or "mid + 36", and then perhaps " (game.c:8)". */
static void read_apple_place(Str place, LoggedFrame *logged) {
    Str base;
    if (!seek_marker(place, &place, " + ", &base) || !str_consume_decimal(&place, &logged->offset))
        return;
    if (str_starts_with(base, "0x") || str_equal(base, logged->module.path)) {
        logged->addressing = FROM_LOAD_START;
    } else {
        logged->addressing = FROM_SYMBOL;
        logged->symbol = base;
    }
}

/* The name between a frame's number and its address. One with spaces in it shows by the gap before
 * it, which a long number closes. */
static bool take_apple_module(Str before, Str *name) {
    uint64_t number;
    Str rest = before = str_trim_right(before);
    *name = take_last(&rest, is_log_path_char);
    if (!take_frame_number(str_trim_right(rest), &number) &&
        !seek_column_number(before, &number, name))
        return false;
    return name->size && !str_ends_with(*name, ":") && !str_ends_with(*name, "=") &&
           !str_to_decimal(*name, &number);
}

/*     1   Game        0x0000000104a8c3f4 0x104a88000 + 17396
 *     2   Game        0x0000000104a8c410 mid + 36
 *     3  clang        0x00005634d2c32183
 *
 * Apple's crash reports and backtrace_symbols(). LLVM's tools copy the layout when they have no
 * symbolizer. A heading says whether the first frame is where the thread stopped. */
bool find_apple(Str line, size_t from, LoggedFrame *logged) {
    enum { LEAST_DIGITS = 8 };
    Str rest = str_skip(line, from), before, name;
    *logged = (LoggedFrame){LOG_APPLE, .addressing = IN_PROCESS};
    if (!seek_marker(line, &rest, " 0x", &before)) return false;
    Str digits = take_first(&rest, is_hex_char);
    if (digits.size < LEAST_DIGITS || !str_to_address(digits, &logged->address) ||
        (rest.size && *rest.data != ' '))
        return false;
    if (!take_apple_module(before, &name)) return false;
    logged->module.path = name;
    read_apple_place(str_trim(rest), logged);
    if (logged->addressing == IN_PROCESS && str_trim(rest).size) return false;
    logged->is_doubtful = str_is(name, "???") || logged->addressing == IN_PROCESS;
    logged->text = str_between(name.data, line.data + line.size);
    return true;
}
