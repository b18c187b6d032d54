/* `strata list` and `strata show`, and the API behind them, on saved assembly. */
#include "listing/listings.h"

#include "base/system/parallel.h"

#include <jansson.h>

static void compile_shapes(void) {
    run("[ -e shapes.s ] || { cp $FIXTURES/listing/shapes.c . && gcc -O2 -g -S shapes.c; }");
}

static void assert_fails(const char *arguments, int status, const char *message) {
    Outcome outcome = attempt("strata %s", arguments);
    assert_contains(outcome.err, message);
    assert_int_equal(outcome.status, status);
    assert_string_equal(outcome.out, "");
}

static void bad_input_is_named_with_its_cause(void **state) {
    (void)state;
    compile_shapes();
    run("touch empty.s; mkdir folder; mkfifo pipe.s; echo words > notes.txt; "
        "iconv -t utf-16 shapes.s > wide.s; tr '\\n' '\\r' < shapes.s > mac.s");
    assert_fails("show missing.s f", 2, "missing.s: No such file");
    assert_fails("list empty.s", 2, "empty.s: is empty");
    assert_fails("list folder", 2, "compile_commands.json");
    assert_fails("list pipe.s", 2, "pipe.s: is not a regular file");
    assert_fails("list notes.txt", 2, "notes.txt: is not an ELF file");
    assert_fails("show mac.s", 2, "mac.s: its lines end in CR alone");
    assert_fails("list wide.s", 2, "wide.s: is UTF-16");
    assert_fails("show shapes.s steer --view il", 2, "only the asm view");
    assert_fails("show shapes.s steer --cpu avx2", 2, "can't choose the CPU");
    assert_fails("show shapes.s steer --view bytes", 2, "--view takes asm, il");
    assert_fails("show shapes.s steer --opt 7", 2, "--opt takes 0, 1");
    assert_fails("show shapes.s steer --remark-kind missed,lost", 2, "not 'lost'");
    assert_fails("show shapes.s 0x10", 2, "has no addresses");
    assert_fails("show shapes.s stear", 1, "nearest names are:\n  steer\n");
    assert_fails("show shapes.s user", 1, "  first_user  shapes.c:");
    assert_fails("list shapes.s zebra", 1, "no function's name contains 'zebra'");
    run("strata show shapes.s steer --cpu auto");
}

static void the_list_is_sorted_and_filtered(void **state) {
    (void)state;
    compile_shapes();
    assert_string_equal(run("strata list shapes.s TO_"),
                        format("to_inches  2 instructions  shapes.c:%u\n"
                               "to_miles   2 instructions  shapes.c:%u\n",
                               line_of("shapes.c", "to_inches"), line_of("shapes.c", "to_miles")));
    json_t *list = json_loads(run("strata list shapes.s --json"), 0, NULL);
    assert_string_equal(json_string_value(json_object_get(json_array_get(list, 0), "absence")),
                        "merged into fläche");
    json_decref(list);
}

static json_t *member(json_t *listing, const char *array, json_t *index) {
    assert_true(json_is_integer(index));
    return json_array_get(json_object_get(listing, array), (size_t)json_integer_value(index));
}

static void json_parts_refer_to_each_other(void **state) {
    (void)state;
    compile_shapes();
    json_t *listing = json_loads(run("strata show shapes.s --json"), 0, NULL), *line, *token;
    assert_non_null(listing);
    size_t i, k, branches = 0;
    json_array_foreach(json_object_get(listing, "lines"), i, line) {
        const char *joined = "";
        json_array_foreach(json_object_get(line, "tokens"), k, token) joined =
            format("%s%s", joined, json_string_value(json_object_get(token, "text")));
        assert_string_equal(joined, json_string_value(json_object_get(line, "text")));
        if (strstr(joined, "mulss")) {
            json_t *position = member(listing, "positions", json_object_get(line, "position"));
            assert_contains(json_string_value(json_object_get(position, "source")), "0.3937f");
            assert_string_equal(json_string_value(json_object_get(line, "simd")), "scalar");
        }
        if (!json_object_get(line, "target")) continue;
        json_t *label = member(listing, "lines", json_object_get(line, "target"));
        assert_string_equal(json_string_value(json_object_get(label, "kind")), "label");
        branches++;
    }
    assert_true(branches > 5);
    json_decref(listing);
}

