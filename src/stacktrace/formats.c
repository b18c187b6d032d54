/* Finds the stack frames in a line of a log. Each format is found by its most distinctive part and
 * read outwards from there, so whatever a logger put before it does not matter. */
#include "stacktrace/formats.h"

#include "symbolize/by_name.h"

#include <limits.h>

/* Steps `rest` past the next `marker`, and sets `before` to all of the line that precedes it. */
static bool seek(Str line, Str *rest, const char *marker, Str *before) {
    size_t at = str_find(*rest, str_of(marker));
    if (at == STR_NONE) return false;
    *before = str_between(line.data, rest->data + at);
    *rest = str_skip(*rest, at + strlen(marker));
    return true;
}

/* Takes the longest run of characters of a class from the end of `s`. */
static Str take_last(Str *s, bool (*belongs)(char)) {
    size_t size = 0;
    while (size < MIN(s->size, PATH_MAX) && belongs(s->data[s->size - size - 1])) size++;
    Str taken = str_skip(*s, s->size - size);
    s->size -= size;
    return taken;
}

static bool drop_last(Str *s, const char *suffix) {
    if (!str_ends_with(*s, suffix)) return false;
    s->size -= strlen(suffix);
    return true;
}

static bool is_word_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

static bool is_symbol_char(char c) {
    return is_word_char(c) || c == '.' || c == '$' || (uint8_t)c >= 0x80;
}

static bool is_path_char(char c) {
    return !is_space(c) && !strchr("\"'[]<>|", c);
}

static bool is_hex_char(char c) {
    return hex_digit_value(c) >= 0;
}

/* printf's "%#x" writes zero with no prefix. */
static bool consume_number(Str *s, uint64_t *value) {
    str_consume(s, "0x");
    return str_consume_hex(s, value);
}

static Str leading_build_id(Str s) {
    size_t size = 0;
    while (size < s.size && is_hex_char(s.data[size])) size++;
    return is_build_id(str_take(s, size)) ? str_take(s, size) : (Str){0};
}

/* Finds "#N " in `s`, and leaves what follows it. */
static bool consume_frame_number(Str *s, const char **start, uint64_t *number) {
    for (Str before; seek(*s, s, "#", &before);) {
        *start = s->data - 1;
        if (str_consume_decimal(s, number) && str_starts_with(*s, " ")) {
            *s = str_trim_left(*s);
            return true;
        }
    }
    return false;
}

/* Takes what follows the last unclosed parenthesis from the end of `s`, and drops that too. */
static bool take_parenthesized(Str *s, Str *inside) {
    size_t depth = 1;
    for (size_t size = 0; size < MIN(s->size, PATH_MAX); size++) {
        char c = s->data[s->size - size - 1];
        if (c == ')') depth++;
        if (c != '(' || --depth) continue;
        *inside = str_skip(*s, s->size - size);
        s->size -= size + 1;
        return true;
    }
    return false;
}

/* Whether the last word is one of `labels`, in lower or upper case, as in "RIP: " or "(pc ". */
static bool ends_with_label(Str before, const char *const *labels) {
    while (drop_last(&before, " ") || drop_last(&before, ":") || drop_last(&before, "=")) continue;
    Str word = take_last(&before, is_word_char);
    for (; *labels; labels++)
        if (word.size == strlen(*labels) && str_find_ignoring_case(word, str_of(*labels)) == 0)
            return true;
    return false;
}

static const char *const program_counters[] = {"pc", "ip", "rip", "eip", "epc", "nip", "era", NULL};

/*     #01 pc 000000000004f2a8  /data/app/base.apk!libgame.so (offset 0x1000) (f+12) (BuildId: 1f)
 *
 * Android's unwinder has already stepped back into the call. */
