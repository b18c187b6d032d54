#include "project/sample_project.h"

#include "inputs/toolchains/command/flags.h"

static const char *joined(const Words *words, const char *separator) {
    const char *text = "";
    for (size_t i = 0; i < words->list.count; i++)
        text = format("%s%s%s", text, i ? separator : "", words->list.items[i]);
    return text;
}

static const char *filtered(FlagFilter filter, const char *line) {
    Arena arena = {0};
    Words given = {0}, kept = {0};
    assert_true(words_split(&given, &arena, str_of(line)));
    filter.folder = ".";
    flags_filter(&filter, words_of(&given), &kept, &arena);
    const char *text = joined(&kept, " ");
    words_deinit(&given);
    words_deinit(&kept);
    arena_deinit(&arena);
    return text;
}

static void words_split_as_the_shell_splits_them(void **state) {
    (void)state;
    const char *lines[] = {
        "a  b\tc",  "-DS=\\\"two\\ words\\\"", "\"-DS=\\\"a b\\\"\" '' x", "'a\\b'\"c\\d\\\\\"e\\f",
        "a \\\n b",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        Arena arena = {0};
        Words words = {0};
        assert_true(words_split(&words, &arena, str_of(lines[i])));
        assert_string_equal(format("%s|", joined(&words, "|")), run("printf '%%s|' %s", lines[i]));
        words_deinit(&words);
        arena_deinit(&arena);
    }
}

static void what_hides_code_or_writes_files_goes(void **state) {
    (void)state;
    const char *dropped[] = {
        "-c -o x.o",
        "-ox.o",
        "-flto=thin -ffat-lto-objects",
        "-MD -MT x.o -MF x.d",
        "-MMD -MP -MFx.d",
        "-MJ x.json",
        "-Wp,-MMD,x.d",
        "-Wp,-MD,x.d,-MT,x.o",
        "-save-temps=obj",
        "-gsplit-dwarf -g0 -gz",
        "-Werror -Werror=format",
        "-Wl,-z,now -lm -L /lib -Xlinker -E -shared",
        "-Wa,-adhln=x.lst",
        "-fstack-usage -ftest-coverage -ftime-trace",
        "-Xclang -dependency-file -Xclang x.d",
        "-Xpreprocessor -MD -Xpreprocessor x.d",
        "--serialize-diagnostics x.dia",
        "-fdump-tree-all -fopt-info=x.txt -aux-info x.aux",
    };
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        assert_string_equal(
            filtered((FlagFilter){.for_clang = true}, format("-DA %s -DB", dropped[i])), "-DA -DB");
}

static void what_shapes_code_stays(void **state) {
    (void)state;
    const char *kept =
        "-O3 -I -g -D -o -std=c11 -fPIC -march=haswell -pthread -mllvm -global-isel -Xclang "
        "-fno-builtin "
        "--param max-unroll-times=2 -Wa,--noexecstack -fsanitize=address -target x86_64-linux-musl";
    assert_string_equal(filtered((FlagFilter){.for_clang = true}, kept), kept);
    assert_string_equal(
        filtered((FlagFilter){0}, "-Wp,-MMD,x.d,-D_FORTIFY_SOURCE=2 -ffile-prefix-map=a=b"),
        "-Wp,-D_FORTIFY_SOURCE=2 -fmacro-prefix-map=a=b");
}

static void options_replace_the_flags_that_they_stand_for(void **state) {
    (void)state;
    const char *flags = "-O3 -m32 -march=haswell -mavx512f -mno-red-zone -fcf-protection";
    assert_string_equal(filtered((FlagFilter){.new_optimization = true}, "-O3 -DA -Os"), "-DA");
    assert_string_equal(filtered((FlagFilter){.new_cpu = true}, flags),
                        "-O3 -m32 -mno-red-zone -fcf-protection");
    assert_string_equal(
        filtered((FlagFilter){.new_cpu = true, .new_mode = true, .new_architecture = true}, flags),
        "-O3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_split_as_the_shell_splits_them),
        cmocka_unit_test(what_hides_code_or_writes_files_goes),
        cmocka_unit_test(what_shapes_code_stays),
        cmocka_unit_test(options_replace_the_flags_that_they_stand_for),
    };
    return RUN_TESTS(tests);
}
