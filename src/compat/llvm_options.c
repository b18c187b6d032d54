#include "compat/llvm_options.h"

#include "base/text/path.h"
#include "symbolize/by_name.h"

#include <getopt.h>
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <unistd.h>

static const char usage[] =
    "USAGE: llvm-symbolizer [options] [request...]\n"
    "A request is [CODE|DATA|FRAME] [FILE] ADDRESS. With none given, reads standard input.\n"
    "An address is a number as in C (0x for hexadecimal), or SYMBOL, or SYMBOL+OFFSET.\n"
    "  @FILE                            read options from a file\n"
    "  -e --obj=FILE --exe=FILE         the file that every request is about\n"
    "     --build-id=HEX                the same, found by its build ID\n"
    "     --output-style=STYLE          LLVM (default), GNU or JSON\n"
    "  -a --addresses                   print each address first\n"
    "  -f --functions[=KIND]            linkage (default), short or none\n"
    "  -C --demangle, --no-demangle     whether to demangle names (default: yes)\n"
    "  -i --inlines, --no-inlines       whether to print inlined calls (default: yes)\n"
    "  -p --pretty-print                print each frame on one line, or indent JSON\n"
    "     --verbose                     print all that is known of each frame\n"
    "  -s --basenames                   leave out folders\n"
    "     --relativenames               leave out the folder that the compiler ran in\n"
    "     --print-source-context-lines=N\n"
    "     --skip-line-zero              for an instruction with no line, give the one before\n"
    "     --filter-markup               copy standard input, with its {{{markup}}} made readable\n"
    "     --color[=WHEN]                always, never or auto (default), for --filter-markup\n"
    "     --adjust-vma=OFFSET           take this from every address\n"
    "     --relative-address            addresses count from a Windows image's base\n"
    "     --debug-file-directory=FOLDER look here too for separate debug files\n"
    "     --dsym-hint=FOLDER            a .dSYM to try too\n"
    "     --default-arch=ARCH           the slice of a universal file; FILE:ARCH names one too\n"
    "     --no-debuginfod               ignore DEBUGINFOD_URLS\n"
    "  -h --help\n"
    "  -v --version\n"
    "Example: llvm-symbolizer --obj=program 0x1149\n";

enum {
    ADJUST_VMA = 256,
    BUILD_ID,
    COLOR,
    CONTEXT_LINES,
    DEBUG_FOLDER,
    DEFAULT_ARCH,
    DWP,
    FILTER_MARKUP,
    NO_DEBUGINFOD,
    NO_DEMANGLE,
    NO_INLINES,
    OUTPUT_STYLE,
    RELATIVE_ADDRESS,
    RELATIVE_NAMES,
    SKIP_LINE_ZERO,
    VERBOSE,
    NO_EFFECT, /* accepted and ignored: it does not apply to Strata */
};

static const struct option long_options[] = {
    {"addresses", no_argument, NULL, 'a'},
    {"adjust-vma", required_argument, NULL, ADJUST_VMA},
    {"basenames", no_argument, NULL, 's'},
    {"build-id", required_argument, NULL, BUILD_ID},
    {"cache-size", required_argument, NULL, NO_EFFECT},
    {"color", optional_argument, NULL, COLOR},
    {"debug-file-directory", required_argument, NULL, DEBUG_FOLDER},
    {"debuginfod", no_argument, NULL, NO_EFFECT},
    {"default-arch", required_argument, NULL, DEFAULT_ARCH},
    {"demangle", optional_argument, NULL, 'C'},
    {"dia", no_argument, NULL, NO_EFFECT},
    {"disable-gsym", no_argument, NULL, NO_EFFECT},
    {"dsym-hint", required_argument, NULL, DEBUG_FOLDER},
    {"dwp", required_argument, NULL, DWP},
    {"exe", required_argument, NULL, 'e'},
    {"fallback-debug-path", required_argument, NULL, DEBUG_FOLDER},
    {"filter-markup", no_argument, NULL, FILTER_MARKUP},
    {"functions", optional_argument, NULL, 'f'},
    {"gsym-file-directory", required_argument, NULL, NO_EFFECT},
    {"help", no_argument, NULL, 'h'},
    {"inlines", no_argument, NULL, 'i'},
    {"inlining", optional_argument, NULL, 'i'},
    {"no-debuginfod", no_argument, NULL, NO_DEBUGINFOD},
    {"no-demangle", no_argument, NULL, NO_DEMANGLE},
    {"no-inlines", no_argument, NULL, NO_INLINES},
    {"no-untag-addresses", no_argument, NULL, NO_EFFECT},
    {"obj", required_argument, NULL, 'e'},
    {"output-style", required_argument, NULL, OUTPUT_STYLE},
    {"pretty-print", no_argument, NULL, 'p'},
    {"print-address", no_argument, NULL, 'a'},
    {"print-source-context-lines", required_argument, NULL, CONTEXT_LINES},
    {"relative-address", no_argument, NULL, RELATIVE_ADDRESS},
    {"relativenames", no_argument, NULL, RELATIVE_NAMES},
    {"skip-line-zero", no_argument, NULL, SKIP_LINE_ZERO},
    {"untag-addresses", no_argument, NULL, NO_EFFECT},
    {"use-symbol-table", optional_argument, NULL, NO_EFFECT}, /* from older sanitizers */
    {"verbose", no_argument, NULL, VERBOSE},
    {"version", no_argument, NULL, 'v'},
    {0},
};