static bool find_android(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    const char *start;
    uint64_t number;
    do {
        if (!consume_frame_number(&rest, &start, &number)) return false;
    } while (!str_consume(&rest, "pc "));
    *logged = (LoggedFrame){str_between(start, line.data + line.size), .addressing = IN_FILE};
    logged->is_program_counter = number == 0;
    if (!consume_number(&rest, &logged->offset)) return false;
    rest = str_trim(rest);
    if (str_consume(&rest, "(offset ")) str_cut(&rest, ')');
    rest = str_trim(rest);
    Str path = str_trim(str_take(rest, str_find(rest, STR(" ("))));
    logged->module = str_skip(path, str_find_last_char(path, '!') + 1);
    /* "<unknown>" and "[anon:…]" are no files. */
    logged->is_doubtful = str_starts_with(path, "<") || str_starts_with(path, "[");
    Str before;
    if (seek(line, &rest, "(BuildId: ", &before)) logged->build_id = leading_build_id(rest);
    return path.size != 0;
}

/*     #1  0x00007f3a1c03c050 raise (libc.so.6 + 0x3c050)
 *
 * The offset is from the first mapping, and is not stepped back. Older versions give none,
 * and the line is left to find_address. */
static bool find_systemd(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    const char *start;
    uint64_t number;
    *logged = (LoggedFrame){.addressing = FROM_LOAD_START};
    do {
        if (!consume_frame_number(&rest, &start, &number)) return false;
    } while (!str_consume(&rest, "0x") || !str_consume_hex(&rest, &logged->address));
    Str before;
    if (!seek(rest, &rest, " + 0x", &before) || !str_consume_hex(&rest, &logged->offset) ||
        !str_consume(&rest, ")") || !take_parenthesized(&before, &logged->module))
        return false;
    logged->text = str_between(start, rest.data);
    logged->symbol = str_trim(before);
    logged->is_return_address = number != 0;
    logged->is_program_counter = number == 0;
    logged->is_doubtful = str_is(logged->module, "n/a");
    return true;
}

/*     #1 0x55fa75f18a95 in f (/opt/server+0x153a95) (BuildId: c5b6)
 *     #1 <null> <null> (server+0x153a95)
 *     SUMMARY: AddressSanitizer: SEGV (/opt/server+0x153ac3)
 *
 * The sanitizers have already stepped back into the call. */
static bool find_sanitizer(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    const char *start;
    uint64_t number = 1;
    Str before;
    if (!consume_frame_number(&rest, &start, &number)) {
        rest = str_skip(line, from);
        if (!seek(line, &rest, "SUMMARY: ", &before)) return false;
        start = before.data + before.size;
    }
    *logged = (LoggedFrame){.addressing = IN_FILE};
    if (number == 0 && str_consume(&rest, "0x")) str_consume_hex(&rest, &logged->address);
    while (seek(line, &rest, "+0x", &before)) {
        if (!str_consume_hex(&rest, &logged->offset) || !str_consume(&rest, ")")) continue;
        if (!take_parenthesized(&before, &logged->module) || !str_ends_with(before, " "))
            return false;
        if (str_consume(&rest, " (BuildId: ")) logged->build_id = leading_build_id(rest);
        logged->text = str_between(start, rest.data);
        return logged->module.size != 0;
    }
    return false;
}

static bool starts_path(Str s) {
    return str_starts_with(s, "/") || str_starts_with(s, "./") || str_starts_with(s, "../");
}

/* Nothing marks where a path starts: it is the last word, less any "label:" or "key=" before it. */
static void take_module(Str before, LoggedFrame *logged) {
    const char *end = before.data + before.size;
    Str word = take_last(&before, is_path_char);
    logged->module = word;
    for (size_t i = word.size; i-- > 0;)
        if ((word.data[i] == ':' || word.data[i] == '=') && starts_path(str_skip(word, i + 1)))
            logged->module = str_skip(word, i + 1);
    for (word = logged->module; word.size && !starts_path(word) && drop_last(&before, " ");) {
        word = take_last(&before, is_path_char);
        if (end - word.data > PATH_MAX) break;
        if (starts_path(word)) logged->spaced_module = str_between(word.data, end);
    }
}

