/* Edits, commits, lock files, and Cargo's build as an entry of the cache. */
#include "cargo/packages.h"

#include <strata/inspect.h>

#define COMMIT "git add -A && git -c user.name=a -c user.email=a@b commit -qm a"
#define AREAS "$STRATA_CACHE/cargo-*"

static void assert_returns(const char *value) {
    assert_matches(run("strata show . value"), format("mov +eax, %s", value));
}

static void an_edit_to_a_dependency_is_seen(void **state) {
    (void)state;
    enter_two_libraries("edit");
    run("cp -p low/src/lib.rs ../old.rs");
    assert_returns("111");
    run("sed -i s/111/222/ low/src/lib.rs");
    assert_returns("222");
    /* Cargo itself does not see this one. */
    run("mv ../old.rs low/src/lib.rs");
    assert_returns("111");
}

static bool has_line(strata_input *input, const char *part) {
    strata_listing *listing = strata_input_view(input, "value", NULL, NULL, NULL);
    bool is_found = false;
    strata_line line = {.size = sizeof line};
    for (uint32_t i = 0; listing && strata_listing_line(listing, i, &line); i++)
        is_found |= str_contains((Str){line.text, line.text_size}, part);
    strata_listing_destroy(listing);
    return is_found;
}

static void an_open_input_notices_edits_even_after_a_failure(void **state) {
    (void)state;
    enter_two_libraries("open");
    write_file("low/value.txt", "111");
    write_file("low/src/lib.rs", "include!(concat!(env!(\"OUT_DIR\"), \"/value.rs\"));\n");
    write_file("low/build.rs",
               "fn main() {\n    println!(\"cargo:rerun-if-changed=value.txt\");\n"
               "    let value = std::fs::read_to_string(\"value.txt\").unwrap();\n"
               "    std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/value.rs\",\n"
               "        format!(\"pub const VALUE: u32 = {value};\")).unwrap();\n}\n");
    strata_input *input = strata_input_create(".", NULL, NULL, NULL);
    assert_true(has_line(input, "111"));
    assert_false(strata_input_changed(input));
    write_file("low/value.txt", "222");
    assert_true(strata_input_changed(input));
    assert_true(has_line(input, "222"));
    strata_input_destroy(input);

    run("sed -i s/VALUE/VALU/ src/lib.rs");
    assert_contains(attempt("strata show . value").err, "cannot find value `VALU`");
    input = strata_input_create(".", NULL, NULL, NULL);
    assert_false(has_line(input, "222"));
    assert_false(strata_input_changed(input));
    run("sed -i s/VALU/VALUE/ src/lib.rs");
    assert_true(strata_input_changed(input));
    strata_input_destroy(input);
}

/* The page would otherwise build for ever. */
static void a_build_script_that_always_runs_is_no_edit(void **state) {
    (void)state;
    enter_two_libraries("always");
    write_file("low/build.rs", "fn main() { println!(\"cargo:rerun-if-changed=missing\"); }\n");
    strata_input *input = strata_input_create(".", NULL, NULL, NULL);
    assert_true(has_line(input, "111"));
    assert_returns("111");
    assert_false(strata_input_changed(input));
    assert_true(has_line(input, "111"));
    strata_input_destroy(input);
}

static void the_lock_file_is_never_written(void **state) {
    (void)state;
    enter_two_libraries("lock");
    assert_int_equal(attempt("strata list . --cargo-flag=--locked").status, 2);
    static const char *const steps[] = {"true", "cargo generate-lockfile -q",
                                        "sed -i s/0.1.0/0.2.0/ low/Cargo.toml"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        run("%s", steps[i]);
        const char *before = run(SNAPSHOT);
        assert_returns("111");
        assert_string_equal(run(SNAPSHOT), before);
    }
}

