#include "profile/script.h"

#include "base/text/fields.h"

#define LEAST_BUILD_ID_DIGITS 8

/* A process or thread ID; -1 is KERNEL_PID. */
static bool consume_id(Str *text, uint32_t *id) {
    uint64_t number = KERNEL_PID;
    bool found = str_consume(text, "-1") || str_consume_decimal(text, &number);
    *id = (uint32_t)number;
    return found;
}

static bool consume_ids(Str *text, const char *between, uint32_t *pid, uint32_t *tid) {
    return consume_id(text, pid) && str_consume(text, between) && consume_id(text, tid);
}

/* printf's %#x, which leaves the prefix off a zero. */
static bool consume_number(Str *text, uint64_t *number) {
    str_consume(text, "0x");
    return str_consume_hex(text, number);
}

/* PID/TID: [START(SIZE) @ OFFSET [<BUILD ID> | DEVICE INODE GENERATION]]: PROTECTION FILE */
static ScriptKind read_mapping(Str text, ScriptLine *line) {
    if (!consume_ids(&text, "/", &line->pid, &line->tid) || !str_consume(&text, ": [") ||
        !consume_number(&text, &line->address) || !str_consume(&text, "(") ||
        !consume_number(&text, &line->size) || !str_consume(&text, ") @ ") ||
        !consume_number(&text, &line->offset))
        return SCRIPT_UNKNOWN;
    Str identity = str_cut(&text, ']');
    if (str_consume(&identity, " <")) line->build_id = str_cut(&identity, '>');
    if (!str_consume(&text, ":")) return SCRIPT_UNKNOWN;
    bool is_code = str_contains(next_field(&text), "x") || line->pid == KERNEL_PID;
    line->file = str_trim(text);
    return is_code && line->file.size ? SCRIPT_MAPPING : SCRIPT_IGNORED;
}

/* [exec]: NAME:PID/TID */
static ScriptKind read_name(Str text, ScriptLine *line) {
    str_cut(&text, ' ');
    size_t colon = str_find_last_char(text, ':');
    if (colon == STR_NONE) return SCRIPT_UNKNOWN;
    line->name = str_take(text, colon);
    text = str_skip(text, colon + 1);
    return consume_ids(&text, "/", &line->pid, &line->tid) ? SCRIPT_NAME : SCRIPT_UNKNOWN;
}

/* (PID:TID):(PARENT PID:PARENT TID) */
static ScriptKind read_fork(Str text, ScriptLine *line) {
    bool is_sound = str_consume(&text, "(") && consume_ids(&text, ":", &line->pid, &line->tid) &&
                    str_consume(&text, "):(") &&
                    consume_ids(&text, ":", &line->parent_pid, &line->parent_tid);
    return is_sound ? SCRIPT_FORK : SCRIPT_UNKNOWN;
}

/* What follows "PERF_RECORD_". */
static ScriptKind read_record(Str text, ScriptLine *line) {
    if (str_consume(&text, "MMAP2 ") || str_consume(&text, "MMAP "))
        return read_mapping(str_trim_left(text), line);
    if (str_consume(&text, "COMM")) return read_name(str_trim_left(text), line);
    if (str_consume(&text, "FORK")) return read_fork(text, line);
    if (str_consume(&text, "LOST lost ") && str_to_decimal(text, &line->count)) return SCRIPT_LOST;
    return SCRIPT_IGNORED;
}

/* ADDRESS [SYMBOL] [(FILE)]. Both a symbol and a file may hold parentheses. */
static bool read_place(Str text, ScriptLine *line) {
    text = str_trim_left(text);
    if (!str_consume_hex(&text, &line->address) || (text.size && !is_space(text.data[0])))
        return false;
    line->has_address = true;
    line->is_inlined = str_ends_with(text, " (inlined)");
    size_t start = str_find(text, STR(" (/"));
    if (start == STR_NONE) start = str_find(text, STR(" (["));
    if (start != STR_NONE && str_ends_with(text, ")"))
        line->file = str_skip(str_take(text, text.size - 1), start + 2);
    return true;
}

/* [NAME] [PID/]TID [[CPU]] [TIME:] [PERIOD], read from the end, since a name may be anything. */
static bool read_sample_heading(Str text, ScriptLine *line) {
    Str word = last_field(&text);
    if (text.size && str_to_decimal(word, &line->count)) word = last_field(&text);
    else line->count = 1;
    if (str_ends_with(word, ":") && is_digit(word.data[0])) word = last_field(&text);
    if (str_starts_with(word, "[")) word = last_field(&text);
    if (!consume_id(&word, &line->tid)) return false;
    line->pid = line->tid;
    line->has_pid = str_consume(&word, "/") && consume_id(&word, &line->tid);
    return word.size == 0;
}

/* HEADING EVENT: [PLACE] */
static bool read_sample(Str text, ScriptLine *line) {
    for (Str rest = text, word; (word = next_field(&rest)).size;) {
        if (!is_letter(word.data[0]) || !str_ends_with(word, ":") ||
            !read_sample_heading(str_between(text.data, word.data), line))
            continue;
        line->name = str_take(word, word.size - 1);
        read_place(rest, line);
        return true;
    }
    return false;
}

/* [BUILD ID] FILE */
static ScriptKind read_build_id(Str text, ScriptLine *line) {
    if (text.data[0] == '/' || text.data[0] == '[') return SCRIPT_IGNORED;
    line->build_id = next_field(&text);
    line->file = str_trim(text);
    for (size_t i = 0; i < line->build_id.size; i++)
        if (hex_digit_value(line->build_id.data[i]) < 0) return SCRIPT_UNKNOWN;
    bool is_sound = line->build_id.size >= LEAST_BUILD_ID_DIGITS && line->file.size;
    return is_sound ? SCRIPT_BUILD_ID : SCRIPT_UNKNOWN;
}

/* # event : name = NAME, ... */
static ScriptKind read_comment(Str text, ScriptLine *line) {
    if (str_is(text, "# ========")) return SCRIPT_RULE;
    if (!str_consume(&text, "# event : name = ")) return SCRIPT_IGNORED;
    line->name = str_take(text, str_find(text, STR(", ")));
    return SCRIPT_EVENT;
}

static ScriptKind read_line(Str text, bool in_chain, ScriptLine *line) {
    bool has_tab = str_starts_with(text, "\t");
    text = str_trim(text);
    if (text.size == 0) return SCRIPT_BLANK;
    /* Most lines are frames, which have a tab unless an editor has replaced it. */
    if (in_chain && has_tab && read_place(text, line)) return SCRIPT_FRAME;
    if (text.data[0] == '#') return read_comment(text, line);
    size_t record = str_find(text, STR("PERF_RECORD_"));
    if (record != STR_NONE)
        return read_record(str_skip(text, record + strlen("PERF_RECORD_")), line);
    if (read_sample(text, line)) return SCRIPT_SAMPLE;
    if (in_chain && read_place(text, line)) return SCRIPT_FRAME;
    return read_build_id(text, line);
}

ScriptLine script_read_line(Str text, bool in_chain) {
    ScriptLine line = {0};
    line.kind = read_line(text, in_chain, &line);
    return line;
}