/* What glibc puts in parentheses: `name+0x1a`, `+0x1a2b`, or nothing if the file is not moved. */
static bool read_glibc_place(Str inside, LoggedFrame *logged) {
    if (inside.size == 0) return true;
    Str digits = take_last(&inside, is_word_char);
    bool is_negative = drop_last(&inside, "-");
    if (!is_negative && !drop_last(&inside, "+")) return false;
    if (!consume_number(&digits, &logged->offset) || digits.size) return false;
    if (is_negative) logged->offset = -logged->offset;
    logged->symbol = inside;
    logged->addressing = inside.size ? FROM_EXPORT : IN_FILE;
    return true;
}

/*     /lib/libc.so.6(+0x2724a) [0x7fed5912324a]        ./server() [0x401224]
 *     /lib/libc.so.6(raise+0x12)[0x7fed59123305]       ./server[0x401224] */
static bool find_glibc(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek(line, &rest, "[0x", &before);) {
        *logged = (LoggedFrame){.addressing = IN_FILE, .is_return_address = true};
        if (!str_consume_hex(&rest, &logged->address) || !str_consume(&rest, "]")) continue;
        logged->offset = logged->address;
        if (str_ends_with(before, ") ")) before.size--;
        Str inside = {0};
        if (drop_last(&before, ")") &&
            !(take_parenthesized(&before, &inside) && read_glibc_place(inside, logged)))
            continue;
        take_module(before, logged);
        if (logged->module.size == 0) continue;
        logged->is_doubtful = inside.size == 0 && !starts_path(logged->module);
        logged->text = str_between(logged->module.data, rest.data);
        return true;
    }
    return false;
}

/* The same, from programs that print it without the address: `lib.so(+0x1a2b)`. */
static bool find_short_glibc(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek(line, &rest, "+0x", &before);) {
        *logged = (LoggedFrame){.is_return_address = true};
        if (!str_consume_hex(&rest, &logged->offset) || !str_consume(&rest, ")") ||
            !take_parenthesized(&before, &logged->symbol))
            continue;
        take_module(before, logged);
        if (logged->module.size == 0) continue;
        logged->addressing = logged->symbol.size ? FROM_EXPORT : IN_FILE;
        logged->is_doubtful = !starts_path(logged->module) && !str_contains(logged->module, ".so");
        logged->text = str_between(logged->module.data, rest.data);
        return true;
    }
    return false;
}

/* "RIP: 0010:", "pc : ", "NIP [c0001234] ", "PC is at ", "WARNING: CPU: 0 PID: 1 at a.c:7 ". */
static bool introduces_fault(Str before) {
    if (str_contains(before, "WARNING: ") && str_contains(before, " at ")) return true;
    if (drop_last(&before, " is at ")) return ends_with_label(before, program_counters);
    for (;;) {
        if (ends_with_label(before, program_counters)) return true;
        size_t size = before.size;
        while (before.size && strchr(" :[]<>", before.data[before.size - 1])) before.size--;
        take_last(&before, is_hex_char);
        if (before.size == size) return false;
    }
}

/*     [   12.345678]  ext4_readdir+0x1a/0x80 [ext4 5f3c…]
 *
 * Linux steps back to choose the name, but prints the offset as it was. */
static bool find_kernel(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek(line, &rest, "+0x", &before);) {
        *logged = (LoggedFrame){.addressing = FROM_KALLSYMS, .module = STR_INIT(KERNEL_NAME)};
        if (!str_consume_hex(&rest, &logged->offset) || !str_consume(&rest, "/0x") ||
            !str_consume_hex(&rest, &logged->symbol_size))
            continue;
        logged->symbol = take_last(&before, is_symbol_char);
        if (logged->symbol.size == 0) continue;
        Str bracketed = rest;
        if (str_consume(&bracketed, " [") && bracketed.size && is_word_char(*bracketed.data)) {
            bracketed = str_cut(&bracketed, ']');
            logged->module = str_cut(&bracketed, ' ');
            logged->build_id = leading_build_id(bracketed);
        }
        /* No call returns to a function's first byte, and arm64 marks a saved pc with (P). */
        logged->is_return_address =
            logged->offset && !str_ends_with(str_trim(rest), " (P)") && !introduces_fault(before);
        logged->is_program_counter = logged->offset && !logged->is_return_address;
        logged->text = str_between(logged->symbol.data, rest.data);
        return true;
    }
    return false;
}

