/* Runs the commands of each page of the manual, in one shell that starts in a built checkout.
 *
 * Each line of an `sh` block is a command. In a `console` block, commands follow "$ ". A `diff`
 * block is applied as a patch. A command must succeed, unless its comment says "exits N". Output
 * that is shown must be all that it prints, but for spaces and a profile's figures; `…` stands for
 * any text, and a line of `⋮` for any lines. A command of ours that the prose mentions
 * must parse. To run one page, name it: `docs_manual_test why.md`. `pycon` blocks are
 * left to tests/python/test_manual.py. */
#include "docs/page.h"

#include "base/buffer.h"
#include "base/text/path.h"
#include "support/test.h"

#include <glob.h>
#include <stdio.h>

/* The build in progress is not to be rebuilt under the other tests, so only `make demo` runs its
 * recipe; other targets are planned and not run. The browser loads the page and presses Ctrl-C. */
static const char prologue[] =
    "set +o pipefail\n"
    "export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}\n"
    "mkdir checkout checkout/build; export HOME=$PWD BROWSER=$PWD/browser; cd checkout\n"
    "unset MAKEFLAGS MAKELEVEL ASAN_OPTIONS UBSAN_OPTIONS; export CC=gcc\n"
    "cp -r $PROJECT/{Makefile,examples,scripts} .\n"
    "ln -s $BUILD/{bin,build.ninja,cmake_install.cmake} build\n"
    "make() { if [[ $1 == demo ]]; then command make -o all demo; else command make -n \"$@\"; fi; "
    "}\n"
    "echo '#!/bin/sh\n"
    "curl -sf \"$1\" | grep -qi \"<title>\" && kill -INT $PPID || kill -KILL $PPID' >$BROWSER\n"
    "chmod +x $BROWSER\n";

static void append_step(Buffer *script, const char *command, size_t index) {
    buffer_printf(script, "{ %s\n} >~/%zu.out 2>&1; echo $? >~/%zu.status\n", command, index,
                  index);
}

static const char *as_dry_run(const char *mention) {
    const char *ending = str_starts_with(str_of(mention), "strata ") ? " --help" : "";
    return format("read -ra words <<<'%s'; \"${words[@]}\"%s", mention, ending);
}

static bool went_as_written(const char *folder, size_t index, const Step *step) {
    const char *output = read_file(format("%s/%zu.out", folder, index)).data;
    long status = strtol(read_file(format("%s/%zu.status", folder, index)).data, NULL, 10);
    if (status == step->status && (!step->shown || output_is_as_shown(output, step->shown)))
        return true;
    fprintf(stderr, "%s:%u: %s\nexited with %ld, and printed:\n%s\n", folder, step->line,
            step->command, status, output);
    return false;
}

static void the_page_is_true(void **state) {
    const char *path = *state, *folder = path_name(str_of(path)).data;
    Page page;
    page_init(&page, path);
    Buffer script = {0};
    size_t count = 0, failures = 0;
    for (size_t i = 0; i < page.mentions.count; i++)
        append_step(&script, as_dry_run(page.mentions.items[i].command), count++);
    for (size_t i = 0; i < page.steps.count; i++)
        append_step(&script, page.steps.items[i].command, count++);
    run("mkdir %s && cd %s || exit\n%s%s", folder, folder, prologue, buffer_text(&script));
    buffer_deinit(&script);

    count = 0;
    for (size_t i = 0; i < page.mentions.count; i++)
        failures += !went_as_written(folder, count++, &page.mentions.items[i]);
    for (size_t i = 0; i < page.steps.count; i++)
        failures += !went_as_written(folder, count++, &page.steps.items[i]);
    print_message("%zu commands, %zu mentions\n", page.steps.count, page.mentions.count);
    page_deinit(&page);
    assert_int_equal(failures, 0);
}

static void output_that_differs_is_noticed(void **state) {
    (void)state;
    assert_true(output_is_as_shown("a\n 7.25% b[0]\nc\n/x/y.c:1\n", "⋮\nb[0]\n⋮\n…/y.c:1\n"));
    assert_false(output_is_as_shown("a\nb\n", "a\n"));
    assert_false(output_is_as_shown("a\n", "a\nb\n"));
    assert_false(output_is_as_shown("b\na\n", "⋮\na\n⋮\nb\n⋮\n"));
    assert_false(output_is_as_shown("/x/y.c:12\n", "…/y.c:1\n"));
    assert_false(output_is_as_shown("ab\n", "a*\n"));
}

static void links_and_names_of_pages_lead_somewhere(void **state) {
    (void)state;
    const char *broken = run(
        "cd $PROJECT; for page in *.md docs/*.md; do\n"
        "  grep -oP '\\]\\(\\K[^)]+' $page | while IFS='#' read -r file anchor; do\n"
        "    path=$(dirname $page)/${file:-$(basename $page)}\n"
        "    [[ -e $path ]] && { [[ ! $anchor ]] || grep -qiE \"^#+ ${anchor//-/.}$\" $path; } ||\n"
        "      echo $page: $file $anchor\n"
        "  done\n"
        "done\n"
        "for page in $(git grep -ohE 'docs/[a-z-]+\\.md'); do [[ -e $page ]] || echo $page; done");
    assert_string_equal(broken, "");
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    glob_t pages;
    if (glob(PROJECT_FOLDER "/{.,docs}/*.md", GLOB_BRACE, NULL, &pages) != 0) return 1;
    enum { FIXED_TESTS = 2 };
    struct CMUnitTest tests[FIXED_TESTS + pages.gl_pathc];
    tests[0] = (struct CMUnitTest)cmocka_unit_test(output_that_differs_is_noticed);
    tests[1] = (struct CMUnitTest)cmocka_unit_test(links_and_names_of_pages_lead_somewhere);
    for (size_t i = 0; i < pages.gl_pathc; i++)
        tests[FIXED_TESTS + i] =
            (struct CMUnitTest){path_name(str_of(pages.gl_pathv[i])).data, the_page_is_true,
                                .initial_state = pages.gl_pathv[i]};
    int failures = RUN_TESTS(tests);
    globfree(&pages);
    return failures;
}
