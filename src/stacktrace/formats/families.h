/* The readers of each format, by the file that has them. A new one also has a row in formats.c. */
#pragma once

#include "stacktrace/formats/scan.h"

/* Finds the first frame in `line` that starts at or after `from`. */
typedef bool FrameFinder(Str line, size_t from, LoggedFrame *logged);

/* system.c */
FrameFinder find_android, find_systemd, find_kernel, find_segfault;
/* glibc.c */
FrameFinder find_glibc, find_short_glibc, find_xorg, find_c10;
/* runtimes.c */
FrameFinder find_sanitizer, find_jvm, find_go, find_rust, find_glog, find_folly;
/* debuggers.c */
FrameFinder find_gdb, find_valgrind, find_breakpad, find_breakpad_row, find_apple;
/* loose.c */
FrameFinder find_loose;
