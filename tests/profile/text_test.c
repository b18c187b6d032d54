/* Text in perf script's form, written here so that every count is known. */
#include "profile/recordings.h"
#include "profile/space.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strata/profile.h>

#define KERNEL_ID "00112233445566778899aabbccddeeff00112233"

static const char *here(void) {
    return format("%.*s", STR_ARG(str_trim(str_of(run("pwd")))));
}

static uint64_t address_of(const char *file, const char *symbol) {
    return strtoull(run("nm %s | awk '$3 == \"%s\" { print $1 }'", file, symbol), NULL, 16);
}

/* GNU ld gives a library's code the same offsets as addresses. */
static void build_library(const char *name, const char *source) {
    write_file("source.c", source);
    run("gcc -O1 -g -fPIC -shared -Wl,--build-id source.c -o %s", name);
}

static const char *mapping(unsigned pid, uint64_t start, uint64_t size, uint64_t offset,
                           const char *file) {
    return format("%u/%u PERF_RECORD_MMAP2 %u/%u: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64
                  " fe:00 1 2]: r-xp %s\n",
                  pid, pid, pid, pid, start, size, offset, file);
}

static const char *sample(unsigned pid, unsigned period, uint64_t address) {
    return format("%u/%u %u cycles: %" PRIx64 "\n", pid, pid, period, address);
}

static const char *folded(const char *const *lines) {
    const char *text = "";
    for (; *lines; lines++) text = format("%s%s", text, *lines);
    write_file("profile.txt", text);
    return run("strata hot profile.txt --folded --debug-dir debug");
}

#define FOLDED(...) folded((const char *[]){__VA_ARGS__, NULL})

static void later_mappings_replace_earlier_ones_in_their_own_process(void **state) {
    (void)state;
    build_library("a.so", "void a(void) {}");
    build_library("b.so", "void b(void) {}");
    uint64_t at = 0x70000 + address_of("a.so", "a");
    assert_int_equal(address_of("a.so", "a"), address_of("b.so", "b"));
    assert_string_equal(FOLDED("1/1 PERF_RECORD_COMM exec: parent:1/1\n",
                               mapping(1, 0x71000, 0x1000, 0x1000, format("%s/a.so", here())),
                               sample(1, 1, at), "1/1 PERF_RECORD_FORK(2:2):(1:1)\n",
                               "2/2 PERF_RECORD_COMM: child:2/2\n",
                               mapping(1, 0x71000, 0x1000, 0x1000, format("%s/b.so", here())),
                               sample(1, 20, at), sample(2, 300, at), sample(2, 4000, 0x99)),
                        "child;[unknown] 4000\nchild;a 300\nparent;a 1\nparent;b 20\n");
}

/* In a program this large, the address of `low` is also the offset of `high`. */
static void a_chain_may_hold_offsets_or_addresses(void **state) {
    (void)state;
    write_file("large.s",
               ".globl _start\n_start: nop\nlow: nop\n.org 0x400001\nhigh: nop\ntop: nop\n");
    run("gcc -nostdlib -static large.s -o large");
    assert_int_equal(address_of("large", "low"), 0x401001);
    const char *path = format("%s/large", here());
    const char *start = format("1/1 PERF_RECORD_COMM: p:1/1\n%s1/1 1 cycles:\n\t401001 (%s)\n\n",
                               mapping(1, 0x401000, 0x401000, 0x1000, path), path);
    assert_string_equal(FOLDED(start, format("1/1 1 cycles:\n\t1000 (%s)\n", path)),
                        "p;_start 1\np;high 1\n");
    assert_string_equal(FOLDED(start, format("1/1 1 cycles:\n\t801002 (%s)\n", path)),
                        "p;low 1\np;top 1\n");
}

static void a_return_address_belongs_to_the_call_before_it(void **state) {
    (void)state;
    write_file("calls.s", ".globl _start\n_start: call callee\nnext: nop\ncallee: nop\n");
    run("gcc -nostdlib -static calls.s -o calls");
    const char *path = format("%s/calls", here());
    const char *kernel = "0/0 PERF_RECORD_MMAP -1/0: [0xffffffff81000000(0x1000) @ "
                         "0xffffffff81000000]: x [kernel.kallsyms]_none\n";
    assert_string_equal(
        FOLDED(
            kernel, "1/1 PERF_RECORD_COMM: p:1/1\n", mapping(1, 0x401000, 0x1000, 0x1000, path),
            format("1/1 1 cycles:\n\t1006 (%s)\n\t1005 (%s)\n\n", path, path),
            format("1/1 1 cycles:\n\tffffffff81000010 ([kernel.kallsyms])\n\t1005 (%s)\n\n", path),
            "1/1 1 cycles:\n\n"),
        "p;[unknown] 1\np;_start;callee 1\np;next;[kernel.kallsyms] 1\n");
}

