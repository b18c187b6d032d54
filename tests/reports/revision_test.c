/* strata diff --rev, on real repositories. Each test starts from a new one with one commit. */
#include "support/test.h"

#include <stdlib.h>
#include <strata/compare.h>
#include <unistd.h>

static const char *home;

static void write_database(const char *folder, const char *from, const char *flags,
                           const char *sources) {
    run("mkdir -p %s && { sep='['; for f in %s; do printf '%%s{\"directory\":\"%%s\",\"file\":\"%s/"
        "%%s\",\"command\":\"%%s/logged-cc -O2 %s -c %s/%%s\"}' $sep \"$(cd %s; pwd -L)\" $f %s "
        "$f; "
        "sep=,; done; echo ']'; } > %s/compile_commands.json",
        folder, sources, from, flags, from, folder, home, folder);
}

static int start(void **state) {
    if (scratch_enter(state) != 0) return -1;
    home = run("printf %%s \"$PWD\"");
    write_file("logged-cc", format("#!/bin/sh\necho \"$*\" >> %s/log\nexec gcc \"$@\"\n", home));
    write_file("gitconfig", "[user]\nname = A\nemail = a@example.org\n[protocol \"file\"]\n"
                            "allow = always\n[init]\ndefaultBranch = main\n");
    run("chmod +x logged-cc");
    return setenv("GIT_CONFIG_GLOBAL", format("%s/gitconfig", home), 1);
}

static int make_repository(void **state) {
    (void)state;
    static unsigned count;
    const char *folder = format("%s/case%u/repo", home, count++);
    run("mkdir -p %s/src %s/include && rm -f %s/log", folder, folder, home);
    if (chdir(folder) != 0) return -1;
    write_file("include/limit.h", "#define LIMIT 10\n");
    write_file("src/clip.c", "#include <limit.h>\n"
                             "int clip(int x) { return x > LIMIT ? LIMIT : x; }\n"
                             "const char *where(void) { return __FILE__; }\n");
    write_file("src/other.c", "static __attribute__((noinline)) int own(int x) { return x * 7; }\n"
                              "int other(int x) { return own(x) + 1; }\n"
                              "const char *other_file(void) { return __FILE__; }\n");
    write_file(".gitignore", "build/\n");
    write_database("build", "../src", "-I../include", "clip.c other.c");
    run("git init -q && git add -A && git commit -qm first");
    return 0;
}

static const char *differing(const char *arguments) {
    Outcome outcome = attempt("strata diff %s", arguments);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 1);
    return outcome.out;
}

static void change_limit(void) {
    write_file("include/limit.h", "#define LIMIT 20\n");
}

static void assert_only_clip_changed(const char *arguments) {
    const char *out = differing(arguments);
    assert_matches(out, "^clip .* changed");
    assert_contains(out, "functions: 1 changed, 0 removed, 0 added");
}

static void only_units_that_read_a_change_are_compiled(void **state) {
    (void)state;
    assert_contains(run("strata diff . --rev HEAD"), "units: 0 of 2");
    change_limit();
    assert_only_clip_changed(". --rev HEAD");
    assert_contains(read_file(format("%s/log", home)).data, "clip.c");
    assert_lacks(read_file(format("%s/log", home)).data, "other.c");
    /* Both sides come from the cache the next time. */
    run("rm %s/log", home);
    assert_only_clip_changed(". --rev main");
    run("! grep -s clip.c %s/log", home);
}

static void the_repository_is_not_written(void **state) {
    (void)state;
    change_limit();
    run("git config core.splitIndex true && touch src/other.c");
    const char *command = "find . -printf '%p %T@ %C@ %s\\n' | sort";
    const char *before = run("%s", command);
    assert_only_clip_changed(". --rev HEAD");
    assert_string_equal(run("%s", command), before);
    assert_string_equal(run("find \"$STRATA_CACHE\" -type l"), "");
}

static void a_function_is_shown_with_each_side_s_source(void **state) {
    (void)state;
    run("sed -i '2s/.*/\\n\\nint clip(int x) { return x; }/' src/clip.c && "
        "echo 'int fresh(void) { return 3; }' >> src/clip.c && git commit -qam second");
    const char *out = differing(". clip --rev HEAD~");
    assert_contains(out, "--- . at HEAD~\n+++ .\n");
    assert_contains(out, "clip.c:4  int clip(int x) { return x; }");
    assert_contains(differing(". clip --rev HEAD~ --view il --compiler clang-22"),
                    "ConditionalOperator");
    out = differing(". clip --rev HEAD~ --json");
    assert_contains(out, format("\"file\":\"%s/src/clip.c\",\"line\":2", run("printf %%s $PWD")));
    assert_string_equal(run("strata diff . other --rev HEAD~"), "other is the same\n");

    run("rm -rf %s/log \"$STRATA_CACHE\"", home);
    Outcome outcome = attempt("strata diff . fresh --rev HEAD~");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "fresh");
    assert_lacks(read_file(format("%s/log", home)).data, "other.c");
}

