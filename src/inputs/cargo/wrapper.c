#include "inputs/cargo/wrapper.h"

#include "base/escape.h"
#include "base/file.h"

#include <sys/stat.h>

/* It is for bash, since dash drops variables with names such as CARGO_BIN_EXE_my-tool. */
static const char script[] =
    "more=()\n"
    /* Cargo's own compiles, and not its questions or a build script's probes. */
    "if [[ $* == *' --error-format=json '* ]]; then\n"
    "    more+=(-Awarnings)\n"
    /* Functions are found in the output by their symbols. */
    "    [[ $* == *strip=symbols* ]] && more+=(-Cstrip=debuginfo)\n"
    /* Bitcode becomes code in another crate's compile, and needs to bring its lines along. */
    "    [[ $* == *embed-bitcode=no* || $* == *' -C lto'* || $* == *debuginfo=[12]* ]] ||\n"
    "        more+=(-Cdebuginfo=1)\n"
    "fi\n"
    /* Build scripts and macros are not optimised, and have to run on this machine's processor. */
    "[[ $* == *opt-level=* || $* == *' --print=cfg'* ]] && more+=(\"${flags[@]}\")\n"
    "exec \"$@\" \"${more[@]}\"\n";

bool cargo_wrapper_write(const char *path, const Words *flags, Error *error) {
    if (file_is_regular(path)) return true;
    Buffer text = {0};
    buffer_puts(&text, "#!/usr/bin/env bash\nflags=(");
    for (const char *const *flag = words_of(flags); *flag; flag++) {
        escape_shell(&text, str_of(*flag));
        buffer_char(&text, ' ');
    }
    buffer_printf(&text, ")\n%s", script);
    bool is_written = text.failed ? FAIL_NO_MEMORY(error)
                                  : file_write(path, buffer_view(&text), error) &&
                                        (chmod(path, 0700) == 0 || FAIL_ERRNO(error, path));
    buffer_deinit(&text);
    return is_written;
}