static void a_stub_is_named_for_its_callee(void **state) {
    (void)state;
    static const char *const linkers[] = {"gcc", "gcc -fcf-protection -Wl,-z,ibtplt",
                                          "gcc -mtls-dialect=gnu2", "clang-22 -fuse-ld=lld"};
    write_file("stubs.c", "void one(void), two(void); __thread int a, b;\n"
                          "void f(void) { one(); two(); one(); a = b; }");
    for (size_t i = 0; i < COUNT_OF(linkers); i++) {
        run("%s -fPIC -shared stubs.c -o stubs.so", linkers[i]);
        uint64_t offset = strtoull(
            run("objdump -dF stubs.so | sed -n 's/.*<two@plt> (File Offset: \\(.*\\)):$/\\1/p'"),
            NULL, 16);
        assert_contains(FOLDED(mapping(1, 0x70000, 0x9000, 0, format("%s/stubs.so", here())),
                               sample(1, 1, 0x70000 + offset)),
                        ";two@plt 1\n");
    }
}

static void a_moved_kernel_is_named_from_its_saved_symbols_or_its_binary(void **state) {
    (void)state;
    const char *start = KERNEL_ID " [kernel.kallsyms]\n"
                                  "0/0 PERF_RECORD_MMAP -1/0: [0xffffffff9a000000(0x1000) @ "
                                  "0xffffffff9a000000]: x [kernel.kallsyms]_text\n";
    const char *hit = sample(0, 1, 0xffffffff9a000011);
    assert_string_equal(FOLDED(start, hit), "swapper;[kernel.kallsyms] 1\n");

    run("mkdir -p .debug/.build-id/00/%s debug", &KERNEL_ID[2]);
    write_file(format(".debug/.build-id/00/%s/kallsyms", &KERNEL_ID[2]),
               "ffffffff81000000 T _text\nffffffff81000010 t listed\nffffffff81000020 T other\n");
    assert_string_equal(FOLDED(start, hit), "swapper;listed 1\n");

    write_file("kernel.s", ".globl _text\n_text: .fill 16\nlinked: .fill 16\n");
    run("gcc -nostdlib -static -e _text -Wl,--build-id=0x" KERNEL_ID " kernel.s -o debug/vmlinux");
    assert_string_equal(FOLDED(start, hit), "swapper;linked 1\n");
}

static void generated_code_is_named_from_its_map_and_stays_text(void **state) {
    (void)state;
    /* No process has this ID, and no other run of this test. */
    unsigned pid = 100000000 + (unsigned)strtoul(run("echo $PPID"), NULL, 10);
    const char *map = format("/tmp/perf-%u.map", pid);
    write_file(map, "5000 20 old\n0x5000 0x10 LMain;::run \033[2J\n");
    const char *stacks =
        FOLDED(mapping(pid, 0x5000, 0x1000, 0x5000, "//anon"), sample(pid, 1, 0x5008),
               sample(pid, 1, 0x5018), sample(pid, 1, 0x5028));
    const char *report = run("strata hot profile.txt");
    run("rm %s", map);
    assert_string_equal(
        stacks,
        format("[unknown];LMain,::run \\x1b[2J 1\n[unknown];[perf-%u.map] 1\n[unknown];old 1\n",
               pid));
    assert_contains(report, "33.33%  LMain;::run \\x1b[2J");
}

static void a_file_replaced_while_recording_is_two_modules(void **state) {
    (void)state;
    build_library("twice.so", "void later(void) {}");
    const char *path = format("%s/twice.so", here());
    const char *form = "PERF_RECORD_MMAP2 %u/%u: [0x71000(0x1000) @ 0x1000 <%s>]: r-xp %s\n";
    const char *id =
        query("readelf -n twice.so | awk '/Build ID/ { print \"\\\"\" $3 \"\\\"\" }'", ".");
    const char *frame = format("\t%" PRIx64 " (%s)\n\n", address_of("twice.so", "later"), path);
    assert_string_equal(FOLDED(format(form, 1, 1, KERNEL_ID, path), format(form, 2, 2, id, path),
                               "1/1 1 cycles:\n", frame, "2/2 2 cycles:\n", frame),
                        "[unknown];[twice.so] 1\n[unknown];later 2\n");
}

