/* The hottest members, from real recordings of a program whose source says which that is. */
#include "profile/recordings.h"

#define SOURCE "$FIXTURES/layout/chase.c"

static void record_chase(const char *compiler) {
    run("%s -O2 -fno-unroll-loops -g " SOURCE " -o chase", compiler);
    record("perf.data", "-e cpu-clock:u ./chase");
    /* The C library's debug file, where it is installed, would take most of the time. */
    run("perf script -F pid,tid,period,event,ip,dso --show-mmap-events | sed 's,/usr/lib/,/gone/,' "
        ">saved.txt");
}

static double share_in_layout(const char *arguments, const char *member) {
    return query_number(format("strata layout %s --profile saved.txt --json", arguments),
                        format(".members[] | select(.name == \"%s\") | .share // 0", member));
}

static void the_load_that_waits_gets_the_samples(void **state) {
    (void)state;
    static const char *const compilers[] = {"gcc", "clang-22"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        record_chase(compilers[i]);
        assert_string_equal(query("strata hot saved.txt --json",
                                  ".members[0] | \"\\(.type) \\(.member) \\(.offset) "
                                  "\\(.function) \\(.share > 60)\""),
                            "node link.next 16 chase true");
    }
    const char *text = run("strata hot");
    assert_matches(text, "Members\n.*% +node.link.next +offset 16 +read");
    assert_contains(text, "counts for the instruction before");
    assert_lacks(run("strata hot saved.txt --no-variables"), "Members");

    assert_true(share_in_layout("chase node", "link") > 60);
    assert_true(share_in_layout("chase link", "next") > 60);
    assert_true(share_in_layout(SOURCE " link", "next") > 60);
    assert_true(share_in_layout("chase link", "previous") == 0);
    assert_true(share_in_layout("chase totals", "step") < 20);

    run("sed 's/name\\[40\\]/name[48]/' " SOURCE " >edited.c");
    assert_contains(attempt("strata layout edited.c node --profile saved.txt").err,
                    "whose members differ");
    assert_true(share_in_layout("edited.c node", "link") == 0);
}

static void a_precise_event_is_not_moved(void **state) {
    (void)state;
    record_chase("gcc");
    static const struct {
        const char *event, *member;
    } cases[] = {
        {"cycles:upp", "step"},  {"cycles:P", "step"},      {"cpu/event=0xd0/pp", "step"},
        {"page-faults", "step"}, {"cycles:p", "link.next"}, {"cpu-clock:ppp", "link.next"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run("sed 's,cpu-clock:u,%s,' saved.txt >renamed.txt", cases[i].event);
        assert_string_equal(query("strata hot renamed.txt --json", ".members[0].member"),
                            cases[i].member);
    }
}

/* One sample, at the instruction of `f` that has a number, from 1. */
static const char *members_for_sample_at(unsigned number) {
    run("address=$(objdump --disassemble=f join | awk -F: '/^ +[0-9a-f]+:/ && ++n == %u { print $1 "
        "}'); "
        "{ echo \"1/1 PERF_RECORD_MMAP2 1/1: [0x400000(0x100000) @ 0 00:00 0 0]: r-xp $PWD/join\"; "
        "echo \"1/1 1 cpu-clock: $address ($PWD/join)\"; } >one.txt",
        number);
    return query("strata hot one.txt --json",
                 "\"\\([.members[].member] | join(\",\")) \\(.member_coverage.unplaced_share)\"");
}

static void a_sample_where_paths_meet_counts_for_none(void **state) {
    (void)state;
    write_file("join.c", "struct s { long a, b, c; };\n"
                         "void f(struct s *p) {\n"
                         "    __asm__ volatile(\"cmpq $0, 16(%0); je 1f\\n\"\n"
                         "        \"mov (%0), %%rax; jmp 2f\\n\"\n"
                         "        \"1: mov 8(%0), %%rax; 2: ud2\" :: \"r\"(p) : \"rax\");\n"
                         "}\n"
                         "int main(void) { return 0; }\n");
    run("gcc -O1 -g -no-pie -fcf-protection=none join.c -o join");
    assert_string_equal(members_for_sample_at(1), " 100");
    assert_string_equal(members_for_sample_at(3), "c 0");
    assert_string_equal(members_for_sample_at(4), "a 0");
    assert_string_equal(members_for_sample_at(5), "c 0");
    assert_string_equal(members_for_sample_at(6), " 100");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_load_that_waits_gets_the_samples),
        cmocka_unit_test(a_precise_event_is_not_moved),
        cmocka_unit_test(a_sample_where_paths_meet_counts_for_none),
    };
    return RUN_PERF_TESTS(tests);
}
