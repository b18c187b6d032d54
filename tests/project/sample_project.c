#include "project/sample_project.h"

#include "base/buffer.h"
#include "base/text/path.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

void enter_project(const char *name) {
    const char *folder =
        format("%.*s/%s", STR_ARG(path_folder(str_of(getenv("STRATA_CACHE")))), name);
    run("mkdir %s", folder);
    assert_int_equal(chdir(folder), 0);
    write_file("logged", format("#!/bin/sh\necho \"$*\" >> %s.log\nexec gcc \"$@\"\n", folder));
    run("chmod +x logged && touch $PWD.log");
}

void write_database(const char *files, const char *flags) {
    Buffer json = {0};
    for (Str rest = str_of(files); rest.size;) {
        Str file = str_cut(&rest, ' ');
        buffer_printf(&json,
                      "%c{\"directory\": \".\", \"file\": \"%.*s\", \"command\": \"./logged -O2 %s "
                      "-c %.*s -o out.o\"}\n",
                      json.size ? ',' : '[', STR_ARG(file), flags, STR_ARG(file));
    }
    buffer_char(&json, ']');
    write_file("compile_commands.json", buffer_text(&json));
    buffer_deinit(&json);
}

void write_command(const char *file, const char *command) {
    json_t *entries = json_pack("[{ssssss}]", "directory", ".", "file", file, "command", command);
    assert_int_equal(json_dump_file(entries, "compile_commands.json", 0), 0);
    json_decref(entries);
}

void build_project(const char *compiler, const char *files, const char *flags) {
    write_file("command", format("%s %s", compiler, flags));
    run("jq -n --rawfile command command '$ARGS.positional | map({directory: \".\", file: ., "
        "command: \"\\($command) -c \\(.) -o \\(sub(\"[.]c+$\"; \".o\"))\"})' --args %s "
        "> compile_commands.json && jq -r '.[].command' compile_commands.json | sh -e",
        files);
}

void trace_project(const char *files, const char *flags) {
    run("./logged %s -c %s && jq -n --arg here $PWD --arg flags '%s' '$ARGS.positional | "
        "map({directory: $here, file: \"\\($here)/\\(.)\", arguments: "
        "([$here + \"/logged\"] + ($flags | split(\" \")) + [\"-c\", .])})' --args %s "
        "> compile_commands.json",
        flags, files, flags, files);
}

const char *take_compiled(void) {
    return run("sed -n 's/.* -S .* //p' $PWD.log | sort | tr '\\n' ' '; : > $PWD.log");
}