static void paths_in_the_code_are_no_change(void **state) {
    (void)state;
    const char *root = run("printf %%s $PWD");
    run("echo 'const char *header(void) { return __FILE__; }' > include/named.h && "
        "printf '#include \"named.h\"\\nconst char *data(void) { return DATA; }\\n' >> src/clip.c "
        "&& git add -A && git commit -qm more");
    change_limit();
    const char *const flags[] = {"", format("-ffile-prefix-map=%s=.", root), "-fsanitize=null"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        write_database("../out", format("%s/src", root),
                       format("-I%s/include -DDATA=__FILE__ %s", root, flags[i]), "clip.c other.c");
        assert_only_clip_changed("../out --rev HEAD");
        assert_only_clip_changed("../out --rev HEAD --compiler clang-22");
    }
}

static void every_way_to_a_header_leads_to_its_old_text(void **state) {
    (void)state;
    const char *root = run("printf %%s $PWD");
    run("mv include/limit.h include/inner.h && echo '#include \"inner.h\"' > include/limit.h && "
        "git add -A && git commit -qm inner && ln -s repo ../link && "
        "echo '#define LIMIT 20' > include/inner.h");
    write_database("../a", "../repo/src", format("-isystem %s/include", root), "clip.c");
    assert_only_clip_changed("../a --rev HEAD");
    write_database("../b", format("%s/../link/src", root), format("-I%s/../link/include", root),
                   "clip.c");
    assert_only_clip_changed("../b --rev HEAD");
    /* As in CMake's unity builds. */
    write_database("../c", ".", "-I../repo/include", "unity.c");
    write_file("../c/unity.c", format("#include \"%s/src/clip.c\"\n", root));
    run("echo >> src/clip.c");
    assert_only_clip_changed("../c --rev HEAD");
    /* The user's own flags, for a project and for a lone file. */
    write_database("../d", "../repo/src", "", "clip.c");
    assert_only_clip_changed(format("../d --rev HEAD -- -I%s/include", root));
    run("rm -r build");
    assert_only_clip_changed("src/clip.c --rev HEAD -- -Iinclude");
    assert_only_clip_changed(format("%s/src/clip.c --rev HEAD -- -I %s/include", root, root));
}

static void a_way_round_the_mirror_is_refused(void **state) {
    (void)state;
    run("sed -i '1s/.*/#include HEADER/' src/clip.c && git commit -qam macro && rm -r build");
    change_limit();
    assert_only_clip_changed("src/clip.c --rev HEAD -- '-DHEADER=\"../include/limit.h\"'");
    Outcome outcome =
        attempt("strata diff src/clip.c --rev HEAD -- \"-DHEADER=<$PWD/include/limit.h>\"");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "include/limit.h, which has changed");
}

static void generated_files_are_the_same_on_both_sides(void **state) {
    (void)state;
    run("echo '#include \"config.h\"' >> src/clip.c && git commit -qam config && "
        "echo 'int configured(void) { return 1; }' > src/config.h && "
        "printf '#include <limit.h>\\nint table(void) { return 5; }\\n' > build/table.c");
    write_database("build", "..", "-I../include", "src/clip.c build/table.c");
    change_limit();
    assert_only_clip_changed(". --rev HEAD");
}

static void files_come_and_go(void **state) {
    (void)state;
    run("echo 'int extra(int x) { return x ^ 5; }' > src/extra.c");
    write_database("build", "../src", "-I../include", "clip.c other.c extra.c");
    Outcome outcome = attempt("strata diff . --rev HEAD");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "src/extra.c: git does not track it");
    run("git add src/extra.c");
    assert_matches(differing(". --rev HEAD"), "^extra +added; \\+[0-9]+ bytes");

    run("git commit -qm extra && git rm -q src/extra.c");
    write_database("build", "../src", "-I../include", "clip.c other.c");
    outcome = attempt("strata diff . --rev HEAD");
    assert_matches(outcome.out, "^extra +removed; -[0-9]+ bytes");
    assert_contains(outcome.err, "src/extra.c: was deleted");
    /* Its function has only moved. */
    run("git show HEAD:src/extra.c >> src/other.c && strata diff . --rev HEAD");
}

static void a_source_that_a_build_file_gains_is_new(void **state) {
    (void)state;
    run("echo 'all: clip.o' > Makefile && git add Makefile && git commit -qm make && "
        "echo 'all: extra.o' >> Makefile && echo 'int extra(void) { return 5; }' > src/extra.c");
    write_database("build", "../src", "-I../include", "clip.c extra.c");
    assert_contains(differing(". --rev HEAD"), "0 changed, 0 removed, 1 added");
}