/* As in "#1 0x4005d6 in main server.c:12". */
static bool has_source_already(Str line) {
    line = str_trim(line);
    return take_last(&line, is_digit).size && str_ends_with(line, ":") &&
           str_contains(line, " in ");
}

/* A line that is one address, even without its 0x, or any 0x… or [<…>] in a line. They are taken
 * for return addresses, unless they are labelled as the program counter or as frame #0. */
static bool find_address(Str line, size_t from, LoggedFrame *logged) {
    enum { LEAST_DIGITS_WITHOUT_PREFIX = 4 };
    *logged = (LoggedFrame){str_trim(line), IN_PROCESS, .is_return_address = true};
    if (from == 0 && logged->text.size >= LEAST_DIGITS_WITHOUT_PREFIX &&
        str_to_address(line, &logged->address)) {
        logged->is_doubtful = !str_starts_with(logged->text, "0x");
        return true;
    }
    if (has_source_already(line)) return false;
    Str rest = str_skip(line, from);
    const char *marker = str_contains(rest, "[<") ? "[<" : "0x";
    for (Str before; seek(line, &rest, marker, &before);) {
        Str previous = str_skip(before, before.size - (before.size != 0));
        bool is_part = previous.size && (is_word_char(*previous.data) || *previous.data == '+');
        if (is_part || !consume_number(&rest, &logged->address) ||
            (rest.size && is_word_char(*rest.data)))
            continue;
        logged->text = str_between(before.data + before.size, rest.data);
        bool is_labelled = ends_with_label(before, program_counters);
        logged->is_return_address = !is_labelled && !str_ends_with(str_trim_right(before), "#0");
        /* What a sanitizer's own check finds is "at pc", which is past its call to report that. */
        logged->is_program_counter = is_labelled && !str_ends_with(before, " at pc ");
        logged->is_doubtful = true;
        return true;
    }
    return false;
}

/* `server+0x11d4`, as people write a place. It is taken for that very instruction. */
static bool find_module_offset(Str line, size_t from, LoggedFrame *logged) {
    Str rest = str_skip(line, from);
    for (Str before; seek(line, &rest, "+0x", &before);) {
        *logged = (LoggedFrame){.addressing = IN_FILE, .is_doubtful = true};
        logged->module = take_last(&before, is_path_char);
        str_consume(&logged->module, "(");
        if (logged->module.size == 0 || !str_consume_hex(&rest, &logged->offset)) continue;
        logged->text = str_between(logged->module.data, rest.data);
        return true;
    }
    return false;
}

const TraceFormat trace_formats[] = {
    {"android", find_android},     {"systemd", find_systemd},       {"glibc", find_glibc},
    {"sanitizer", find_sanitizer}, {"kernel", find_kernel},         {"glibc", find_short_glibc},
    {"address", find_address},     {"address", find_module_offset}, {0},
};

/*     Module libc.so.6 with build-id f87f….          Executable: /usr/bin/server
 *     Found module libc.so.6 with build-id: f87f…    CPU: 0 PID: 1 Comm: init … #1 5f3c… */
bool find_module_note(Str line, ModuleNote *note) {
    enum { KERNEL_BUILD_ID_DIGITS = 40 };
    *note = (ModuleNote){0};
    Str rest = line = str_trim(line);
    Str before;
    if (seek(line, &rest, " with build-id", &before)) {
        str_consume(&rest, ":");
        note->build_id = leading_build_id(str_trim(rest));
        if (seek(before, &before, "odule ", &rest)) note->path = before;
    } else if (seek(line, &rest, "Executable: ", &before)) {
        note->path = rest;
    } else if (seek(line, &rest, " Comm: ", &before)) {
        Str id = take_last(&rest, is_hex_char);
        if (id.size == KERNEL_BUILD_ID_DIGITS) *note = (ModuleNote){STR(KERNEL_NAME), id};
    }
    return note->path.size != 0;
}
