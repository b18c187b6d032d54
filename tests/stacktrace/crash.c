#include "stacktrace/crash.h"

#include "base/system/file.h"

void build_crash(const char *name, const char *compiler) {
    if (!file_is_regular("libback.so"))
        run("gcc -g -O1 -shared -fPIC " LIBRARY_SOURCE " -o libback.so");
    run("%s -g -O1 " CRASH_SOURCE " -L. -lback -Wl,-rpath,$PWD -o %s", compiler, name);
}

const char *frame_at(const char *function, const char *marker) {
    bool is_library = str_contains(read_file(LIBRARY_SOURCE), marker);
    return format("%s %s:%u\n", function, is_library ? "library.c" : "crash.c",
                  line_of(is_library ? LIBRARY_SOURCE : CRASH_SOURCE, marker));
}

const char *outer_frames(void) {
    return format("%s%s%s%s", frame_at("outer", "outer's call"),
                  frame_at("hidden", "hidden's call"), frame_at("call_back", "call_back's call"),
                  frame_at("main", "main's call"));
}

const char *printed_stack(void) {
    return format("%s%s%s", frame_at("print_stack", "= backtrace("),
                  frame_at("inner", "inner's call"), outer_frames());
}

const char *faulting_stack(void) {
    return format("%s%s%s", frame_at("store", "the fault"),
                  frame_at("inner", "the call that faults"), outer_frames());
}

const char *traced(const char *command) {
    return run(
        "%s | sed -nE 's,^ +(inlined into )?(\\w+) at .*/stacktrace/(\\w+\\.c:[0-9]+).*,\\2 \\3,p'",
        command);
}

void assert_log_has(const char *options, const char *frames) {
    const char *const loggers[] = {
        "cat",
        "sed 's/^/Dec  3 05:00:01 host docker[412]: game-1  | /'",
        ("jq -Rc '{log: (. + \"\\n\"), stream: \"stderr\"}' | "
         "sed 's/</\\\\u003c/g; s/>/\\\\u003e/g'"),
    };
    for (size_t i = 0; i < COUNT_OF(loggers); i++)
        assert_string_equal(traced(format("< log %s | strata trace %s", loggers[i], options)),
                            frames);
}

void list_faulting_frames(const char *program) {
    run("./%s handler | tail -n +3 | sed -E 's/\\(.*\\[(.*)\\]/ \\1/' | { n=0; while read path pc; "
        "do "
        "  start=0x$(grep -m1 \"/${path##*/}$\" maps | cut -d- -f1); "
        "  first=$(readelf -lW $path | awk '$1 == \"LOAD\" && !seen++ {print $3}'); "
        "  echo $((n++)) $pc $((pc - start)) $((pc - start + first)) $path; done; } > frames",
        program);
}
