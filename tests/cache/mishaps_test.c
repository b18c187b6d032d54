/* The real programs, with each kind of entry, when writing to the cache goes wrong. */
#include "symbolize/probe.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

typedef struct {
    const char *write;    /* a command that writes to the cache */
    const char *read;     /* one that uses what it wrote */
    const char *expected; /* in the output of that */
    const char *kind;
    bool must_write; /* or else the first command fails */
} User;

static User index_user(void) {
    build_in(".", "gcc -g " NEST);
    return (User){"strata index out",
                  format("$COMPAT/addr2line -fis -e out %" PRIx64, mark_address("out")),
                  mark_frames(), "index", .must_write = true};
}

static User compile_user(void) {
    write_file("a.c", "int value(void) { return 111; }\n");
    const char *show = "strata show a.c value";
    return (User){show, show, "eax, 111", .kind = "compiled"};
}

static User begin(void **state) {
    run("rm -rf $STRATA_CACHE && mkdir $STRATA_CACHE");
    return ((User (*)(void))*state)();
}

static void assert_answers(const User *user, const char *prefix) {
    Outcome outcome = attempt("%s %s", prefix, user->read);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, user->expected);
}

static const char *litter(void) {
    return run("find $STRATA_CACHE -type f ! -name '*.strata'");
}

static void assert_recovers(const User *user) {
    run("%s", user->write);
    assert_answers(user, "");
    assert_string_equal(litter(), "");
    assert_string_equal(run("ls $STRATA_CACHE | grep -c ^%s-", user->kind), "1\n");
}

/* Runs a writer with a fault at the nth of some system call. LeakSanitizer can't be traced. */
static Outcome sabotage(const User *user, const char *call, const char *fault, int n) {
    return attempt("ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o traced -y -e trace=%s "
                   "-e inject=%s:%s:when=%d %s",
                   call, call, fault, n, user->write);
}

static void killed_at_any_step(void **state) {
    User user = begin(state);
    const char *calls[] = {"write", "/^rename"};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        size_t drafts = 0;
        for (int n = 1;; n++) {
            run("rm -f $STRATA_CACHE/%s-*", user.kind);
            if (sabotage(&user, calls[i], "signal=KILL", n).status != 128 + SIGKILL) break;
            drafts += count_occurrences(litter(), "\n");
            assert_answers(&user, "");
            assert_recovers(&user);
        }
        assert_true(drafts > 0);
    }
    run("rm $STRATA_CACHE/%s-*", user.kind);
    sabotage(&user, "/^rename", "signal=KILL", 1);
    assert_string_equal(run("strata cache --clear >/dev/null && find $STRATA_CACHE -type f"), "");
}

static void assert_write_is_refused(const User *user, Outcome outcome, const char *cause) {
    assert_int_equal(outcome.status, user->must_write ? 2 : 0);
    if (user->must_write) assert_contains(outcome.err, format(".cache: %s", cause));
    else assert_contains(outcome.out, user->expected);
}

/* At each write to the cache in turn, which the trace tells from the other writes. */
static void the_disk_fills_at_any_step(void **state) {
    User user = begin(state);
    /* A run in the same environment that nothing fails, so that other kinds of entry are there. */
    assert_int_equal(sabotage(&user, "write", "error=ENOSPC", UINT16_MAX).status, 0);
    size_t failures = 0;
    for (int n = 1;; n++) {
        run("rm -f $STRATA_CACHE/%s-*", user.kind);
        Outcome outcome = sabotage(&user, "write", "error=ENOSPC", n);
        const char *failed = attempt("grep INJECTED traced").out;
        if (!*failed) break;
        if (!strstr(failed, "/.cache/")) continue;
        failures++;
        assert_write_is_refused(&user, outcome, "No space left on device");
        assert_string_equal(litter(), "");
        assert_int_not_equal(attempt("ls $STRATA_CACHE/%s-*", user.kind).status, 0);
    }
    assert_true(failures >= 2);
    assert_recovers(&user);
}

static void many_writers_at_once(void **state) {
    User user = begin(state);
    run("for i in {1..6}; do (%s >/dev/null && %s >answer-$i) & jobs[i]=$!; done\n"
        "for job in ${jobs[@]}; do wait $job || exit; done",
        user.write, user.read);
    assert_int_equal(count_occurrences(run("cat answer-?"), user.expected), 6);
    assert_recovers(&user);
}

/* The first is held with its entry half written, while the second comes and goes. */
static void one_writer_overtakes_another(void **state) {
    User user = begin(state);
    run("%s && rm $STRATA_CACHE/%s-* && rm -f traced\n"
        "ASAN_OPTIONS=detect_leaks=0 strace -D -o traced -e trace=flock,write "
        "-e inject=write:signal=STOP:when=2 %s & slow=$!\n"
        "for i in {1..3000}; do grep -qs 'stopped by' traced && break; sleep 0.01; done\n"
        "%s; find $STRATA_CACHE -type f ! -name '*.strata' >drafts; kill -CONT $slow; wait $slow",
        user.write, user.kind, user.write, user.write);
    assert_string_equal(run("wc -l <drafts"), "1\n");
    assert_recovers(&user);
}

static void a_read_only_folder_only_costs_time(void **state) {
    User user = begin(state);
    /* Root may write anywhere until it gives that up. */
    const char *humbly = geteuid() ? "" : "setpriv --bounding-set=-dac_override --inh-caps=-all";
    for (int is_filled = 0; is_filled < 2; is_filled++) {
        run("chmod -R a-w $STRATA_CACHE");
        const char *before = run("ls -AliR $STRATA_CACHE");
        assert_write_is_refused(&user, attempt("%s %s", humbly, user.write), "Permission denied");
        assert_answers(&user, humbly);
        assert_string_equal(run("ls -AliR $STRATA_CACHE"), before);
        run("chmod -R u+w $STRATA_CACHE");
        assert_recovers(&user);
    }
}

#define FOR_EACH_USER(test)                                         \
    {#test ", of an index", test, .initial_state = index_user}, {   \
        #test ", of a compile", test, .initial_state = compile_user \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        FOR_EACH_USER(killed_at_any_step),
        FOR_EACH_USER(the_disk_fills_at_any_step),
        FOR_EACH_USER(many_writers_at_once),
        FOR_EACH_USER(one_writer_overtakes_another),
        FOR_EACH_USER(a_read_only_folder_only_costs_time),
    };
    return RUN_TESTS(tests);
}
