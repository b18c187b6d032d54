#include "inputs/project/built/producer.h"

#include "base/text/path.h"
#include "inputs/toolchains/command/flags.h"

/* What gcc leaves out (gen_command_line_string, in its opts.cc), keeps to its driver, or records
 * under another name. */
static const char not_recorded[] =
    "-fdiagnostics-* -fno-diagnostics-* -fmessage-length=* -fdump-* -fopt-info* -fverbose-asm "
    "-fpreprocessed -fdebug-prefix-map=* -fmacro-prefix-map=* -ffile-prefix-map=* "
    "-fprofile-prefix-map=* -fcanon-prefix-map -fcompare-debug* -fchecking* -fuse-* -fdeps-* "
    "-fmodule-mapper=* -fpch-* -fno-canonical-system-headers -fmax-errors=* -ftest-coverage "
    "-flto* -fprofile-arcs -fplugin* -std=iso9899:* -std=c89 -std=gnu89 -std=c18 -std=gnu18 "
    "-std=c++03 "
    "-std=gnu++03 -std=c90 -std=c++98";

/* What a driver adds of its own accord, on one system or another. */
static const char added_by_default[] =
    "-mtune=* -march=x86-64 -march=x86-64-v2 -march=i686 -march=nocona -march=arm* -march=rv* "
    "-march=z* -march=mips* -march=loongarch64 -mabi=* -mlittle-endian -mfloat-abi=* -mfpu=* "
    "-mfpmath=* -mthumb -marm -mtls-dialect=* -misa-spec=* -mcpu=power* -msecure-plt -m64 -mzarch "
    "-mlibarch=* -mbranch-protection=* -fasynchronous-unwind-tables -fstack-protector* "
    "-fstack-clash-protection -fcf-protection* -fPIE -fzero-init-padding-bits=*";

static bool shapes_code(Str flag) {
    /* gcc spells a standard such as c++2a by its year. */
    if (str_starts_with(flag, "-std=") && !is_digit(flag.data[flag.size - 1])) return false;
    return word_matches(flag, "-f* -m* -std=*") && !word_matches(flag, not_recorded);
}

/* What the flags that override each other have in common. */
static Str setting_of(Str flag) {
    if (word_matches(flag, "-m16 -m32 -m64 -mx32")) return STR("mode");
    flag = str_skip(flag, strlen("-f"));
    str_consume(&flag, "no-");
    if (word_matches(flag, "pic PIC pie PIE")) return STR("pic");
    if (str_starts_with(flag, "stack-protector")) return STR("stack-protector");
    return str_cut(&flag, '=');
}

static const char *last_setting(const char *const *flags, Str setting) {
    const char *last = NULL;
    for (; *flags; flags += flag_size(flags))
        if (word_matches(str_of(*flags), "-f* -m* -std=*") &&
            str_equal(setting_of(str_of(*flags)), setting))
            last = *flags;
    return last;
}

/* Whether one flag is another with its default value written out, as -fcf-protection=full is. */
static bool is_spelt_out(const char *recorded, const char *given) {
    Str rest = str_of(recorded);
    return str_consume(&rest, given) && (!rest.size || rest.data[0] == '=');
}

/* A flag of the command's that the producer lacks, or NULL. */
static const char *find_unrecorded(const char *const *given, const char *const *recorded) {
    for (const char *const *flag = given; *flag; flag += flag_size(flag)) {
        Str text = str_of(*flag);
        if (!shapes_code(text) || str_ends_with(text, "=native") ||
            last_setting(given, setting_of(text)) != *flag)
            continue;
        const char *const *other = recorded;
        while (*other && !is_spelt_out(*other, *flag)) other++;
        if (!*other) return *flag;
    }
    return NULL;
}

/* A flag of the producer's that the command does not account for, or NULL. */
static const char *find_unasked(const Words *given, const char *const *recorded) {
    bool is_native = words_find_last(given, "-march=native -mcpu=native -mtune=native");
    for (; *recorded; recorded++) {
        Str flag = str_of(*recorded);
        if (shapes_code(flag) && !word_matches(flag, added_by_default) &&
            !(is_native && str_starts_with(flag, "-m")) &&
            !last_setting(words_of(given), setting_of(flag)))
            return *recorded;
    }
    return NULL;
}

static const char *level_of(const Words *flags) {
    const char *level = words_find_last(flags, "-O*");
    return !level ? "-O0" : strcmp(level, "-O") == 0 ? "-O1" : level;
}

static const char *compare_flags(const Words *given, const Words *recorded, Arena *arena) {
    if (strcmp(level_of(given), level_of(recorded)) != 0)
        return arena_printf(arena, "it was compiled with %s, and its command has %s",
                            level_of(recorded), level_of(given));
    const char *flag = find_unrecorded(words_of(given), words_of(recorded));
    if (flag) return arena_printf(arena, "it was compiled without %s", flag);
    flag = find_unasked(given, words_of(recorded));
    return flag ? arena_printf(arena, "it was compiled with %s, which its command lacks", flag)
                : NULL;
}

bool producer_lists_flags(const char *producer) {
    return str_starts_with(str_of(producer), "GNU ") && str_contains(str_of(producer), " -");
}

const char *producer_contradicts(const char *producer, const UnitCommand *command, Arena *arena) {
    Str text = str_of(producer), name = path_name(str_of(command->compiler));
    bool names_clang = str_contains(name, "clang");
    bool names_gcc = !names_clang && (str_contains(name, "gcc") || str_contains(name, "g++"));
    if (names_clang && str_starts_with(text, "GNU ")) return "it was compiled by gcc";
    if (names_gcc && str_contains(text, "clang version")) return "it was compiled by clang";
    if (!producer_lists_flags(producer)) return NULL;
    Words recorded = {0};
    while (text.size) words_add(&recorded, arena_text(arena, str_cut(&text, ' ')));
    const char *difference = compare_flags(&command->flags, &recorded, arena);
    arena->failed |= recorded.failed;
    words_deinit(&recorded);
    return difference;
}