static void doubts_are_told(void **state) {
    (void)state;
    build_library("new.so", "void f(void) {}");
    FOLDED(mapping(1, 0x71000, 0x1000, 0x1000, format("%s/new.so", here())), sample(1, 1, 0x71000),
           "what is this?\n", "1/1 PERF_RECORD_LOST lost 17\n", "1/1 1 cycles: 99 (/some/where)\n");
    const char *warnings = attempt("touch -d yesterday profile.txt; strata hot profile.txt").err;
    assert_contains(warnings, "profile.txt:3: skipped a line");
    assert_contains(warnings, "lost 17 events");
    assert_contains(warnings, "lacks the mappings for 1 of");
    assert_contains(warnings, "new.so: is newer than the profile");
}

static void bad_input_is_refused_with_its_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"rm -f bad", "No such file"},
        {": > bad", "is empty"},
        {"echo 'PERF_RECORD_MMAP 1/1: [0x1(0x1) @ 0]: x /x' > bad", "has no samples\n"},
        {"echo 'a shopping list' > bad", "has no samples as perf script prints them"},
        {"cp /bin/true bad", "neither a recording"},
        {"head -c 3000000 /dev/zero | tr '\\0' x > bad", "bad:1: the line is longer than 1 MiB"},
        {"(echo 'PERF_RECORD_MMAP 1/1: [0x1(0x1) @ 0]: x /x'; yes '1/1 9999999999999999999 e: 1' | "
         "head -2) > bad",
         "2^64"},
        {"rm bad; mkdir bad", "is a folder"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt("%s; strata hot bad", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
}

static void damaged_text_is_refused_or_adds_up(void **state) {
    (void)state;
    build_library("c.so", "void c(void) {}");
    const char *path = format("%s/c.so", here());
    const char *sound =
        format("# event : name = cycles, \n1/1 PERF_RECORD_COMM: p:1/1\n%s1/1 "
               "PERF_RECORD_FORK(2:2):(1:1)\n"
               "p 2 [001] 3.5: 7 cycles:\n\t10f9 c (inlined)\n\t10f9 c+0x1 (%s)\n\t1005 (%s)\n\n%s",
               mapping(1, 0x71000, 0x1000, 0x1000, path), path, path, sample(1, 3, 0x710f9));
    uint64_t seed = 7;
    size_t accepted = 0;
    for (int round = 0; round < 500; round++) {
        char *text = strdup(sound);
        for (int i = 0; i < 4; i++)
            text[random_below(&seed, strlen(sound))] = "0f9 \n\t:/()[]-#x"[random_below(&seed, 15)];
        write_file("damaged.txt", text);
        free(text);
        strata_profile *profile = strata_profile_create("damaged.txt", NULL, NULL, NULL);
        if (!profile) continue;
        uint64_t in_functions = 0, in_boxes = 0;
        for (uint32_t i = 0; strata_profile_function(profile, i); i++)
            in_functions += strata_profile_function(profile, i)->samples;
        for (uint32_t i = 0; strata_profile_box(profile, i); i++)
            in_boxes += strata_profile_box(profile, i)->own_weight;
        assert_int_equal(in_functions, strata_profile_event(profile, 0)->samples);
        assert_int_equal(in_boxes, strata_profile_event(profile, 0)->weight);
        strata_profile_destroy(profile);
        accepted++;
    }
    assert_true(accepted > 100);
}

static void a_space_holds_the_last_mapping_of_each_address(void **state) {
    (void)state;
    uint32_t expected[64] = {0};
    AddressSpace space = {0};
    uint64_t seed = 1;
    for (uint32_t file = 1; file < 500; file++) {
        uint64_t start = random_below(&seed, 48), end = start + random_below(&seed, 16);
        assert_true(space_map(&space, (MappedRegion){start, end, .file = file}));
        for (uint64_t at = start; at < end; at++) expected[at] = file;
        for (uint64_t at = 0; at < COUNT_OF(expected); at++) {
            const MappedRegion *region = space_find(&space, at);
            assert_int_equal(region ? region->file : 0, expected[at]);
        }
    }
    array_deinit(&space);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(later_mappings_replace_earlier_ones_in_their_own_process),
        cmocka_unit_test(a_chain_may_hold_offsets_or_addresses),
        cmocka_unit_test(a_return_address_belongs_to_the_call_before_it),
        cmocka_unit_test(a_stub_is_named_for_its_callee),
        cmocka_unit_test(a_moved_kernel_is_named_from_its_saved_symbols_or_its_binary),
        cmocka_unit_test(generated_code_is_named_from_its_map_and_stays_text),
        cmocka_unit_test(a_file_replaced_while_recording_is_two_modules),
        cmocka_unit_test(doubts_are_told),
        cmocka_unit_test(bad_input_is_refused_with_its_cause),
        cmocka_unit_test(damaged_text_is_refused_or_adds_up),
        cmocka_unit_test(a_space_holds_the_last_mapping_of_each_address),
    };
    return RUN_PERF_TESTS(tests);
}
