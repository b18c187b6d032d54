#include "inputs/cargo/wrapper.h"

#include "base/system/file.h"
#include "base/text/escape.h"

#include <sys/stat.h>

/* It is for bash, since dash drops variables with names such as CARGO_BIN_EXE_my-tool. */
static const char script[] =
    "more=()\n"
    /* Cargo's own compiles, and not its questions or a build script's probes. */
    "if [[ $* == *' --error-format=json '* ]]; then\n"
    "    more+=(-Awarnings \"${path_flags[@]}\")\n"
    /* Functions are found in the output by their symbols. */
    "    [[ $* == *strip=symbols* ]] && more+=(-Cstrip=debuginfo)\n"
    /* Bitcode becomes code in another crate's compile, and needs to bring its lines along. */
    "    [[ $* == *embed-bitcode=no* || $* == *' -C lto'* || $* == *debuginfo=[12]* ]] ||\n"
    "        more+=(-Cdebuginfo=1)\n"
    "fi\n"
    /* Build scripts and macros are not optimised, and have to run on this machine's processor. */
    "[[ $* == *opt-level=* || $* == *' --print=cfg'* ]] && more+=(\"${code_flags[@]}\")\n"
    "exec \"$@\" \"${more[@]}\"\n";

static void add_array(Buffer *text, const char *name, const Words *words) {
    buffer_printf(text, "%s=(", name);
    for (const char *const *word = words_of(words); *word; word++) {
        escape_shell(text, str_of(*word));
        buffer_char(text, ' ');
    }
    buffer_puts(text, ")\n");
}

bool cargo_wrapper_write(const char *path, const Words *code_flags, const Words *path_flags,
                         Error *error) {
    Buffer text = {0}, old = {0};
    buffer_puts(&text, "#!/usr/bin/env bash\n");
    add_array(&text, "code_flags", code_flags);
    add_array(&text, "path_flags", path_flags);
    buffer_puts(&text, script);
    file_read(path, SIZE_MAX, &old, NULL);
    bool is_written = (!text.failed || FAIL_NO_MEMORY(error)) &&
                      (str_equal(buffer_view(&text), buffer_view(&old)) ||
                       (file_write(path, buffer_view(&text), error) &&
                        (chmod(path, 0700) == 0 || FAIL_ERRNO(error, path))));
    buffer_deinit(&text);
    buffer_deinit(&old);
    return is_written;
}
