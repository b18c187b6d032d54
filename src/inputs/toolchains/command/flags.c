#include "inputs/toolchains/command/flags.h"

#include "base/system/file.h"
#include "base/text/path.h"

/* Each of these is a list for word_matches. */

/* The drivers' and those of `clang -cc1`, by the character after the dash: every word of every
 * command is looked up here. */
// NOLINTBEGIN(bugprone-suspicious-missing-comma): a long row takes several lines
static const char *const takes_value[128] = {
    ['-'] = "--sysroot --param --config --serialize-diagnostics",
    ['A'] = "-A",
    ['a'] = "-arch -aux-info",
    ['B'] = "-B",
    ['c'] = "-cxx-isystem -ccc-gcc-name -ccc-install-dir -ccbin -coverage-notes-file "
            "-coverage-data-file",
    ['D'] = "-D",
    ['d'] = "-dumpbase -dumpbase-ext -dumpdir -dependency-file -dependency-dot "
            "-diagnostic-log-file -dwarf-debug-flags",
    ['e'] = "-e",
    ['F'] = "-F",
    ['f'] = "-framework -fdebug-compilation-dir -fmodules-user-build-path",
    ['G'] = "-G",
    ['g'] = "-gcc-toolchain -gen-cdb-fragment-path",
    ['h'] = "-header-include-file",
    ['I'] = "-I",
    ['i'] = "-include -imacros -isystem -iquote -idirafter -isysroot -iprefix -iwithprefix "
            "-iwithprefixbefore -imultilib -iframework -ivfsoverlay -include-pch -index-store-path "
            "-imultiarch -iwithsysroot -iframeworkwithsysroot -isystem-after -internal-*",
    ['L'] = "-L",
    ['l'] = "-l -load",
    ['M'] = "-MF -MT -MQ -MJ",
    ['m'] =
        "-mllvm -module-dependency-dir -meabi -mthread-model -main-file-name -mrelocation-model",
    ['o'] = "-o -opt-record-file -opt-record-passes -opt-record-format",
    ['r'] = "-resource-dir -rpath",
    ['s'] = "-specs -serialize-diagnostics -serialize-diagnostic-file -split-dwarf-output "
            "-stack-usage-file -stdlib++-isystem -split-dwarf-file",
    ['T'] = "-T",
    ['t'] = "-target -triple -target-cpu -target-feature -target-abi -tune-cpu",
    ['U'] = "-U",
    ['u'] = "-u",
    ['v'] = "-vfsoverlay",
    ['w'] = "-wrapper -working-directory",
    ['X'] = "-Xclang -Xlinker -Xassembler -Xpreprocessor -Xanalyzer -Xclangas -Xarch_*",
    ['x'] = "-x",
    ['z'] = "-z",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

static const char chooses_output[] =
    "-c -S -E -o* -fsyntax-only -emit-llvm -emit-pch -emit-ast --precompile "
    "--analyze -fembed-bitcode* -pipe -v -### -H -- -wrapper";

static const char writes_files[] =
    "-M -MM -MD -MMD -MP -MG -MV -MF* -MT* -MQ* -MJ* --MD* -dependency-* -module-dependency-dir "
    "-save-temps* "
    "-save-stats* -stats-file=* -fdump-* -da -dumpbase* -dumpdir -aux-info* -fopt-info* "
    "-fsave-optimization-record* -foptimization-record-* -opt-record-* -ftime-trace* -time* "
    "-fstack-usage -stack-usage-file -fcallgraph-info* -fproc-stat-report* "
    "-ftest-coverage -fprofile-note=* --serialize-diagnostics -serialize-diagnostic* "
    "-header-include-file -diagnostic-log-file -gen-cdb-fragment-path -index-store-path "
    "-fcrash-diagnostics* -gen-reproducer* -split-dwarf-output -fmodules-cache-path=* "
    "-fmodule-output* -fdeps-* -fcompare-debug*";

/* We choose the debug information, and need it to name the sources where they are. */
static const char shapes_debug_info[] =
    "-g* -fdebug-prefix-map=* -fdebug-compilation-dir* -ffile-compilation-dir=* "
    "-fdebug-types-section -fno-dwarf2-cfi-asm -fdiscard-value-names";

static const char shapes_messages[] =
    "-Werror* -pedantic-errors -Wfatal-errors -Winvalid-pch -Rpass* -fdiagnostics-* "
    "-fcolor-diagnostics -fansi-escape-codes -ftime-report* -fmem-report";

static const char for_linker[] =
    "-l* -L* -Wl,* -Xlinker -shared* -static* -pie -no-pie -rdynamic -s -r -T* -u -z -e -rpath "
    "-nostdlib -nostartfiles -nodefaultlibs -fuse-ld=* --ld-path=* -framework -fuse-linker-plugin";

static const char asks_for_lto[] = "-flto -flto=*";
static const char needs_lto[] =
    "-flto-* -ffat-lto-objects -fno-fat-lto-objects -fthinlto-* -fthin-link-* "
    "-funified-lto -fsplit-lto-unit -fwhole-program-vtables -fvirtual-function-elimination "
    "-fsanitize=cfi* -fsanitize-cfi-* -fdevirtualize-at-ltrans";

/* Flags that must stay, even where a pattern above matches them. */
static const char always_kept[] = "-gcc-toolchain -mllvm -objc*";

/* The -m flags that are about the ABI or the frame, and so suit any CPU of an architecture. */
static const char independent_of_cpu[] =
    "-mllvm -masm=* -mabi=* -mcmodel=* -mred-zone -mno-red-zone -mms-bitfields -mstack* "
    "-mpreferred-stack-boundary=* -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -mtls-* "
    "-mregparm=* -mbranch-protection=* -mlittle-endian -mbig-endian -mfloat-abi=* -mfentry "
    "-mindirect-branch* -mfunction-return=* -mretpoline* -mno-outline-atomics -mlong-double-*";
static const char chooses_mode[] = "-m16 -m32 -m64 -mx32 -marm -mthumb -target --target=* -arch";
static const char tied_to_architecture[] =
    "-m* --sysroot* -isysroot* --gcc-toolchain=* -gcc-toolchain -B* -specs* --specs=* -Wa,* "
    "-Xassembler -fcf-protection* -fstack-clash-protection";

bool flag_takes_value(const char *flag) {
    if (flag[0] != '-' || (unsigned char)flag[1] >= COUNT_OF(takes_value)) return false;
    const char *candidates = takes_value[(unsigned char)flag[1]];
    return candidates && word_matches(str_of(flag), candidates);
}

size_t flag_size(const char *const *words) {
    return words[1] && flag_takes_value(words[0]) ? 2 : 1;
}

bool flag_is_input_file(const char *word) {
    Str path = str_of(word);
    return language_of_file(path) != LANGUAGE_NONE || str_contains(path, ".so.") ||
           word_matches(path_extension(path), ".o .a .so .lo .obj .s .S");
}

bool flag_is_unwanted(const char *word) {
    Str flag = str_of(word);
    static const char *const unwanted[] = {chooses_output,  writes_files, shapes_debug_info,
                                           shapes_messages, for_linker,   asks_for_lto,
                                           needs_lto};
    for (size_t i = 0; i < COUNT_OF(unwanted); i++)
        if (word_matches(flag, unwanted[i])) return !word_matches(flag, always_kept);
    return false;
}

static bool is_replaced(const FlagFilter *filter, Str flag) {
    if (word_matches(flag, "-O* /O* -vectorize-loops -vectorize-slp"))
        return filter->new_optimization;
    if (word_matches(flag, "/arch:* /tune:*")) return filter->new_cpu;
    if (word_matches(flag, chooses_mode)) return filter->new_mode;
    if (filter->new_architecture && word_matches(flag, tied_to_architecture)) return true;
    return filter->new_cpu && str_starts_with(flag, "-m") &&
           !word_matches(flag, independent_of_cpu);
}

/* Whether to drop a flag that the driver passes on to one of its tools. The assembler's -a is
 * dropped because it writes a listing. */
static bool is_unwanted_inside(Str flag, bool for_assembler) {
    if (for_assembler) return word_matches(flag, "-a* -g* --g* --MD* -o");
    return word_matches(flag, chooses_output) || word_matches(flag, writes_files) ||
           word_matches(flag, shapes_messages);
}

/* Filters what -Wp, and -Wa, pass on. There, -MD and its kin are followed by a file's name. */
static void keep_passed_on(Str flag, Words *kept, Arena *arena) {
    Buffer rebuilt = {0};
    buffer_str(&rebuilt, str_cut(&flag, ','));
    size_t bare_size = rebuilt.size;
    bool for_assembler = str_is(buffer_view(&rebuilt), "-Wa");
    while (flag.size) {
        Str part = str_cut(&flag, ',');
        if (word_matches(part, "-MD -MMD --MD -MF -MT -MQ -o")) str_cut(&flag, ',');
        else if (!is_unwanted_inside(part, for_assembler))
            buffer_printf(&rebuilt, ",%.*s", STR_ARG(part));
    }
    if (rebuilt.failed) words_add(kept, NULL);
    else if (rebuilt.size > bare_size) words_add(kept, arena_text(arena, buffer_view(&rebuilt)));
    buffer_deinit(&rebuilt);
}

/* A flag and its value, with the -Xclang or the like that comes before each of them. */
typedef struct {
    const char *name, *value, *forwarder;
    size_t size;
} Flag;

static Flag read_flag(const char *const *words) {
    if (!words[1] || !word_matches(str_of(words[0]), "-Xclang -Xpreprocessor -Xassembler")) {
        size_t size = flag_size(words);
        return (Flag){words[0], size == 2 ? words[1] : NULL, NULL, size};
    }
    bool has_value = words[2] && words[3] && strcmp(words[2], words[0]) == 0 &&
                     (flag_takes_value(words[1]) || words[3][0] != '-');
    return (Flag){words[1], has_value ? words[3] : NULL, words[0], has_value ? 4 : 2};
}

/* Adds `-include HEADER`. For clang it goes straight to the front end, since the driver would swap
 * the header for a precompiled one beside it. */
static void include_as_text(const FlagFilter *filter, const char *header, Words *kept) {
    if (filter->for_clang) words_add_all(kept, WORDS("-Xclang", "-include", "-Xclang"));
    else words_add(kept, "-include");
    words_add(kept, header);
}

/* Replaces -include-pch with the header's text, since a precompiled header fits only the flags that
 * made it, and hides edits. False if the flag must stay: the text was not found, and the CPU is
 * unchanged. */
static bool replace_precompiled(const FlagFilter *filter, Str precompiled, const char *const *rest,
                                Words *kept, Arena *arena) {
    for (; *rest; rest++)
        if (strcmp(*rest, "-include") == 0) return true;
    Str stem = str_take(precompiled, precompiled.size - path_extension(precompiled).size);
    static const char *const extensions[] = {"", ".h", ".hpp"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        const char *name = arena_printf(arena, "%.*s%s", STR_ARG(stem), extensions[i]);
        const char *header = path_join(arena, str_of(filter->folder), str_of(name));
        if (!header || !file_is_regular(header)) continue;
        include_as_text(filter, header, kept);
        return true;
    }
    return filter->new_cpu;
}

/* False if the flag needs no rewriting. */
static bool rewrite(const FlagFilter *filter, Flag flag, const char *const *rest, Words *kept,
                    Arena *arena) {
    Str name = str_of(flag.name);
    if (str_is(name, "-include-pch") && flag.value)
        return replace_precompiled(filter, str_of(flag.value), rest, kept, arena);
    if (str_is(name, "-include") && flag.value) include_as_text(filter, flag.value, kept);
    else if (word_matches(name, "-Wp,* -Wa,*")) keep_passed_on(name, kept, arena);
    else if (word_matches(name, "--coverage -coverage")) words_add(kept, "-fprofile-arcs");
    else if (str_consume(&name, "-ffile-prefix-map="))
        words_add(kept, arena_printf(arena, "-fmacro-prefix-map=%s", name.data));
    else return false;
    return true;
}

void flags_filter(FlagFilter *filter, const char *const *flags, Words *kept, Arena *arena) {
    while (*flags) {
        Flag flag = read_flag(flags);
        Str name = str_of(flag.name), forwarder = str_of(flag.forwarder);
        if (word_matches(name, asks_for_lto)) filter->dropped_lto = true;
        if (str_is(name, "-fno-lto")) filter->dropped_lto = false;
        bool dropped = flag.forwarder
                           ? is_unwanted_inside(name, str_is(forwarder, "-Xassembler")) ||
                                 is_replaced(filter, forwarder)
                           : flag_is_unwanted(flag.name) || is_replaced(filter, name);
        if (!dropped && !rewrite(filter, flag, flags + flag.size, kept, arena) &&
            (filter->for_clang || !str_is(forwarder, "-Xclang")))
            for (size_t i = 0; i < flag.size; i++) words_add(kept, flags[i]);
        flags += flag.size;
    }
}

/* Adds, as paths, the values of the flags that start with one of `prefixes`. */
static void collect_paths(const char *const *flags, const char *const *prefixes, const char *folder,
                          Words *paths, Arena *arena) {
    while (*flags) {
        Flag flag = read_flag(flags);
        for (const char *const *prefix = prefixes; *prefix; prefix++) {
            Str joined = str_of(flag.name);
            if (str_consume(&joined, *prefix) && (flag.value ? !joined.size : joined.size))
                words_add(paths, path_join(arena, str_of(folder),
                                           flag.value ? str_of(flag.value) : joined));
        }
        flags += flag.size;
    }
}

void flags_search_folders(const char *const *flags, const TranslationUnit *unit, Words *folders,
                          Arena *arena) {
    size_t first = folders->list.count;
    words_add(folders, arena_text(arena, path_folder(str_of(unit->file))));
    collect_paths(flags, WORDS("-I", "-iquote", "-isystem", "-idirafter", "/imsvc", "/external:I"),
                  unit->folder, folders, arena);
    for (size_t i = first; i < folders->list.count; i++)
        path_normalize((char *)folders->list.items[i]);
}

void flags_forced_includes(const char *const *flags, const char *folder, Words *files,
                           Arena *arena) {
    collect_paths(flags, WORDS("-include", "-imacros"), folder, files, arena);
}

const char *flags_triple(const Words *flags) {
    const char *triple = NULL;
    for (const char *const *flag = words_of(flags); *flag; flag++) {
        Str rest = str_of(*flag);
        if (str_consume(&rest, "--target=")) triple = rest.data;
        if (word_matches(rest, "-target -triple") && flag[1] && flag[1][0] != '-') triple = flag[1];
    }
    return triple;
}
