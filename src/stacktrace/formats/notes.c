#include "stacktrace/formats/notes.h"

#include "base/text/fields.h"
#include "stacktrace/formats/scan.h"

static LoggedBuild breakpad_id(Str digits) {
    enum { GUID_DIGITS = 32 };
    /* A module whose ID could not be read has zeroes. */
    bool is_known = digits.size > GUID_DIGITS && !str_starts_with(digits, "0000000000000000");
    return is_known ? (LoggedBuild){digits, .is_breakpad_id = true} : (LoggedBuild){0};
}

/*     Module libc.so.6 with build-id f87f….          Executable: /usr/bin/server
 *     Found module libc.so.6 with build-id: f87f…    CPU: 0 PID: 1 Comm: init … #1 5f3c…
 *     Module|libgame.so||libgame.so|5F3C…0|0x7f3a1c000000|0x7f3a1c004fff|0 */
bool find_module_note(Str line, ModuleNote *note) {
    enum { KERNEL_BUILD_ID_DIGITS = 40 };
    *note = (ModuleNote){0};
    LoggedModule *module = &note->module;
    Str rest = line = str_trim(line), before;
    if (seek_marker(line, &rest, " with build-id", &before)) {
        str_consume(&rest, ":");
        Str skipped;
        if (seek_marker(before, &before, "odule ", &skipped)) *module = module_at_path(before);
        module->build = leading_build_id(str_trim(rest));
    } else if (seek_marker(line, &rest, "Executable: ", &before)) {
        *module = module_at_path(rest);
    } else if (seek_marker(line, &rest, " Comm: ", &before)) {
        Str id = take_last(&rest, is_hex_char);
        if (id.size == KERNEL_BUILD_ID_DIGITS)
            *module = (LoggedModule){STR(KERNEL_NAME), .build.digits = id};
    } else if (seek_marker(line, &rest, "Module|", &before)) {
        module->path = str_cut(&rest, '|');
        str_cut(&rest, '|');
        str_cut(&rest, '|');
        module->build = breakpad_id(take_first(&rest, is_hex_char));
    }
    return module->path.size != 0;
}

static bool consume_range(Str *line, ModuleNote *note) {
    *note = (ModuleNote){0};
    Str before;
    return seek_marker(*line, line, "0x", &before) && str_consume_hex(line, &note->start) &&
           str_is(next_field(line), "-") && str_to_address(next_field(line), &note->end);
}

/*     0x104a88000 - 0x104a8ffff +com.example.Game (1.0) <5f3c…-…> /Applications/Game.app/Game */
static bool read_apple_image(Str line, ModuleNote *note) {
    Str before;
    if (!consume_range(&line, note) || !seek_marker(line, &line, " <", &before)) return false;
    note->module.build.digits = str_cut(&line, '>');
    note->module.path = str_trim(line);
    return str_contains(line, "/");
}

/*     0x7f3a1c0000 - 0x7f3a1c4fff  libgame.so  ???  (WARNING: No symbols, libgame.so, 5F3C…0) */
static bool read_breakpad_module(Str line, ModuleNote *note) {
    if (!consume_range(&line, note)) return false;
    line = str_trim(line);
    *note = (ModuleNote){.module.path = str_take(line, str_find(line, STR("  ")))};
    if (str_contains(line, " symbols, ") && drop_last(&line, ")"))
        note->module.build = breakpad_id(take_last(&line, is_hex_char));
    return true;
}

/* A line of /proc/PID/maps. */
static bool read_jvm_library(Str line, ModuleNote *note) {
    Str before;
    if (!seek_marker(line, &line, "xp ", &before)) return false;
    *note = (ModuleNote){module_at_path(str_trim(str_skip(line, str_find_char(line, '/')))), 0, 0};
    return note->module.path.size != 0;
}

const ModuleList *module_list_of(LogFormat format) {
    static const ModuleList lists[] = {
        {LOG_APPLE, "Exception Type:", "Binary Images:", read_apple_image},
        {LOG_BREAKPAD, "Crash reason:", "Loaded modules:", read_breakpad_module},
        {LOG_JVM, "detected by the Java Runtime", "Dynamic libraries:", read_jvm_library},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (format == lists[i].format) return &lists[i];
    return NULL;
}