/* Runs a command with a terminal for its output. */
static const char *on_terminal(const char *environment, const char *command) {
    return run(
        "env -u NO_COLOR -u LESS -u PAGER TERM=xterm %s script -qec '%s' /dev/null </dev/null",
        environment, command);
}

static void colour_is_only_added(void **state) {
    (void)state;
    compile_shapes();
    assert_lacks(run("strata show shapes.s"), "\033");
    assert_string_equal(
        run("strata show shapes.s --color always | sed 's/\\x1b\\[[0-9;]*m//g; s/ *$//'"),
        run("strata show shapes.s"));
    assert_contains(run("strata show shapes.s steer --style plain --color always"), "\033[");
    assert_contains(on_terminal("PAGER=cat", "strata show shapes.s steer"), "\033[");
    assert_lacks(on_terminal("PAGER=cat NO_COLOR=1", "strata show shapes.s steer"), "\033[");
}

static void only_a_terminal_is_paged(void **state) {
    (void)state;
    compile_shapes();
    const char *pager = "PAGER='sleep 0.1; echo paged with $LESS; cat'";
    assert_matches(on_terminal(pager, "strata show shapes.s steer; echo after"),
                   "paged with FRX\r\n.*steer(.|\n)*^after");
    assert_contains(on_terminal(pager, "strata list shapes.s"), "paged");
    assert_lacks(on_terminal(pager, "strata list shapes.s --no-pager"), "paged");
    assert_lacks(on_terminal(format("%s STRATA_PAGER=", pager), "strata list shapes.s"), "paged");
    assert_lacks(run("%s strata list shapes.s", pager), "paged");
    /* A reader who quits early is no failure. */
    run("(echo f:; yes '\tnop' | head -50000) > long.s || true");
    assert_string_equal(on_terminal("PAGER=true", "strata show long.s; echo $?"), "0\r\n");
}

static void edits_are_noticed(void **state) {
    (void)state;
    compile_shapes();
    strata_input *input = strata_input_create("shapes.s", NULL, NULL, NULL);
    assert_string_equal(strata_input_kind(input), "assembly");
    strata_listing_destroy(strata_input_view(input, "steer", NULL, NULL, NULL));
    assert_string_equal(strata_input_file(input, 0), "shapes.s");
    assert_contains(strata_input_file(input, 1), "/shapes.c");
    assert_null(strata_input_file(input, 2));
    assert_false(strata_input_changed(input));
    run("echo >> shapes.c");
    assert_true(strata_input_changed(input));
    strata_input_destroy(input);
}

typedef struct {
    strata_input *input;
    Listing *listings[16];
} Views;

static void view_in_thread(void *context, size_t index, unsigned worker) {
    (void)worker;
    Views *views = context;
    views->listings[index] = strata_input_view(views->input, NULL, NULL, NULL, NULL);
}

static void threads_share_an_input_and_listings_outlive_it(void **state) {
    (void)state;
    compile_shapes();
    Views views = {strata_input_create("shapes.s", NULL, NULL, NULL), {0}};
    parallel_for(COUNT_OF(views.listings), 4, view_in_thread, &views);
    strata_input_destroy(views.input);
    const char *expected = run("strata show shapes.s");
    for (size_t i = 0; i < COUNT_OF(views.listings); i++) {
        assert_string_equal(rendered(views.listings[i]), expected);
        strata_listing_destroy(views.listings[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_input_is_named_with_its_cause),
        cmocka_unit_test(the_list_is_sorted_and_filtered),
        cmocka_unit_test(json_parts_refer_to_each_other),
        cmocka_unit_test(colour_is_only_added),
        cmocka_unit_test(only_a_terminal_is_paged),
        cmocka_unit_test(edits_are_noticed),
        cmocka_unit_test(threads_share_an_input_and_listings_outlive_it),
    };
    return RUN_TESTS(tests);
}
