/* What the runtimes of languages, and libraries' signal handlers, print as a program dies. */
#include "stacktrace/formats/families.h"

#define PADDED_ADDRESS_DIGITS 16

/*     #1 0x55fa75f18a95 in f (/opt/server+0x153a95) (BuildId: c5b6)
 *     #1 <null> <null> (server+0x153a95)
 *     SUMMARY: AddressSanitizer: SEGV (/opt/server+0x153ac3)
 *     #1 0x000055fa75f18a96 f() (/opt/clang+0x153a96)
 *
 * The sanitizers have already stepped back into the call. The last line is from one of LLVM's own
 * tools, which have not. Only they pad the address. */
bool find_sanitizer(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from), before, path;
    const char *start;
    uint64_t number;
    bool is_summary = !seek_frame_number(&rest, &start, &number);
    if (is_summary) {
        rest = str_skip(line, from);
        if (!seek_marker(line, &rest, "SUMMARY: ", &before)) return false;
        start = before.data + before.size;
        number = 0;
    }
    *logged = (LoggedFrame){LOG_SANITIZER, .addressing = IN_FILE,
                            .kind = number ? FRAME_IN_CALL : FRAME_EXACT, .is_summary = is_summary};
    Str digits = str_consume(&rest, "0x") ? take_first(&rest, is_hex_char) : (Str){0};
    if (number == 0) str_consume_hex(&(Str){digits.data, digits.size}, &logged->address);
    if (digits.size == PADDED_ADDRESS_DIGITS && !str_starts_with(rest, " in ") &&
        !str_starts_with(rest, "  "))
        logged->format = LOG_LLVM, logged->kind = FRAME_RETURN;
    while (seek_marker(line, &rest, "+0x", &before)) {
        if (!str_consume_hex(&rest, &logged->offset) || !str_consume(&rest, ")")) continue;
        if (!take_parenthesized(&before, &path) || !str_ends_with(before, " ")) return false;
        logged->module.architecture = take_architecture(&path);
        logged->module.path = path;
        if (str_consume(&rest, " (BuildId: ")) logged->module.build = leading_build_id(rest);
        logged->text = str_between(start, rest.data);
        return path.size != 0;
    }
    return false;
}

/*     C  [libgame.so+0x1110]  leaf+0x17
 *     V  [libjvm.so+0x8c152f]  JNI_CreateJavaVM+0x4f
 *
 * The native frames of the JVM's hs_err file. A heading says which of them is the fault. */
bool find_jvm(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek_marker(line, &rest, " [", &before);) {
        before = str_trim_right(before);
        Str kind = take_last(&before, is_log_word_char), path, inside = rest;
        *logged = (LoggedFrame){LOG_JVM, .addressing = FROM_LOAD_START};
        if (!(str_is(kind, "C") || str_is(kind, "V")) ||
            !seek_marker(inside, &inside, "+0x", &path) || str_contains(path, "]") ||
            !str_consume_hex(&inside, &logged->offset) || !str_consume(&inside, "]"))
            continue;
        logged->module.path = path;
        logged->symbol = str_trim(inside);
        logged->text = str_between(kind.data, inside.data);
        return true;
    }
    return false;
}

/*         /src/main.go:7 +0x19 fp=0xc000088f68 sp=0xc000088f50 pc=0x457c99
 *
 * Go steps back to choose the line, but prints the address as it was. */
bool find_go(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from), before;
    *logged = (LoggedFrame){LOG_GO, .addressing = IN_PROCESS};
    if (!seek_marker(line, &rest, " sp=0x", &before) || !take_first(&rest, is_hex_char).size ||
        !str_consume(&rest, " pc="))
        return false;
    const char *start = rest.data;
    if (!consume_log_number(&rest, &logged->address)) return false;
    logged->text = str_between(start, rest.data);
    return true;
}

/*       11:     0x55564b8f4db6 - server::leaf::hcb0e24b4277e937a
 *       12:     0x55564b8f4e4d - <unknown>
 *
 * With RUST_BACKTRACE=full. The short form has no addresses, and "0x… - 0x…" is a range. */
bool find_rust(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek_marker(line, &rest, " 0x", &before);) {
        *logged = (LoggedFrame){LOG_RUST, .addressing = IN_PROCESS};
        const char *start = before.data + before.size + 1;
        before = str_trim_right(before);
        uint64_t number;
        if (!str_consume_hex(&rest, &logged->address) || !str_starts_with(rest, " - ") ||
            str_starts_with(str_trim_left(str_skip(rest, 2)), "0x") || !drop_last(&before, ":") ||
            !take_last_number(&before, &number))
            continue;
        logged->text = str_between(start, rest.data);
        return true;
    }
    return false;
}

/* Steps past an @ that is set off as a column, as it is not in "object @ 0x1000". */
static bool seek_at_sign(Str line, Str *rest, Str *before) {
    while (seek_marker(line, rest, "@ ", before)) {
        bool is_padded = str_starts_with(*rest, " ") || str_ends_with(*before, "  ");
        *rest = str_trim_left(*rest);
        if (is_padded || str_trim(*before).size == 0 || str_ends_with(*before, ": ")) return true;
    }
    return false;
}

/*     PC: @           0x401147 (unknown)
 *         @           0x40115c main
 *
 * glog's and abseil's. glog lists the fault again among the return addresses. */
bool find_glog(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek_at_sign(line, &rest, &before);) {
        *logged = (LoggedFrame){LOG_GLOG, .addressing = IN_PROCESS};
        const char *start = rest.data;
        if (!str_consume(&rest, "0x") || !str_consume_hex(&rest, &logged->address) ||
            (rest.size && *rest.data != ' '))
            continue;
        if (ends_with_program_counter(before)) logged->kind = FRAME_INTERRUPTED;
        logged->text = str_between(start, rest.data);
        return true;
    }
    return false;
}

/*         @ 000000000009c973 pthread_kill
 *         @ 000000000098e3c5 (unknown)
 *
 * folly takes the load address off, and does not say whose it was. In a signal handler it also
 * steps back, which a second step does not undo. */
bool find_folly(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek_at_sign(line, &rest, &before);) {
        *logged =
            (LoggedFrame){LOG_FOLLY, take_first(&rest, is_hex_char), .addressing = IN_SOME_FILE};
        if (logged->text.size != PADDED_ADDRESS_DIGITS || !str_consume(&rest, " ") ||
            !str_to_address(logged->text, &logged->address))
            continue;
        if (!str_starts_with(rest, "(") || str_starts_with(rest, "(anonymous"))
            logged->symbol = str_trim(rest);
        return true;
    }
    return false;
}