static void a_commit_is_compared_with_today(void **state) {
    (void)state;
    enter_project("commits");
    write_package("top", "top", "[dependencies]\nlow = { path = \"../low\" }\n", "lib.rs",
                  "#[inline(never)]\npub fn value() -> u32 { low::VALUE }\n"
                  "#[inline(never)]\npub fn other(a: &[u32]) -> u32 { low::third(a) }\n");
    write_package(
        "low", "low", "", "lib.rs",
        "pub const VALUE: u32 = 111;\n#[inline]\npub fn third(a: &[u32]) -> u32 { a[2] }\n");
    run("git init -q && " COMMIT " && sed -i s/111/222/ low/src/lib.rs && " COMMIT);
    run("sed -i s/222/333/ low/src/lib.rs");
    static const char *const cases[][2] = {{"HEAD", "222"}, {"HEAD~1", "111"}, {"HEAD", "222"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *shown = attempt("strata diff top value --rev %s", cases[i][0]).out;
        assert_matches(shown, format("^- +mov +eax, %s", cases[i][1]));
        assert_matches(shown, "^\\+ +mov +eax, 333");
    }
    /* The message of its panic has the path of a file outside the workspace. */
    Outcome listed = attempt("strata diff top --rev HEAD");
    assert_contains(listed.out, "1 changed, 0 removed, 0 added, 1 the");
    assert_contains(listed.err, "give --package low");
    assert_string_equal(run("git status --short"), " M low/src/lib.rs\n");
}

static void an_inline_function_that_ships_is_listed_once(void **state) {
    (void)state;
    enter_project("inline");
    write_package(".", "once", "", "lib.rs",
                  "#[inline]\nfn deep(n: u32) -> u32 { if n < 2 { n } else { deep(n - 1) ^ "
                  "deep(n / 2) * 3 } }\n"
                  "#[inline(never)]\npub fn value(n: u32) -> u32 { deep(n) + 1 }\n");
    assert_int_equal(count_occurrences(run("strata list . deep"), "once::deep"), 1);
}

static void several_processes_share_one_build(void **state) {
    (void)state;
    enter_two_libraries("several");
    run("strata cache --clear");
    assert_int_equal(
        count_occurrences(run("for i in 1 2 3; do strata show . value & done; wait"), "eax, 111"),
        3);
    assert_string_equal(run("ls -d " AREAS " | wc -l"), "1\n");
}

static void a_killed_build_is_started_afresh(void **state) {
    (void)state;
    enter_two_libraries("killed");
    /* By then `low` is compiled, but its command is not saved. */
    write_file("build.rs", "fn main() {\n    let _ = low::VALUE;\n"
                           "    if std::fs::rename(\"../first\", \"../started\").is_ok() {\n"
                           "        std::thread::sleep(std::time::Duration::from_secs(60));\n"
                           "    }\n}\n");
    run("printf '[build-dependencies]\\nlow = { path = \"low\" }\\n' >> Cargo.toml; touch "
        "../first");
    attempt("strata show . value & until [ -e ../started ] || ! kill -0 $!; do sleep 0.05; done; "
            "kill -KILL $!; wait");
    assert_returns("111");
}

static void the_build_keeps_to_the_rules_of_the_cache(void **state) {
    (void)state;
    enter_two_libraries("limit");
    run("strata cache --clear");
    strata_input *input = strata_input_create(".", NULL, NULL, NULL);
    assert_true(has_line(input, "111"));
    assert_matches(run("strata cache"), "^cargo +1 entry, [0-9.]+ KiB");
    run("strata cache --clear && test -d " AREAS);
    assert_true(has_line(input, "111"));
    strata_input_destroy(input);
    run("strata cache --clear && ! test -d " AREAS);

    Outcome outcome = attempt("STRATA_CACHE_LIMIT=8K strata show . value");
    assert_contains(outcome.out, "eax, 111");
    assert_contains(outcome.err, "over the cache's limit");
    run("! test -d " AREAS);
    assert_contains(run("STRATA_CACHE=/dev/null/none strata show . value"), "eax, 111");
}

static void a_bad_project_gets_cargos_reason(void **state) {
    (void)state;
    enter_two_libraries("bad");
    assert_contains(attempt("PATH=$BUILD/bin strata list .").err, "cargo is not installed");
    run("rm -r low");
    Outcome outcome = attempt("strata list .");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "low/Cargo.toml");
    run("echo '[' >> Cargo.toml");
    assert_contains(attempt("strata list .").err, "Cargo.toml:7");
}

static void a_terminal_is_told_that_cargo_is_building(void **state) {
    (void)state;
    enter_project("slow");
    write_package(".", "slow", "", "lib.rs", "pub fn value() -> u32 { 111 }\n");
    write_file("build.rs", "fn main() { std::thread::sleep(std::time::Duration::from_secs(1)) }\n");
    assert_contains(run("PAGER= script -qec 'strata list .' /dev/null </dev/null"), "cargo build");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_to_a_dependency_is_seen),
        cmocka_unit_test(an_open_input_notices_edits_even_after_a_failure),
        cmocka_unit_test(a_build_script_that_always_runs_is_no_edit),
        cmocka_unit_test(the_lock_file_is_never_written),
        cmocka_unit_test(a_commit_is_compared_with_today),
        cmocka_unit_test(an_inline_function_that_ships_is_listed_once),
        cmocka_unit_test(several_processes_share_one_build),
        cmocka_unit_test(a_killed_build_is_started_afresh),
        cmocka_unit_test(the_build_keeps_to_the_rules_of_the_cache),
        cmocka_unit_test(a_bad_project_gets_cargos_reason),
        cmocka_unit_test(a_terminal_is_told_that_cargo_is_building),
    };
    return RUN_TESTS(tests);
}
