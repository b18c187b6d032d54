/* A drop-in for GNU addr2line: its options, and its output to the byte. */
#include "base/text/path.h"
#include "base/text/word_set.h"
#include "compat/common.h"
#include "symbolize/by_name.h"
#include "symbolize/details.h"
#include "symbolize/request_loop.h"

#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    const char *file, *section;
    bool addresses, functions, inlines, pretty, base_names;
    bool to_terminal;
    WordList debug_folders;
    strata_symbolizer_options symbolizer;
    Module *module;
    bool is_64_bit;
    bool relative_addresses;
    uint64_t base; /* what addresses count from */
} Addr2lineSettings;

static const char usage[] =
    "Usage: addr2line [option(s)] [addr(s)]\n"
    "Takes addresses to files and lines. With none given, reads them from standard input.\n"
    "An address is hexadecimal, or SYMBOL, or SYMBOL+OFFSET.\n"
    "  @FILE                  read options from a file\n"
    "  -e --exe=FILE          the program or library (default: a.out)\n"
    "  -a --addresses         print each address first\n"
    "  -f --functions         print function names\n"
    "  -i --inlines           print the calls that the code was inlined through\n"
    "  -C --demangle[=STYLE]  demangle function names\n"
    "  -p --pretty-print      print each frame on one line\n"
    "  -s --basenames         leave out folders\n"
    "  -j --section=NAME      take addresses as offsets into a section\n"
    "  -b --target=NAME       an ELF, Mach-O or PE format; the file itself says which it is\n"
    "  -r --no-recurse-limit  accepted; the limits on demangling are fixed\n"
    "  -R --recurse-limit     likewise\n"
    "     --relative-address  addresses count from a Windows image's base\n"
    "     --debug-dir=FOLDER  look here too for separate debug files\n"
    "  -h --help\n"
    "  -v --version\n"
    "Example: addr2line -fiC -e program 0x1149\n";

/* Each name's mangling is recognised from the name, so a style only says whether to demangle at
 * all. */
static bool wants_demangling(const char *style) {
    static const char *const styles[] = {"auto", "gnu-v3", "java", "gnat", "dlang", "rust"};
    for (size_t i = 0; style && i < COUNT_OF(styles); i++)
        if (strcmp(style, styles[i]) == 0) return true;
    if (style && strcmp(style, "none") != 0) give_up("unknown demangling style `%s'", style);
    return !style;
}

static void check_target(const char *target) {
    if (!word_matches(str_of(target), "elf* pe-* pei-* mach-o-* default"))
        give_up("%s: invalid bfd target; only ELF, Mach-O and PE files are read", target);
}

