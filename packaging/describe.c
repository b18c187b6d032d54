/* usage: describe MAN_PAGE BASH_COMPLETION ZSH_COMPLETION
 * Writes the three files from the commands' tables, so that they never differ from --help. */
#include "base/system/file.h"
#include "cli/command.h"
#include "cli/report.h"

/* Appends `text` with each of `specials` preceded by a backslash. */
static void put_escaped(Buffer *out, const char *text, const char *specials) {
    for (; *text; text++) {
        if (strchr(specials, *text)) buffer_char(out, '\\');
        buffer_char(out, *text);
    }
}

static void put_roff_lines(Buffer *out, const char *text) {
    Str line;
    for (Str rest = str_of(text); str_next_line(&rest, &line);) {
        /* This keeps a leading dot or quote from being taken for a request. */
        buffer_puts(out, "\\&");
        for (const char *c = line.data; c < line.data + line.size; c++) {
            if (*c == '\\') buffer_puts(out, "\\e");
            else if (*c == '-') buffer_puts(out, "\\-");
            else buffer_char(out, *c);
        }
        buffer_char(out, '\n');
    }
}

static void put_man_command(Buffer *out, const Command *command) {
    buffer_printf(out, ".SS \"strata %s %s\"\n%s.\n", command->name, command->usage,
                  command->summary);
    if (command->description) {
        buffer_puts(out, ".PP\n.nf\n");
        put_roff_lines(out, command->description);
        buffer_puts(out, ".fi\n");
    }
    const Option *options[MAX_OPTIONS];
    for (size_t i = 0, count = command_options(command, options); i < count; i++) {
        buffer_puts(out, ".TP\n\\fB\\-\\-");
        put_escaped(out, options[i]->name, "-");
        buffer_printf(out, "\\fR \\fI%s\\fR\n", options[i]->value ? options[i]->value : "");
        put_roff_lines(out, options[i]->help);
    }
    buffer_puts(out, ".PP\n.EX\n");
    put_roff_lines(out, command->example);
    buffer_puts(out, ".EE\n");
}

static void write_man_page(Buffer *out) {
    buffer_printf(out, ".TH STRATA 1 \"\" \"strata %s\"\n", strata_version());
    buffer_puts(out,
                ".SH NAME\n"
                "strata \\- show what the compiler made of your code\n"
                ".SH SYNOPSIS\n"
                ".B strata\n.I COMMAND\n.RI [ ARGUMENTS ]\n"
                ".SH DESCRIPTION\n"
                "Shows a function's source, IR, optimisation remarks, assembly and machine code,\n"
                "and takes addresses from crashes and profiles back to source.\n"
                "Opening a project runs the compilers that its compile database names.\n"
                ".SH COMMANDS\n");
    for (const Command *const *command = commands; *command; command++)
        put_man_command(out, *command);
    buffer_puts(out, ".SH ENVIRONMENT\n"
                     ".TP\n.B STRATA_CACHE\nThe cache folder, in place of $XDG_CACHE_HOME/strata.\n"
                     ".TP\n.B STRATA_CACHE_LIMIT\nIts greatest size.\n"
                     ".TP\n.B STRATA_RESUME_POINTS\n"
                     "If off, nothing is cached about compressed debug information.\n"
                     ".TP\n.B STRATA_PAGER\nThe pager, in place of $PAGER or less.\n"
                     ".TP\n.B STRATA_LLVM\nThe LLVM library to disassemble with.\n"
                     ".TP\n.B BROWSER\nThe browser, in place of xdg\\-open.\n"
                     ".TP\n.B DEBUGINFOD_URLS\nServers to ask for debug files.\n"
                     ".TP\n.B NO_COLOR\nTurns colour off.\n"
                     ".SH \"EXIT STATUS\"\n"
                     "0 for success; 1 if nothing was found, two things differ or a rule failed;\n"
                     "2 for bad usage or bad input.\n"
                     ".SH \"SEE ALSO\"\n.BR addr2line (1),\n.BR objdump (1),\n.BR perf (1)\n");
}

