/* Files made to exhaust a reader. Each gets an answer, within a cap on memory and time. */
#include "base/buffer.h"
#include "base/system/file.h"
#include "symbolize/probe.h"

#include <elf.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#define CAPPED "" /* its shadow memory is past any cap */
#else
#define CAPPED "prlimit --data=$((400 << 20)) --cpu=20 "
#endif

/* Every program that reads a binary must end well. Returns what the first says. */
static Outcome look_up(const char *binary) {
    Outcome outcome = attempt(CAPPED "strata symbolize %s 1000", binary);
    assert_in_range(outcome.status, 0, 1);
    run(CAPPED "$COMPAT/addr2line -Cfi -e %s 1000", binary);
    run(CAPPED "$COMPAT/llvm-symbolizer -e %s 'DATA 0x1000' 'FRAME 0x1000'", binary);
    run(CAPPED "strata list %s || [ $? = 1 ]", binary);
    run(CAPPED "strata index %s && strata cache --clear", binary);
    return outcome;
}

/* Sections */

/* Writes `bomb`: 64 bytes of code at 0x1000, and `copies` headers for one more section. */
static void write_elf(const char *name, uint64_t flags, Str content, uint16_t copies) {
    const char *names = format("%64s.text %s ", "", name);
    Buffer file = {0};
    buffer_repeat(&file, 0, sizeof(Elf64_Ehdr));
    for (const char *c = names; *c; c++) buffer_char(&file, *c == ' ' ? '\0' : *c);
    Elf64_Shdr sections[] = {
        {0},
        {.sh_type = SHT_STRTAB, .sh_offset = sizeof(Elf64_Ehdr), .sh_size = strlen(names)},
        {64, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0x1000, sizeof(Elf64_Ehdr), .sh_size = 64},
        {64 + sizeof ".text", SHT_PROGBITS, flags, 0, file.size, .sh_size = content.size},
    };
    buffer_str(&file, content);
    Elf64_Ehdr header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                         .e_type = ET_EXEC,
                         .e_machine = EM_X86_64,
                         .e_shoff = file.size,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = 3 + copies,
                         .e_shstrndx = 1};
    for (size_t i = 0; i < header.e_shnum; i++)
        buffer_bytes(&file, &sections[MIN(i, 3)], sizeof(Elf64_Shdr));
    memcpy(file.data, &header, sizeof header);
    assert_true(file_write("bomb", buffer_view(&file), NULL));
    buffer_deinit(&file);
}

enum { ZLIB = 1, ZSTD = 2 };

/* A MiB of zeroes, in a form that can be repeated. */
static void add_packed_zeroes(uint32_t kind, size_t mebibytes, Buffer *out) {
    static uint8_t zeroes[MIB], packed[16 * KIB];
    static struct isal_zstream stream;
    Str piece;
    if (kind == ZLIB) {
        isal_deflate_stateless_init(&stream);
        stream.next_in = zeroes, stream.avail_in = sizeof zeroes;
        stream.next_out = packed, stream.avail_out = sizeof packed;
        stream.flush = FULL_FLUSH;
        assert_int_equal(isal_deflate_stateless(&stream), COMP_OK);
        piece = (Str){(char *)packed, stream.total_out};
        buffer_puts(out, "\x78\x01");
    } else {
        run("head -c 1M /dev/zero | zstd -q >packed");
        piece = read_file("packed");
    }
    for (size_t i = 0; i < mebibytes; i++) buffer_str(out, piece);
}

static void write_compressed(uint32_t kind, size_t mebibytes, uint64_t claim, uint16_t copies) {
    Buffer content = {0};
    buffer_bytes(&content, &(Elf64_Chdr){kind, .ch_size = claim}, sizeof(Elf64_Chdr));
    add_packed_zeroes(kind, mebibytes, &content);
    write_elf(".debug_info", SHF_COMPRESSED, buffer_view(&content), copies);
    buffer_deinit(&content);
}

static void a_section_that_claims_an_absurd_size(void **state) {
    (void)state;
    const uint64_t claims[] = {GIB, 60 * GIB, (uint64_t)1 << 63, UINT64_MAX};
    for (uint32_t kind = ZLIB; kind <= ZSTD; kind++) {
        for (size_t i = 0; i < COUNT_OF(claims); i++) {
            write_compressed(kind, 1, claims[i], 1 + i % 2);
            assert_matches(look_up("bomb").err,
                           "bomb: .debug_info: its [0-9]+ bytes claim to .*, past the limit");
        }
    }
    write_elf(".zdebug_info", 0, STR("ZLIB\0\0\0\1\0\0\0\0\x78\x01"), 1);
    assert_contains(look_up("bomb").err, "claim to inflate to 4294967296, past the limit");
}