/* Spells LLVM's few irregular options as getopt knows them. */
static const char *regular_spelling(const char *word) {
    static const struct {
        const char *given, *regular;
    } spellings[] = {{"-demangle=", "--demangle="}, {"-e=", "--exe="}, {"-f=", "--functions="}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Str value = str_of(word);
        if (str_consume(&value, spellings[i].given))
            return concat(spellings[i].regular, value.data, NULL);
    }
    return word;
}

/* The environment's options come first, so that the command line's win. */
static WordList gather_words(int argc, char **argv) {
    expand_response_files(&argc, &argv);
    WordList words = {0};
    word_list_add(&words, argv[0]);
    const char *preset = getenv("LLVM_SYMBOLIZER_OPTS");
    for (char **word = str_trim(str_of(preset)).size ? buildargv(preset) : NULL; word && *word;
         word++)
        word_list_add(&words, regular_spelling(*word));
    for (int i = 1; i < argc; i++) word_list_add(&words, regular_spelling(argv[i]));
    return words;
}

/* The index of the option's value among `choices`; 0 if it has none. */
static int choose(const char *const *choices) {
    for (int i = 0; choices[i]; i++)
        if (!optarg || strcmp(optarg, choices[i]) == 0) return i;
    give_up("error: '%s' is none of %s, %s%s%s", optarg, choices[0], choices[1],
            choices[2] ? ", " : "", choices[2] ? choices[2] : "");
}

static uint64_t number(void) {
    Str digits = str_of(optarg);
    uint64_t value;
    if (!consume_c_number(&digits, &value) || digits.size)
        give_up("error: expected a non-negative integer, but got '%s'", optarg);
    return value;
}

static void apply_option(LlvmOptions *options, int code) {
    static const char *const colors[] = {"always", "never", "auto", NULL};
    static const char *const truths[] = {"true", "false", NULL};
    static const char *const styles[] = {"LLVM", "GNU", "JSON", NULL};
    static const char *const names[] = {"linkage", "short", "none", NULL};
    switch (code) {
    case 'a': options->addresses = true; break;
    case 'C': options->demangle = choose(truths) == 0; break;
    case 'e': options->file = optarg; break;
    case 'f': options->names = (NameStyle)choose(names); break;
    case 'i': options->inlines = choose(truths) == 0; break;
    case 'p': options->pretty = true; break;
    case 's': options->paths = PATHS_BASE; break;
    case RELATIVE_ADDRESS: options->relative_addresses = true; break;
    case ADJUST_VMA: options->adjustment = number(); break;
    case BUILD_ID: options->build_id = optarg; break;
    case COLOR: {
        const bool choices[] = {true, false, options->to_terminal};
        options->has_colors = choices[choose(colors)];
        break;
    }
    case FILTER_MARKUP: options->filters_markup = true; break;
    case SKIP_LINE_ZERO: options->skips_line_zero = true; break;
    case CONTEXT_LINES: options->context_lines = number(); break;
    case DEBUG_FOLDER: word_list_add(&options->debug_folders, optarg); break;
    case DEFAULT_ARCH: options->architecture = optarg; break;
    case DWP: {
        Str folder = path_folder(str_of(optarg));
        word_list_add(&options->debug_folders, xstrndup(folder.data, folder.size));
        break;
    }
    case NO_DEBUGINFOD: unsetenv("DEBUGINFOD_URLS"); break;
    case NO_DEMANGLE: options->demangle = false; break;
    case NO_INLINES: options->inlines = false; break;
    case OUTPUT_STYLE: options->style = (OutputStyle)choose(styles); break;
    case RELATIVE_NAMES: options->paths = PATHS_RELATIVE; break;
    case VERBOSE: options->verbose = true; break;
    case NO_EFFECT: break;
    case 'h': fputs(usage, stdout); finish(0);
    case 'v': printf("llvm-symbolizer\nStrata version %s\n", strata_version()); finish(0);
    default: finish(1);
    }
}

LlvmOptions llvm_options_parse(int argc, char **argv) {
    LlvmOptions options = {.demangle = true, .inlines = true, .to_terminal = isatty(STDOUT_FILENO)};
    options.has_colors = options.to_terminal;
    WordList words = gather_words(argc, argv);
    for (int code; (code = getopt_long((int)words.count, (char **)words.items, "aCe:fhipsv",
                                       long_options, NULL)) != -1;)
        apply_option(&options, code);
    for (size_t i = (size_t)optind; i < words.count; i++)
        word_list_add(&options.requests, words.items[i]);
    array_deinit(&words);
    if (options.file && options.build_id)
        give_up("error: cannot specify both --build-id and --obj");
    if (options.build_id && !is_build_id(str_of(options.build_id)))
        give_up("error: expected a build ID, but got '%s'", options.build_id);
    return options;
}