static void a_rename_is_no_change(void **state) {
    (void)state;
    run("mkdir lib && git mv src/other.c lib/moved.c && mv src/clip.c src/clamp.c");
    write_database("build", "..", "-I../include", "src/clamp.c lib/moved.c");
    assert_contains(run("strata diff . --rev HEAD"), "0 changed, 0 removed, 0 added, 5 the same");
    change_limit();
    assert_only_clip_changed(". --rev HEAD");
    run("rm -r build");
    assert_matches(differing("src/clamp.c --rev HEAD -- -Iinclude"), "^clip .* changed");
}

static void a_project_may_be_in_a_subfolder_and_use_submodules(void **state) {
    (void)state;
    run("git init -q ../limits && mv include/limit.h ../limits && git -C ../limits add . && "
        "git -C ../limits commit -qm first && mkdir 'sub dir' && git mv src 'sub dir' && "
        "git submodule add -q ../limits vendor && git commit -qam vendor && "
        "echo '#define LIMIT 20' > vendor/limit.h");
    write_database("'sub dir/build'", "../src", "-I../../vendor", "clip.c other.c");
    assert_only_clip_changed("'sub dir' --rev HEAD");
    run("git -C vendor commit -qam raise && git commit -qam update");
    assert_only_clip_changed("'sub dir' --rev HEAD~");
    run("strata diff 'sub dir' --rev HEAD");
}

static void a_source_that_is_built_twice_gains_no_function(void **state) {
    (void)state;
    run("printf 'int twice(int x) {\\n#ifdef ODD\\n#endif\\nreturn x; }\\n' >> src/other.c && "
        "git commit -qam twice && sed -i 's/#endif/x = x * x + 3;\\n#endif/' src/other.c && "
        "sed -i 's/clip.c/other.c/g; s/-O2/-O2 -DODD/' build/compile_commands.json");
    assert_contains(differing(". --rev HEAD"), "1 changed, 0 removed, 0 added");
}

static void a_change_to_one_of_two_builds_is_found(void **state) {
    (void)state;
    write_file("src/a.c", "int one(int x) { return x + (PIC ? 41 : 7); }\n"
                          "int both(int x) { return x + 41; }\n");
    run("git add src && git commit -qm more && sed -i s/41/42/ src/a.c");
    for (int pic = 0; pic < 2; pic++) {
        run("jq -n '[%d, %d] | to_entries | map({directory: \"..\", file: \"src/a.c\", command: "
            "\"gcc -O2 -DPIC=\\(.value) -c src/a.c -o \\(.key).o\"})' > "
            "build/compile_commands.json",
            !pic, pic);
        const char *text = differing(". --rev HEAD");
        assert_matches(text, format("^one +1 line changed  in %d.o$", pic));
        assert_matches(text, "^both +1 line changed$");
        assert_contains(text, "2 changed, 0 removed, 0 added, 1 the same");
    }
}

static void rows_of_one_name_say_where_they_are_from(void **state) {
    (void)state;
    write_file("src/a.c", "__attribute__((used)) static int own(void) { return 41; }\n"
                          "int shared(int x) { return STEP + 41; }\n");
    run("head -1 src/a.c > src/b.c && git add src && git commit -qm more && "
        "sed -i s/41/42/ src/a.c src/b.c");
    write_file("build/compile_commands.json",
               "[{\"directory\": \"..\", \"file\": \"src/a.c\", "
               "\"command\": \"gcc -O2 -DSTEP=x -c src/a.c -o static/a.o\"},"
               "{\"directory\": \"..\", \"file\": \"src/a.c\", "
               "\"command\": \"gcc -O2 -DSTEP=x*x*x -c src/a.c -o pic/a.o\"},"
               "{\"directory\": \"..\", \"file\": \"src/b.c\", "
               "\"command\": \"gcc -O2 -c src/b.c\"}]");
    const char *text = differing(". --rev HEAD");
    static const char *const rows[] = {"^shared .*  in static/a.o$", "^shared .*  in pic/a.o$",
                                       "^own .*  in a.c$", "^own .*  in b.c$"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) assert_matches(text, rows[i]);
    assert_contains(differing(". --rev HEAD --markdown"), "| `shared` in `pic/a.o` |");
}