static void a_section_that_really_inflates_to_gigabytes(void **state) {
    (void)state;
    for (uint32_t kind = ZLIB; kind <= ZSTD; kind++) {
        write_compressed(kind, 4096, 4 * GIB, 1);
        assert_contains(look_up("bomb").err, "claim to inflate to 4294967296, past the limit");
        /* No more is inflated than is claimed. */
        write_compressed(kind, 4096, MIB, 1);
        assert_lacks(look_up("bomb").err, ".debug_info");
    }
}

static void a_section_that_is_repeated_to_gigabytes(void **state) {
    (void)state;
    write_compressed(ZSTD, 1, MIB, 4096);
    assert_contains(look_up("bomb").err, "claim to inflate to 4294967296, past the limit");
    run("head -c 1M /dev/zero >zeroes");
    write_elf(".debug_info", 0, read_file("zeroes"), 4096);
    assert_contains(look_up("bomb").err, "bomb: .debug_info: its pieces overlap");
}

/* Rewrites the dictionary size in the first block's header, and then that header's checksum, which
 * is also what ends a gzip file. The xz format, sections 3.1 and 5.3.1. */
static void mini_debug_info_that_asks_for_too_much(void **state) {
    (void)state;
    run("head -c 96M /dev/zero | xz -0 -T1 >packed");
    write_elf(".gnu_debugdata", 0, read_file("packed"), 1);
    assert_matches(attempt(CAPPED "strata symbolize bomb 1000").err,
                   "bomb: .gnu_debugdata: its [0-9]+ bytes inflate past the limit");

    overwrite("packed", 16, "\x28", 1);
    run("head -c 20 packed | tail -c 8 | gzip | tail -c 8 >checksum");
    overwrite("packed", 20, read_file("checksum").data, 4);
    write_elf(".gnu_debugdata", 0, read_file("packed"), 1);
    assert_contains(look_up("bomb").err, ".gnu_debugdata: its dictionary is past the limit");
}

/* References and links */

static void tie(const char *knot) {
    build_in(".", format("as --defsym %s=1 knots.s -o knots.o && llvm-objcopy --set-section-flags "
                         ".debug_info.dwo=debug,readonly --set-section-flags "
                         ".debug_abbrev.dwo=debug,readonly knots.o && "
                         "ld -Ttext=0x1000 --build-id=0xabcd knots.o -o out",
                         knot));
}

static void knots_in_the_entries(void **state) {
    (void)state;
    static const struct {
        const char *name, *function, *warning;
    } knots[] = {
        {"NONE", "knotted", NULL},
        {"ORIGINS", "_start", "references form a cycle"},
        {"SPECIFICATIONS", "_start", "references form a cycle"},
        {"SUPPLEMENT", "_start", NULL},
        {"SIBLINGS", "knotted", NULL},
        {"IMPORTS", "knotted", NULL},
        {"SPLIT", "_start", NULL},
        {"NAMESPACES", "knotted", NULL},
        {"BLOCKS", "knotted", "entries nest over 1024 deep"},
    };
    for (size_t i = 0; i < COUNT_OF(knots); i++) {
        tie(knots[i].name);
        Outcome outcome = look_up("out");
        assert_contains(outcome.out, knots[i].function);
        if (knots[i].warning) assert_contains(outcome.err, knots[i].warning);
        else assert_string_equal(outcome.err, "");
    }
}

static void a_type_that_is_an_array_of_itself(void **state) {
    (void)state;
    const char *locals = CAPPED "$COMPAT/llvm-symbolizer -e out 'FRAME 0x1000'";
    tie("NONE");
    assert_matches(run("%s", locals), "^local\n.*\n\\?\\? 4 \\?\\?$");
    tie("TYPES");
    Outcome outcome = attempt("%s", locals);
    assert_matches(outcome.out, "^local\n.*\n\\?\\? \\?\\? \\?\\?$");
    assert_contains(outcome.err, "types form a cycle");
}

static void debug_links_that_go_round(void **state) {
    (void)state;
    tie("NONE");
    run("objcopy -g out first && cp first second && objcopy --add-gnu-debuglink=second first && "
        "objcopy --add-gnu-debuglink=first second && "
        "objcopy -g out self && objcopy --add-gnu-debuglink=self self && "
        "touch loop pipe && objcopy -g --add-gnu-debuglink=loop out looped && "
        "objcopy -g --add-gnu-debuglink=pipe out piped && rm loop pipe && ln -s loop loop && "
        "mkfifo pipe");
    const char *binaries[] = {"first", "self", "looped", "piped"};
    for (size_t i = 0; i < COUNT_OF(binaries); i++)
        assert_contains(look_up(binaries[i]).out, "_start");
}

