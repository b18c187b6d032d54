#include "stacktrace/formats.h"

/* Tried in order. Most lines of a log have no "0x", and so are spared most of them. */
static const struct {
    FrameFinder *find;
    bool needs_0x;
} formats[] = {
    {find_android, false}, {find_systemd, true},   {find_c10, true},
    {find_xorg, true},     {find_glibc, true},     {find_sanitizer, true},
    {find_kernel, true},   {find_segfault, false}, {find_short_glibc, true},
    {find_jvm, true},      {find_go, true},        {find_gdb, true},
    {find_valgrind, true}, {find_rust, true},      {find_glog, true},
    {find_folly, false},   {find_breakpad, true},  {find_breakpad_row, true},
    {find_apple, true},    {find_loose, false},
};

static bool find_first(FrameScanner *scanner, LoggedFrame *logged) {
    bool has_0x = has_marker(scanner->line, "0x");
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        scanner->find = formats[i].find;
        if ((has_0x || !formats[i].needs_0x) && scanner->find(scanner->line, 0, logged))
            return true;
    }
    return false;
}

bool frame_scanner_next(FrameScanner *scanner, LoggedFrame *logged) {
    if (!(scanner->find ? scanner->find(scanner->line, scanner->from, logged)
                        : find_first(scanner, logged)))
        return false;
    scanner->from = (size_t)(logged->text.data - scanner->line.data) + logged->text.size;
    return true;
}

/* Apple's "Thread 0 Crashed:", "Thread 1:" or "Thread 2:: name". */
static bool is_thread_heading(Str line) {
    Str before;
    uint64_t number;
    return seek_marker(line, &line, "Thread ", &before) && str_consume_decimal(&line, &number) &&
           (str_starts_with(line, ":") || str_starts_with(line, " Crashed:"));
}

/* If the line says that the next one is where the thread stopped, the format of that; else NULL. */
static const char *format_interrupted_after(Str line) {
    if (has_marker(line, "<signal handler called>")) return "gdb";
    if (has_marker(line, "Native frames: ") || has_marker(line, "Problematic frame:")) return "jvm";
    return is_thread_heading(line) ? "apple" : NULL;
}

/* Seastar starts with "Segmentation fault on shard 3.", or logs "[shard 3] … Backtrace: …". */
static void read_seastar_heading(LogHeadings *headings, Str line) {
    if (has_marker(line, " on shard ") || has_marker(line, "[shard ")) headings->is_seastar = true;
    else if (headings->is_seastar)
        headings->is_seastar = has_marker(line, "0x") || has_marker(line, "Backtrace") ||
                               has_marker(line, "--------") || has_marker(line, "seastar");
}

void headings_read(LogHeadings *headings, Str line) {
    if (str_trim(line).size == 0) return;
    headings->interrupted = headings->next_interrupted;
    headings->next_interrupted = format_interrupted_after(line);
    read_seastar_heading(headings, line);
    Str before;
    if (seek_marker(line, &line, "Faulting module name: ", &before)) {
        Str name = str_take(str_trim(str_cut(&line, ',')), NAME_MAX);
        if (name.size) memcpy(headings->faulting_module, name.data, name.size);
        headings->faulting_module[name.size] = '\0';
    }
}

/* Seastar takes the load address and one byte off every address, even the fault's. */
static void apply_seastar(LoggedFrame *logged) {
    bool is_bare = logged->addressing == IN_PROCESS;
    logged->format = "seastar";
    logged->addressing = is_bare ? IN_PROGRAM : IN_FILE;
    logged->offset++;
    logged->address += is_bare;
}

static bool is_format(const LoggedFrame *logged, const char *name) {
    return strcmp(logged->format, name) == 0;
}

bool headings_apply(LogHeadings *headings, LoggedFrame *logged) {
    /* When the JVM stops itself, its first frame is the function that says so. */
    if (headings->interrupted && is_format(logged, headings->interrupted) &&
        !str_starts_with(logged->symbol, "VMError::"))
        logged->kind = FRAME_INTERRUPTED;
    headings->interrupted = NULL;
    if (headings->is_seastar && logged->kind == FRAME_RETURN &&
        (is_format(logged, "address") || is_format(logged, "offset")))
        apply_seastar(logged);
    if (is_format(logged, "windows") && logged->module.path.size == 0)
        logged->module.path = str_of(headings->faulting_module);
    headings->names_modules |= is_format(logged, "jvm") || is_format(logged, "breakpad") ||
                               (is_format(logged, "apple") && !logged->is_doubtful);
    return !(headings->names_modules && is_format(logged, "address") && logged->is_doubtful);
}

bool has_report_start(Str text) {
    static const char *const starts[] = {
        "stack backtrace:", "Stack backtrace:",     "*** SIG",      "*** Check failure",
        "Stack dump",       "Java Runtime Environ", "\"bug_type\"", "Exception Type:",
        "Crash reason:",    "received signal SIG",  "==    at 0x",  "#0  0x",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (str_contains(text, starts[i])) return true;
    return false;
}
