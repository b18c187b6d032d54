#include "compat/common.h"

#include "base/text/encoding.h"
#include "base/text/escape.h"

#include <errno.h>
#include <libiberty/libiberty.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

void end_quietly_on_closed_pipe(void) {
    signal(SIGPIPE, SIG_DFL);
}

void complain(const char *message) {
    Buffer text = {0};
    escape_terminal(&text, str_of(message));
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, buffer_text(&text));
    buffer_deinit(&text);
}

void give_up(const char *format, ...) {
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    complain(message.failed ? "out of memory" : buffer_text(&message));
    _exit(1);
}

void expand_response_files(int *argc, char ***argv) {
    for (int i = 1; i < *argc; i++) {
        Error error = {0};
        const char *word = (*argv)[i];
        if (word[0] == '@' && !text_check_file(word + 1, &error)) give_up("%s", error.message);
    }
    expandargv(argc, argv);
}

void finish(int status) {
    if (fflush(stdout) != 0) give_up("standard output: %s", strerror(errno));
    _exit(status);
}

void word_list_add(WordList *list, const char *word) {
    if (!array_reserve(list, 2)) give_up("out of memory");
    list->items[list->count++] = word;
    list->items[list->count] = NULL;
}

void put_text(bool to_terminal, Str text, Buffer *out) {
    if (to_terminal) escape_terminal(out, text);
    else buffer_str(out, text);
}

void put_discriminator(uint32_t discriminator, Buffer *out) {
    if (discriminator == 0) return;
    buffer_puts(out, " (discriminator ");
    buffer_decimal(out, discriminator);
    buffer_char(out, ')');
}

bool consume_c_number(Str *s, uint64_t *value) {
    if (str_consume(s, "0x") || str_consume(s, "0X")) return str_consume_hex(s, value);
    if (!str_starts_with(*s, "0")) return str_consume_decimal(s, value);
    for (*value = 0; s->size && *s->data >= '0' && *s->data <= '7'; *s = str_skip(*s, 1))
        *value = *value << 3 | (uint64_t)(*s->data - '0');
    return true;
}