/* Names */

static const char *shown_as(const char *symbol) {
    write_file("name.s", format("\"%s\": ret\n.type \"%s\", @function\n", symbol, symbol));
    run("as name.s -o name.o && ld -e 0 -Ttext=0x1000 name.o -o named");
    Str line = str_of(look_up("named").out);
    assert_true(str_consume(&line, "0x1000  "));
    return format("%.*s", STR_ARG(str_take(line, str_find(line, STR(" at ")))));
}

/* Each type is a pair of the one before, so the text doubles every time. */
static const char *doubling_pairs(size_t count) {
    const char *pairs = "1PIiiE";
    for (size_t i = 0; i < count; i++) {
        char digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
        pairs = format("%sS_IS%c_S%c_E", pairs, digit, digit);
    }
    return pairs;
}

static void a_cplusplus_name_of_gigabytes_stays_mangled(void **state) {
    (void)state;
    assert_string_equal(shown_as(format("_Z1f%s", doubling_pairs(1))),
                        "f(P<int, int>, P<P<int, int>, P<int, int> >)");
    /* As parameters, and as the patterns of packs, which are searched before they are printed. */
    const char *frames[] = {"_Z1f%s", "_Z1fDpFv%sE", "_Z1fDTspstFv%sEE", "_Z1fDTsZstFv%sEE",
                            "_GLOBAL__I__Z1fDpFv%sE"};
    const char *harmless = "1PS_S_S_S_S_S_S_S_S_S_S_S_S_S_S_S_S_S_S_S_";
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        assert_contains(shown_as(format(frames[i], harmless)), "f(");
        const char *name = format(frames[i], doubling_pairs(36));
        assert_string_equal(shown_as(name), name);
    }
}

/* Each tuple holds the next and a back-reference to it. The innermost holds a type `größe`. */
static const char *doubling_tuples(size_t count) {
    const char *start = "INvC1a1f", *name = "NtC1au9gre_6ka8i";
    for (size_t i = count; i > 0; i--) {
        const char *digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
        name = format("T%sB%c_E", name, digits[strlen(start) + i - 1]);
    }
    return format("_R%s%sE", start, name);
}

static void a_rust_name_of_gigabytes_stays_mangled(void **state) {
    (void)state;
    assert_string_equal(shown_as(doubling_tuples(1)), "a::f::<(a::größe, a::größe)>");
    assert_string_equal(shown_as("_RNvMINvC1a1fFG_EuEu8CFGNode_"), "<()>::CFGNode_");
    /* The last two bind trillions of lifetimes, in a part that is printed and one that is not. */
    const char *names[] = {doubling_tuples(40), "_RINvC1a1fFGzzzzzzzz_EuE",
                           "_RNvMINvC1a1fFGzzzzzzzz_EuEu1g"};
    for (size_t i = 0; i < COUNT_OF(names); i++) assert_string_equal(shown_as(names[i]), names[i]);
}

static void a_name_that_nests_deeply_does_not_overflow_the_stack(void **state) {
    (void)state;
    static char pointers[100000];
    const size_t depths[] = {4000, sizeof pointers - 1};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        memset(pointers, 'P', depths[i]);
        const char *names[] = {format("_Z1f%si", pointers), format("_RINvC1a1f%suE", pointers)};
        for (size_t j = 0; j < COUNT_OF(names); j++)
            assert_string_equal(shown_as(names[j]), names[j]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_section_that_claims_an_absurd_size),
        cmocka_unit_test(a_section_that_really_inflates_to_gigabytes),
        cmocka_unit_test(a_section_that_is_repeated_to_gigabytes),
        cmocka_unit_test(mini_debug_info_that_asks_for_too_much),
        cmocka_unit_test(knots_in_the_entries),
        cmocka_unit_test(a_type_that_is_an_array_of_itself),
        cmocka_unit_test(debug_links_that_go_round),
        cmocka_unit_test(a_cplusplus_name_of_gigabytes_stays_mangled),
        cmocka_unit_test(a_rust_name_of_gigabytes_stays_mangled),
        cmocka_unit_test(a_name_that_nests_deeply_does_not_overflow_the_stack),
    };
    return RUN_TESTS(tests);
}
