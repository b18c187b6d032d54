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

const char *log_format_name(LogFormat format) {
    static const char *const names[] = {
        [LOG_ADDRESS] = "address",
        [LOG_ANDROID] = "android",
        [LOG_APPLE] = "apple",
        [LOG_BREAKPAD] = "breakpad",
        [LOG_C10] = "c10",
        [LOG_DMESG] = "dmesg",
        [LOG_FOLLY] = "folly",
        [LOG_GDB] = "gdb",
        [LOG_GLIBC] = "glibc",
        [LOG_GLOG] = "glog",
        [LOG_GO] = "go",
        [LOG_JVM] = "jvm",
        [LOG_KERNEL] = "kernel",
        [LOG_LLVM] = "llvm",
        [LOG_OFFSET] = "offset",
        [LOG_RUST] = "rust",
        [LOG_SANITIZER] = "sanitizer",
        [LOG_SEASTAR] = "seastar",
        [LOG_SYSTEMD] = "systemd",
        [LOG_VALGRIND] = "valgrind",
        [LOG_WINDOWS] = "windows",
        [LOG_XORG] = "xorg",
    };
    return names[format];
}
