/* Addresses in lines of no particular layout: bare ones, and MODULE+0xOFFSET. One line may have
 * both kinds, as Seastar's do. */
#include "stacktrace/formats/families.h"

#include <limits.h>

static bool is_module_char(char c) {
    return is_log_path_char(c) && !strchr("(),=", c);
}

static bool names_file(Str word) {
    return is_windows_file(word) || str_ends_with(word, ".so") || str_contains(word, ".so.") ||
           str_ends_with(word, ".dylib");
}

/* WinDbg's addresses have no 0x, and a ` between their halves. */
static bool starts_windbg_address(Str s) {
    enum { HALF_DIGITS = 8 };
    return take_first(&s, is_hex_char).size >= HALF_DIGITS;
}

/* Whether the frame is numbered 0: "#0", "#0:", or WinDbg's "00" before the stack pointer. */
static bool is_first_frame(Str before) {
    for (Str rest = before, start; seek_marker(before, &rest, "00 ", &start);)
        if ((!start.size || strchr(" >", start.data[start.size - 1])) &&
            starts_windbg_address(rest))
            return true;
    before = str_trim_right(before);
    drop_last(&before, ":");
    return str_ends_with(before, "#0") || str_ends_with(before, "#00");
}

/* Takes MODULE or MODULE!SYMBOL from the end of `before`. A symbol of C++ may have any character.
 */
static Str take_place(Str *before) {
    const char *end = before->data + before->size;
    Str plain = *before, word = take_last(&plain, is_module_char);
    size_t bang = str_find_last_char(*before, '!');
    Str symbol = str_skip(*before, bang == STR_NONE ? before->size : bang + 1);
    if (names_file(word) || has_marker(symbol, "+0x") || str_starts_with(symbol, " ") ||
        !(has_marker(symbol, "<") || has_marker(symbol, "::"))) {
        *before = plain;
        return word;
    }
    before->size = bang;
    return str_between(take_last(before, is_module_char).data, end);
}

/* Besides its stacks, WinDbg writes "game!mid+0xe:" above the current instruction, and
 * "jne game!mid+0x90 (00007ff6`1234a070)" in it. */
static FrameKind kind_of_offset(Str before, Str rest) {
    if (ends_with_program_counter(before) || has_marker(before, "ExceptionAddress: "))
        return FRAME_INTERRUPTED;
    bool is_target = str_consume(&rest, " (") && starts_windbg_address(rest);
    return is_first_frame(before) || is_target || str_is(str_trim(rest), ":") ? FRAME_EXACT
                                                                              : FRAME_RETURN;
}

/*     game.dll+0x1a2b     game!mid+0xe     game+0x1a2b     /lib/libc.so.6+0x3c04f
 *
 * `before` ends with the module. An offset from anything else is no frame: Go's follows a line, and
 * that of WinDbg's inlined call does not count from the symbol that it names. */
static bool read_offset(Str before, Str rest, bool is_spaced, LoggedFrame *logged) {
    Str place = take_place(&before);
    if (str_ends_with(before, "!") || ends_with_line_number(place) || has_marker(before, "(Inline"))
        return false;
    Str symbol = place;
    Str path = str_cut(&symbol, '!');
    for (size_t colon; (colon = str_find(path, STR(":/"))) != STR_NONE;)
        path = str_skip(path, colon + 1);
    bool is_file = names_file(path) || starts_path(path);
    if (!path.size || (is_spaced && !is_file && !symbol.size)) return false;
    logged->format = !is_file || is_windows_file(path) ? LOG_WINDOWS : LOG_OFFSET;
    logged->addressing = symbol.size ? FROM_SYMBOL : FROM_LOAD_START;
    logged->module = (LoggedModule){path, .lacks_extension = !is_file};
    logged->symbol = symbol;
    logged->is_doubtful = !is_file || (starts_path(path) && !names_file(path));
    logged->kind = kind_of_offset(before, rest);
    logged->text.data = path.data;
    return true;
}

/* "0x… in /lib/libc.so.6", as Boost writes it, or "0x… raise (libc.so.6)". */
static Str module_after(Str rest) {
    rest = str_trim(str_take(rest, str_find(rest, STR("0x"))));
    if (str_ends_with(rest, "+")) return (Str){0};
    drop_last(&rest, ")");
    Str word = take_last(&rest, is_module_char);
    return names_file(word) || (starts_path(word) && str_is(rest, "in ")) ? word : (Str){0};
}

/* It is taken for a return address, unless it is labelled as the program counter or as frame 0. */
static bool read_address(Str before, Str rest, LoggedFrame *logged) {
    if (before.size && is_log_word_char(before.data[before.size - 1])) return false;
    logged->address = logged->offset;
    logged->text.data = before.data + before.size;
    logged->module.path = module_after(rest);
    Str label = str_trim_right(before);
    if (str_ends_with(label, "Fault offset:")) {
        /* Windows' event log names the module on a line before. */
        *logged = (LoggedFrame){LOG_WINDOWS, logged->text, FROM_LOAD_START, FRAME_INTERRUPTED,
                                .offset = logged->offset};
    } else if (ends_with_program_counter(before) && !str_ends_with(before, "saved rip = ")) {
        /* What a sanitizer's own check finds is "at pc", which is past its call to report that. */
        logged->kind = str_ends_with(before, " at pc ") ? FRAME_EXACT : FRAME_INTERRUPTED;
    } else if (is_first_frame(before)) {
        logged->kind = FRAME_EXACT;
    }
    /* "libgame.so 0x1139" and "(offset 0x1000)" count from a module's start. */
    Str word = take_last(&label, is_module_char);
    drop_last(&word, ":");
    bool is_offset = (names_file(word) && !has_marker(word, "+0x")) || str_is(word, "offset");
    return logged->addressing != IN_PROCESS || !is_offset;
}

/* A line that is one address, even without its 0x. */
static bool read_lone_address(Str line, LoggedFrame *logged) {
    enum { LEAST_DIGITS_WITHOUT_PREFIX = 4 };
    *logged = (LoggedFrame){LOG_ADDRESS, str_trim(line), .addressing = IN_PROCESS};
    logged->is_doubtful = !str_starts_with(logged->text, "0x");
    return logged->text.size >= LEAST_DIGITS_WITHOUT_PREFIX &&
           str_to_address(line, &logged->address);
}

bool find_loose(Str line, size_t from, LoggedFrame *logged) {
    if (from == 0 && read_lone_address(line, logged)) return true;
    /* As in "#1 0x4005d6 in main server.c:12". */
    if (ends_with_line_number(line) && has_marker(line, " in ")) return false;
    Str rest = str_skip(line, from);
    const char *marker = has_marker(rest, "[<") ? "[<" : "0x";
    for (Str before; seek_marker(line, &rest, marker, &before);) {
        *logged = (LoggedFrame){LOG_ADDRESS, .addressing = IN_PROCESS, .is_doubtful = true};
        if (!consume_log_number(&rest, &logged->offset) ||
            (rest.size && is_log_word_char(*rest.data)))
            continue;
        /* So that a long line of numbers is not searched from its start for each. */
        before = str_skip(before, before.size - MIN(before.size, PATH_MAX));
        bool is_spaced = drop_last(&before, " + ") || drop_last(&before, " +");
        if (is_spaced || drop_last(&before, "+") ? !read_offset(before, rest, is_spaced, logged)
                                                 : !read_address(before, rest, logged))
            continue;
        logged->text = str_between(logged->text.data, rest.data);
        return true;
    }
    return false;
}
