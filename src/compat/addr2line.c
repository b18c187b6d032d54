/* A drop-in for GNU addr2line: its options, and its output to the byte. */
#include "base/escape.h"
#include "base/path.h"
#include "symbolize/conversation.h"
#include "symbolize/module.h"

#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_DEBUG_FOLDERS 32

typedef struct {
    const char *file, *section;
    bool addresses, functions, inlines, pretty, base_names;
    bool to_terminal;
    unsigned address_digits;
    const char *debug_folders[MAX_DEBUG_FOLDERS + 1];
    strata_symbolizer_options symbolizer;
} Settings;

static const char usage[] =
    "Usage: addr2line [option(s)] [addr(s)]\n"
    "Takes addresses to files and lines. With none given, reads them from standard input.\n"
    "  -e --exe=FILE          the program or library (default: a.out)\n"
    "  -a --addresses         print each address first\n"
    "  -f --functions         print function names\n"
    "  -i --inlines           print the calls that the code was inlined through\n"
    "  -C --demangle[=STYLE]  demangle function names\n"
    "  -p --pretty-print      print each frame on one line\n"
    "  -s --basenames         leave out folders\n"
    "  -j --section=NAME      take addresses as offsets into a section\n"
    "     --debug-dir=FOLDER  look here too for separate debug files\n"
    "  -h --help\n"
    "  -v --version\n"
    "Example: addr2line -fiC -e program 0x1149\n";

static void complain(const char *message) {
    Buffer text = {0};
    escape_terminal(&text, str_of(message));
    fprintf(stderr, "addr2line: %s\n", buffer_text(&text));
    buffer_deinit(&text);
}

static void parse_options(int argc, char **argv, Settings *settings) {
    enum { DEBUG_DIR = 256 };
    static const struct option options[] = {
        {"addresses", no_argument, NULL, 'a'},
        {"basenames", no_argument, NULL, 's'},
        {"demangle", optional_argument, NULL, 'C'},
        {"exe", required_argument, NULL, 'e'},
        {"functions", no_argument, NULL, 'f'},
        {"inlines", no_argument, NULL, 'i'},
        {"pretty-print", no_argument, NULL, 'p'},
        {"section", required_argument, NULL, 'j'},
        {"debug-dir", required_argument, NULL, DEBUG_DIR},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    size_t folder_count = 0;
    for (int code; (code = getopt_long(argc, argv, "aCe:fhij:psv", options, NULL)) != -1;) {
        switch (code) {
        case 'a': settings->addresses = true; break;
        case 'C': settings->symbolizer.demangle = true; break;
        case 'e': settings->file = optarg; break;
        case 'f': settings->functions = true; break;
        case 'i': settings->inlines = true; break;
        case 'j': settings->section = optarg; break;
        case 'p': settings->pretty = true; break;
        case 's': settings->base_names = true; break;
        case DEBUG_DIR:
            if (folder_count < MAX_DEBUG_FOLDERS) settings->debug_folders[folder_count++] = optarg;
            break;
        case 'h': fputs(usage, stdout); exit(0);
        case 'v': printf("addr2line (Strata) %s\n", strata_version()); exit(0);
        default: fputs(usage, stderr); exit(1);
        }
    }
}

static void parse_request(void *context, Str line, strata_request *request) {
    const Settings *settings = context;
    uint64_t address;
    if (str_to_address(line, &address))
        *request = (strata_request){settings->file, address, settings->section};
}

static void put_text(const Settings *settings, Str text, Buffer *out) {
    if (settings->to_terminal) escape_terminal(out, text);
    else buffer_str(out, text);
}

static void put_frame(const Settings *settings, const strata_frame *frame, Buffer *out) {
    if (settings->functions) {
        put_text(settings, str_of(frame->function), out);
        if (settings->pretty) buffer_puts(out, " at ");
        else buffer_char(out, '\n');
    }
    Str file = str_of(frame->file);
    put_text(settings, settings->base_names ? path_name(file) : file, out);
    buffer_char(out, ':');
    if (frame->line) buffer_decimal(out, frame->line);
    else buffer_char(out, '?');
    if (frame->line && frame->discriminator) {
        buffer_puts(out, " (discriminator ");
        buffer_decimal(out, frame->discriminator);
        buffer_char(out, ')');
    }
    buffer_char(out, '\n');
}

static bool is_unknown(const strata_frame *frames, size_t depth) {
    return depth == 0 ||
           (depth == 1 && frames->line == 0 && strcmp(frames->function, STRATA_UNKNOWN) == 0);
}

static void reply(void *context, Str line, const strata_frame *frames, size_t depth, Buffer *out) {
    (void)line;
    const Settings *settings = context;
    if (settings->addresses) {
        uint64_t address = depth ? frames->address : 0;
        buffer_puts(out, "0x");
        buffer_hex(out, settings->address_digits == 8 ? (uint32_t)address : address,
                   settings->address_digits);
        buffer_puts(out, settings->pretty ? ": " : "\n");
    }
    /* Clients end a reply at exactly "??:0", so a frame that merely lacks a line has "??:?". */
    if (is_unknown(frames, depth)) {
        if (settings->functions) buffer_puts(out, settings->pretty ? "?? " : "??\n");
        buffer_puts(out, "??:0\n");
        return;
    }
    for (size_t i = 0; i < (settings->inlines ? depth : 1); i++) {
        if (i && settings->pretty) buffer_puts(out, " (inlined by) ");
        put_frame(settings, &frames[i], out);
    }
}

static bool serve(Settings *settings, Conversation *conversation, char **words, size_t count,
                  Error *error) {
    if (!conversation_check_file(conversation, settings->file, settings->section, error))
        return false;
    const Module *module = symbolizer_module(conversation->symbolizer, settings->file, error);
    settings->address_digits = module_binary(module)->is_64_bit ? 16 : 8;
    return count ? conversation_answer_words(conversation, (const char *const *)words, count, error)
                 : conversation_serve(conversation, STDIN_FILENO, error);
}

int main(int argc, char **argv) {
    Settings settings = {.file = "a.out", .to_terminal = isatty(STDOUT_FILENO)};
    settings.symbolizer = (strata_symbolizer_options){.size = sizeof settings.symbolizer,
                                                      .debug_folders = settings.debug_folders,
                                                      .quiet_misses = true};
    parse_options(argc, argv, &settings);
    Error error = {0};
    Conversation conversation = {strata_symbolizer_create(&settings.symbolizer, &error),
                                 &settings,
                                 parse_request,
                                 reply,
                                 complain,
                                 .output = STDOUT_FILENO};
    bool served = conversation.symbolizer &&
                  serve(&settings, &conversation, argv + optind, (size_t)(argc - optind), &error);
    if (!served) complain(error.message);
    /* The kernel frees it all faster than we could. */
    _exit(served ? 0 : 1);
}
