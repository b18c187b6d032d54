/* What Linux and the services above it log of a crash. */
#include "stacktrace/formats/families.h"

/*     #01 pc 000000000004f2a8  /data/app/base.apk!libgame.so (offset 0x1000) (f+12) (BuildId: 1f)
 *
 * Android's unwinder has already stepped back into the call. */
bool find_android(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    const char *start;
    uint64_t number;
    do {
        if (!seek_frame_number(&rest, &start, &number)) return false;
    } while (!str_consume(&rest, "pc "));
    *logged = (LoggedFrame){LOG_ANDROID, str_between(start, line.data + line.size), IN_FILE,
                            .kind = number ? FRAME_IN_CALL : FRAME_INTERRUPTED};
    if (!consume_log_number(&rest, &logged->offset)) return false;
    rest = str_trim(rest);
    if (str_consume(&rest, "(offset ")) str_cut(&rest, ')');
    rest = str_trim(rest);
    Str path = str_trim(str_take(rest, str_find(rest, STR(" ("))));
    logged->module.path = str_skip(path, str_find_last_char(path, '!') + 1);
    /* "<unknown>" and "[anon:…]" are no files. */
    logged->is_doubtful = str_starts_with(path, "<") || str_starts_with(path, "[");
    Str before;
    if (seek_marker(line, &rest, "(BuildId: ", &before))
        logged->module.build = leading_build_id(rest);
    return path.size != 0;
}

/*     #1  0x00007f3a1c03c050 raise (libc.so.6 + 0x3c050)
 *     #2  0x000055fa75f18a95 n/a (/usr/bin/server (deleted) + 0x153a95)
 *
 * The offset is from the first mapping, and is not stepped back. Older versions give none, and the
 * line is left to find_loose. */
bool find_systemd(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    const char *start;
    uint64_t number;
    *logged = (LoggedFrame){LOG_SYSTEMD, .addressing = FROM_LOAD_START};
    do {
        if (!seek_frame_number(&rest, &start, &number)) return false;
    } while (!str_consume(&rest, "0x") || !str_consume_hex(&rest, &logged->address));
    Str before, path;
    if (!seek_marker(rest, &rest, " + 0x", &before) || !str_consume_hex(&rest, &logged->offset) ||
        !str_consume(&rest, ")") || !take_parenthesized(&before, &path))
        return false;
    logged->text = str_between(start, rest.data);
    logged->module = module_at_path(path);
    logged->symbol = str_trim(before);
    logged->kind = number ? FRAME_RETURN : FRAME_INTERRUPTED;
    logged->is_doubtful = str_is(path, "n/a");
    return true;
}

static bool is_kernel_symbol_char(char c) {
    return is_log_word_char(c) || c == '.' || c == '$' || (uint8_t)c >= 0x80;
}

/* "RIP: 0010:", "pc : ", "NIP [c0001234] ", "PC is at ", "WARNING: CPU: 0 PID: 1 at a.c:7 ", and
 * PowerPC's "--- interrupt: 300 at ". */
static bool introduces_fault(Str before) {
    if (str_contains(before, "WARNING: ") && str_contains(before, " at ")) return true;
    if (drop_last(&before, " is at ")) return ends_with_program_counter(before);
    if (str_ends_with(before, " at ")) return str_contains(before, "--- ");
    for (;;) {
        if (ends_with_program_counter(before)) return true;
        size_t size = before.size;
        while (before.size && strchr(" :[]<>", before.data[before.size - 1])) before.size--;
        if (ends_with_program_counter(before)) return true;
        take_last(&before, is_hex_char);
        if (before.size == size) return false;
    }
}

/*     [   12.345678]  ext4_readdir+0x1a/0x80 [ext4 5f3c…]
 *     [c00000003fdc1bd0] [c000000000150aec] .wake_up_new_task+0x13c/0x310 (unreliable)
 *
 * Linux steps back to choose the name, but prints the offset as it was. */
bool find_kernel(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek_marker(line, &rest, "+0x", &before);) {
        *logged = (LoggedFrame){LOG_KERNEL, .addressing = FROM_KALLSYMS,
                                .module.path = STR_INIT(KERNEL_NAME)};
        if (!str_consume_hex(&rest, &logged->offset) || !str_consume(&rest, "/0x") ||
            !str_consume_hex(&rest, &logged->size))
            continue;
        logged->symbol = take_last(&before, is_kernel_symbol_char);
        if (logged->symbol.size == 0) continue;
        Str bracketed = rest;
        if (str_consume(&bracketed, " [") && bracketed.size && is_log_word_char(*bracketed.data)) {
            bracketed = str_cut(&bracketed, ']');
            logged->module.path = str_cut(&bracketed, ' ');
            logged->module.build = leading_build_id(bracketed);
        }
        /* arm64 marks a saved pc with (P), and no call returns to a function's first byte. */
        if (str_ends_with(str_trim(rest), " (P)") || introduces_fault(before))
            logged->kind = FRAME_INTERRUPTED;
        else if (logged->offset == 0) logged->kind = FRAME_EXACT;
        logged->text = str_between(logged->symbol.data, rest.data);
        return true;
    }
    return false;
}

/* NAME[START+SIZE], or in newer kernels NAME[FILE_OFFSET,START+SIZE]. */
static bool read_code_mapping(Str *rest, LoggedFrame *logged) {
    uint64_t start;
    logged->module = module_at_path(str_cut(rest, '['));
    if (!str_consume_hex(rest, &start) ||
        (str_consume(rest, ",") && !str_consume_hex(rest, &start)))
        return false;
    logged->offset = logged->address - start;
    return str_consume(rest, "+") && str_consume_hex(rest, &logged->size) &&
           str_consume(rest, "]") && logged->offset < logged->size;
}

/*     server[412]: segfault at 8 ip 000055fa75f18a95 sp 7ffd59bd8da0 error 4 in server[55fa…+1000]
 *     traps: server[412] trap divide error ip:401020 sp:7fffab0bc488 error:0 in server[401000+1000]
 *
 * PowerPC says "nip". A breakpoint traps once it has run, so its address is the next one's. */
bool find_segfault(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before, skipped; seek_marker(line, &rest, "ip", &before);) {
        *logged =
            (LoggedFrame){LOG_DMESG, .addressing = FROM_CODE_MAPPING, .kind = FRAME_INTERRUPTED};
        if (!(str_consume(&rest, " ") || str_consume(&rest, ":")) ||
            !str_consume_hex(&rest, &logged->address) ||
            !(str_starts_with(rest, " sp") || str_starts_with(rest, " lr ")))
            continue;
        if (!seek_marker(line, &rest, " in ", &skipped) || !read_code_mapping(&rest, logged))
            return false;
        if (str_ends_with(before, "trap int3 ")) logged->offset--, logged->kind = FRAME_EXACT;
        logged->text = str_between(logged->module.path.data, rest.data);
        return true;
    }
    return false;
}