static void a_crate_s_version_and_paths_are_no_change(void **state) {
    (void)state;
    write_file("Cargo.toml",
               "[package]\nname = \"pick\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    write_file("src/lib.rs",
               "#[inline(never)] pub fn at(v: &[u32], i: usize) -> u32 { v[i] }\n"
               "#[inline(never)] pub fn both(v: &[u32]) -> u32 { at(v, 1) ^ at(v, 5) }\n"
               "#[inline(never)] pub fn clip(x: u32) -> u32 { x.min(10) }\n");
    run("git add -A && git commit -qm crate && rm -r build && sed -i s/0.1.0/0.2.0/ Cargo.toml && "
        "sed -i s/10/20/ src/lib.rs");
    const char *const inputs[] = {".", "src/lib.rs", "$PWD/src/lib.rs"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Outcome outcome = attempt("strata diff %s --rev HEAD", inputs[i]);
        assert_int_equal(outcome.status, 1);
        assert_matches(outcome.out, "::clip +[0-9]+ lines? changed");
        assert_contains(outcome.out, "functions: 1 changed, 0 removed, 0 added");
        /* A lone source does not get the crate's flags, and its user is told so once. */
        assert_int_equal(count_occurrences(outcome.err, "\n"), i > 0);
        if (i > 0) assert_contains(outcome.err, "which are in Cargo.toml");
    }
    assert_string_equal(run("git status --porcelain"), " M Cargo.toml\n M src/lib.rs\n");
}

static void mistakes_are_named(void **state) {
    (void)state;
    run("echo 'int f(void) { return 1; }' | tee src/new.c > ../loose.c && gcc -c src/other.c");
    static const char *const cases[][2] = {
        {". --rev nowhere", "git knows no commit 'nowhere'"},
        {". --rev=--all", "git knows no commit '--all'"},
        {". --rev HEAD:src", "git knows no commit"},
        {"../loose.c --rev HEAD", "is in no git repository"},
        {"src/new.c --rev HEAD", "src/new.c: is not in commit"},
        {"other.o --rev HEAD", "only a project or a source file"},
        {". . clip --rev HEAD", "one input"},
        {". --vs --rev HEAD", "--rev goes before --vs"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt("GIT_CEILING_DIRECTORIES=%s strata diff %s", home, cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
    run("echo '#error old' >> include/limit.h && git commit -qam broken");
    change_limit();
    Outcome outcome = attempt("strata diff . --rev HEAD");
    assert_int_equal(outcome.status, 2);
    assert_matches(outcome.err, "src/clip.c at [0-9a-f]{12}");
}

static void a_revision_is_an_input_like_any_other(void **state) {
    (void)state;
    run("sed -i 's/int clip/int clamp/' src/clip.c");
    strata_input *old = strata_input_create_revision(".", "HEAD", NULL, NULL, NULL);
    /* Two at once have a mirror each. */
    strata_input *second = strata_input_create_revision(".", "HEAD", NULL, NULL, NULL);
    assert_string_equal(format("%s\n", strata_input_commit(old)), run("git rev-parse HEAD"));
    assert_string_equal(strata_input_kind(old), "project");
    strata_input_destroy(old);

    strata_function_list *list = strata_input_list(second, "cl", NULL, NULL, NULL);
    assert_string_equal(strata_function_list_at(list, 0)->name, "clip");
    assert_null(strata_function_list_at(list, 1));
    strata_listing *listing = strata_input_view_identity(
        second, strata_function_list_at(list, 0)->identity, NULL, NULL, NULL, NULL);
    assert_non_null(listing);
    assert_false(strata_input_changed(second));
    change_limit();
    assert_true(strata_input_changed(second));
    strata_listing_destroy(listing);
    strata_function_list_destroy(list);
    strata_input_destroy(second);
}

#define IN_REPOSITORY(test) cmocka_unit_test_setup(test, make_repository)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_REPOSITORY(only_units_that_read_a_change_are_compiled),
        IN_REPOSITORY(the_repository_is_not_written),
        IN_REPOSITORY(a_function_is_shown_with_each_side_s_source),
        IN_REPOSITORY(paths_in_the_code_are_no_change),
        IN_REPOSITORY(every_way_to_a_header_leads_to_its_old_text),
        IN_REPOSITORY(a_way_round_the_mirror_is_refused),
        IN_REPOSITORY(generated_files_are_the_same_on_both_sides),
        IN_REPOSITORY(files_come_and_go),
        IN_REPOSITORY(a_source_that_a_build_file_gains_is_new),
        IN_REPOSITORY(a_rename_is_no_change),
        IN_REPOSITORY(a_project_may_be_in_a_subfolder_and_use_submodules),
        IN_REPOSITORY(a_source_that_is_built_twice_gains_no_function),
        IN_REPOSITORY(a_change_to_one_of_two_builds_is_found),
        IN_REPOSITORY(rows_of_one_name_say_where_they_are_from),
        IN_REPOSITORY(a_crate_s_version_and_paths_are_no_change),
        IN_REPOSITORY(mistakes_are_named),
        IN_REPOSITORY(a_revision_is_an_input_like_any_other),
    };
    return cmocka_run_group_tests(tests, start, scratch_leave);
}