/* A shell's case for each word, or pair of words, that starts a command: what may come next. */
static void put_cases(Buffer *out, void (*put_options)(Buffer *, const Command *)) {
    for (const Command *const *command = commands; *command; command++) {
        buffer_printf(out, "    '%s '*) ", (*command)->name);
        put_options(out, *command);
        buffer_puts(out, " ;;\n");
    }
}

static void put_names(Buffer *out) {
    buffer_puts(out, "    local -a names=(");
    for (const Command *const *command = commands; *command; command++)
        buffer_printf(out, " '%s'", (*command)->name);
    buffer_puts(out, " )\n");
}

static void put_bash_options(Buffer *out, const Command *command) {
    const Option *options[MAX_OPTIONS];
    buffer_puts(out, "[[ $word != -* ]] || choices='");
    for (size_t i = 0, count = command_options(command, options); i < count; i++)
        buffer_printf(out, " --%s", options[i]->name);
    buffer_char(out, '\'');
}

static void write_bash_completion(Buffer *out) {
    buffer_puts(out, "_strata() {\n"
                     "    local word=${COMP_WORDS[COMP_CWORD]} choices= name\n"
                     "    local typed=\"${COMP_WORDS[*]:1:COMP_CWORD-1}\"\n"
                     "    typed=${typed:+$typed }\n");
    put_names(out);
    buffer_puts(out, "    case $typed in\n");
    put_cases(out, put_bash_options);
    buffer_puts(out, "    *) for name in \"${names[@]}\"; do\n"
                     "        [[ $name == \"$typed\"* ]] && name=${name#\"$typed\"} && choices+=\" "
                     "${name%% *}\"\n"
                     "    done ;;\n"
                     "    esac\n"
                     "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\" | uniq)\n"
                     "}\n"
                     "complete -o default -F _strata strata\n");
}

static void put_zsh_options(Buffer *out, const Command *command) {
    const Option *options[MAX_OPTIONS];
    int words = strchr(command->name, ' ') ? 2 : 1;
    buffer_printf(out, "shift %d words; (( CURRENT -= %d )); _arguments '*:file:_files'", words,
                  words);
    for (size_t i = 0, count = command_options(command, options); i < count; i++) {
        const Option *option = options[i];
        buffer_printf(out, " \\\n        \"*--%s%s[", option->name, option->value ? "=" : "");
        put_escaped(out, option->help, "[]\"`$\\");
        buffer_char(out, ']');
        if (option->value) {
            buffer_char(out, ':');
            put_escaped(out, option->value, ":");
            buffer_puts(out, ":_files");
        }
        buffer_char(out, '"');
    }
}

static void write_zsh_completion(Buffer *out) {
    buffer_puts(out, "#compdef strata\n"
                     "    local typed=\"${words[2,CURRENT-1]}\"\n"
                     "    typed=${typed:+$typed }\n");
    put_names(out);
    buffer_puts(out, "    case $typed in\n");
    put_cases(out, put_zsh_options);
    buffer_puts(out, "    *) compadd -- ${${${(M)names:#$typed*}#$typed}%% *} ;;\n"
                     "    esac\n");
}

int main(int argc, char **argv) {
    void (*const writers[])(Buffer *) = {write_man_page, write_bash_completion,
                                         write_zsh_completion};
    if (argc != 1 + COUNT_OF(writers)) return EXIT_TROUBLE;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        Buffer text = {0};
        Error error = {0};
        writers[i](&text);
        bool written = text.failed ? FAIL_NO_MEMORY(&error)
                                   : file_write(argv[1 + i], buffer_view(&text), &error);
        buffer_deinit(&text);
        if (!written) return report_failure(&error);
    }
    return EXIT_OK;
}