static void parse_options(int argc, char **argv, Addr2lineSettings *settings) {
    enum { DEBUG_DIR = 256, RELATIVE_ADDRESS };
    static const struct option options[] = {
        {"addresses", no_argument, NULL, 'a'},
        {"basenames", no_argument, NULL, 's'},
        {"demangle", optional_argument, NULL, 'C'},
        /* keeps GNU's abbreviation --de from matching --debug-dir */
        {"de", optional_argument, NULL, 'C'},
        {"d", optional_argument, NULL, 'C'},
        {"exe", required_argument, NULL, 'e'},
        {"functions", no_argument, NULL, 'f'},
        {"inlines", no_argument, NULL, 'i'},
        {"pretty-print", no_argument, NULL, 'p'},
        {"recurse-limit", no_argument, NULL, 'R'},
        {"recursion-limit", no_argument, NULL, 'R'},
        {"no-recurse-limit", no_argument, NULL, 'r'},
        {"no-recursion-limit", no_argument, NULL, 'r'},
        {"relative-address", no_argument, NULL, RELATIVE_ADDRESS},
        {"target", required_argument, NULL, 'b'},
        {"section", required_argument, NULL, 'j'},
        {"debug-dir", required_argument, NULL, DEBUG_DIR},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    for (int code; (code = getopt_long(argc, argv, "ab:Ce:fHhij:pRrsVv", options, NULL)) != -1;) {
        switch (code) {
        case 'a': settings->addresses = true; break;
        case RELATIVE_ADDRESS: settings->relative_addresses = true; break;
        case 'b': check_target(optarg); break;
        case 'C': settings->symbolizer.demangle = wants_demangling(optarg); break;
        case 'e': settings->file = optarg; break;
        case 'f': settings->functions = true; break;
        case 'i': settings->inlines = true; break;
        case 'j': settings->section = optarg; break;
        case 'p': settings->pretty = true; break;
        case 's': settings->base_names = true; break;
        case 'R':
        case 'r': break;
        case DEBUG_DIR: word_list_add(&settings->debug_folders, optarg); break;
        case 'H':
        case 'h': fputs(usage, stdout); finish(0);
        case 'V':
        case 'v': printf("addr2line (Strata) %s\n", strata_version()); finish(0);
        default: fputs(usage, stderr); finish(1);
        }
    }
}

/* SYMBOL or SYMBOL+OFFSET, with the offset written as in C. */
static bool parse_symbol(const Addr2lineSettings *settings, Str line, strata_request *request) {
    /* Clients send "," after every address, and that must not cost a look at the symbols. */
    if (line.size == 0 || is_digit(*line.data) || *line.data == ',') return false;
    size_t plus = str_find_last_char(line, '+');
    Str digits = plus == STR_NONE ? (Str){0} : str_trim(str_skip(line, plus + 1));
    uint64_t offset = 0;
    if (consume_c_number(&digits, &offset)) line = str_trim(str_take(line, plus));
    const Symbol *symbol = module_symbol_called(settings->module, line);
    if (symbol) *request = module_request_for(settings->module, symbol->address + offset);
    return symbol != NULL;
}

/* As strtoul() does, GNU reads the digits at the start and ignores the rest. */
static bool parse_leading_address(Str line, uint64_t *address) {
    if (!str_consume(&line, "0x")) str_consume(&line, "0X");
    if (line.size == 0 || hex_digit_value(*line.data) < 0) return false;
    if (!str_consume_hex(&line, address)) *address = UINT64_MAX;
    return true;
}

static void parse_request(void *context, Str line, strata_request *request) {
    const Addr2lineSettings *settings = context;
    uint64_t address;
    if (UNLIKELY(!str_to_address(line, &address))) {
        line = str_trim(str_skip_bom(line));
        if (parse_symbol(settings, line, request)) return;
        bool is_unknown_symbol = line.size && !is_digit(*line.data) && str_contains(line, "+");
        if (is_unknown_symbol || !parse_leading_address(line, &address)) return;
    }
    address += settings->base;
    *request = (strata_request){settings->file, settings->is_64_bit ? address : (uint32_t)address,
                                settings->section};
}

static void put_frame(const Addr2lineSettings *settings, const strata_frame *frame, Buffer *out) {
    if (settings->functions) {
        put_text(settings->to_terminal, str_of(frame->function), out);
        if (settings->pretty) buffer_puts(out, " at ");
        else buffer_char(out, '\n');
    }
    Str file = str_of(frame->file);
    put_text(settings->to_terminal, settings->base_names ? path_name(file) : file, out);
    buffer_char(out, ':');
    if (frame->line) buffer_decimal(out, frame->line);
    else buffer_char(out, '?');
    if (frame->line) put_discriminator(frame->discriminator, out);
    buffer_char(out, '\n');
}

static bool is_unknown(const strata_frame *frames, size_t depth) {
    return depth == 0 ||
           (depth == 1 && frames->line == 0 && strcmp(frames->function, STRATA_UNKNOWN) == 0);
}

/* For the address of a variable, GNU tells where that is declared. */
static bool put_variable(const Addr2lineSettings *settings, Str line, Buffer *out) {
    strata_request request = {0};
    parse_request((void *)settings, line, &request);
    uint64_t bias;
    if (!module_place_request(settings->module, &request, &bias, NULL)) return false;
    uint64_t address = request.address + bias;
    const ObjectSection *section = object_section_at(module_binary(settings->module), address);
    if (!section || section->is_code) return false;
    /* Finding a variable reads all of the DWARF, so that is done only for an address in a data
     * symbol. */
    if (!symbol_map_find(module_symbols(settings->module, SYMBOLS_OF_DATA), address)) return false;
    StoredObject stored = module_stored_at(settings->module, address);
    if (!stored.symbol || !stored.variable.file) return false;
    strata_frame frame = {.function = module_readable_name(settings->module, stored.symbol->name),
                          .file = stored.variable.file,
                          .line = stored.variable.line};
    put_frame(settings, &frame, out);
    return true;
}

static void reply(void *context, Str line, const strata_frame *frames, size_t depth, Buffer *out) {
    const Addr2lineSettings *settings = context;
    if (settings->addresses) {
        buffer_puts(out, "0x");
        buffer_hex(out, depth ? frames->address - settings->base : 0, settings->is_64_bit ? 16 : 8);
        buffer_puts(out, settings->pretty ? ": " : "\n");
    }
    /* Clients end a reply at exactly "??:0", so a frame that merely lacks a line has "??:?". */
    if (is_unknown(frames, depth)) {
        if (depth && put_variable(settings, line, out)) return;
        if (settings->functions) buffer_puts(out, settings->pretty ? "?? " : "??\n");
        buffer_puts(out, "??:0\n");
        return;
    }
    for (size_t i = 0; i < (settings->inlines ? depth : 1); i++) {
        if (i && settings->pretty) buffer_puts(out, " (inlined by) ");
        put_frame(settings, &frames[i], out);
    }
}

static bool serve(Addr2lineSettings *settings, RequestLoop *loop, char **words, size_t count,
                  Error *error) {
    symbolizer_omit_advice(loop->symbolizer);
    if (!request_loop_check_file(loop, settings->file, settings->section, error)) return false;
    settings->module = symbolizer_module(loop->symbolizer, settings->file, error);
    settings->is_64_bit = module_binary(settings->module)->is_64_bit;
    if (settings->relative_addresses && !settings->section)
        settings->base = module_binary(settings->module)->image_base;
    return count ? request_loop_answer_words(loop, (const char *const *)words, count, error)
                 : request_loop_serve(loop, STDIN_FILENO, error);
}

int main(int argc, char **argv) {
    end_quietly_on_closed_pipe();
    Addr2lineSettings settings = {.file = "a.out", .to_terminal = isatty(STDOUT_FILENO)};
    settings.symbolizer.size = sizeof settings.symbolizer;
    settings.symbolizer.quiet_misses = true;
    expand_response_files(&argc, &argv);
    parse_options(argc, argv, &settings);
    settings.symbolizer.debug_folders = settings.debug_folders.items;
    Error error = {0};
    RequestLoop loop = {strata_symbolizer_create(&settings.symbolizer, &error),
                        &settings,
                        parse_request,
                        reply,
                        complain,
                        .output = STDOUT_FILENO};
    bool served =
        loop.symbolizer && serve(&settings, &loop, argv + optind, (size_t)(argc - optind), &error);
    if (!served) complain(error.message);
    finish(served ? 0 : 1);
}
