#include "stacktrace/headings.h"

#include "stacktrace/formats/scan.h"

/* Apple's "Thread 0 Crashed:", "Thread 1:" or "Thread 2:: name". */
static bool is_thread_heading(Str line) {
    Str before;
    uint64_t number;
    return seek_marker(line, &line, "Thread ", &before) && str_consume_decimal(&line, &number) &&
           (str_starts_with(line, ":") || str_starts_with(line, " Crashed:"));
}

/* If the line says that the next one is where the thread stopped, the format of that. */
static LogFormat format_interrupted_after(Str line) {
    if (has_marker(line, "<signal handler called>")) return LOG_GDB;
    if (has_marker(line, "Native frames: ") || has_marker(line, "Problematic frame:"))
        return LOG_JVM;
    if (has_marker(line, "RetAddr") || has_marker(line, "STACK_TEXT:")) return LOG_WINDOWS;
    return is_thread_heading(line) ? LOG_APPLE : LOG_NONE;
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
    /* WinDbg puts these before a stack's first real frame. */
    if (headings->interrupted == LOG_WINDOWS &&
        (has_marker(line, "(Inline") || has_marker(line, "WARNING: ")))
        headings->next_interrupted = LOG_WINDOWS;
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
    logged->format = LOG_SEASTAR;
    logged->addressing = is_bare ? IN_PROGRAM : IN_FILE;
    logged->offset++;
    logged->address += is_bare;
}

bool headings_apply(LogHeadings *headings, LoggedFrame *logged) {
    /* When the JVM stops itself, its first frame is the function that says so. */
    if (logged->format == headings->interrupted && !str_starts_with(logged->symbol, "VMError::"))
        logged->kind = FRAME_INTERRUPTED;
    headings->interrupted = LOG_NONE;
    if (headings->is_seastar && logged->kind == FRAME_RETURN &&
        (logged->format == LOG_ADDRESS || logged->format == LOG_OFFSET))
        apply_seastar(logged);
    if (logged->format == LOG_WINDOWS && logged->module.path.size == 0)
        logged->module.path = str_of(headings->faulting_module);
    headings->names_modules |= logged->format == LOG_JVM || logged->format == LOG_BREAKPAD ||
                               (logged->format == LOG_APPLE && !logged->is_doubtful);
    return !(headings->names_modules && logged->format == LOG_ADDRESS && logged->is_doubtful);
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
