/* On real code, registers hold the variables that llvm-objdump and gdb say that they do. */
#include "support/test.h"

#include <stdlib.h>

static void compare(const char *peer, const char *compiler) {
    write_file("image.c", "#define STB_IMAGE_IMPLEMENTATION\n#define STBI_ONLY_PNG\n"
                          "#define STBI_NO_SIMD\n#include <stb/stb_image.h>\n");
    const char *report = run("%s -O2 -g image.c -o image && "
                             "python3 -B $PROJECT/tests/variables/peers.py %s image",
                             compiler, peer);
    char *end;
    long agreed = strtol(report, &end, 10), extra = strtol(end, &end, 10);
    /* llvm-objdump leaves out a variable that has one place throughout a scope of several ranges.
     */
    if (agreed < 300 || extra > agreed / 50 || *end != '\n') fail_msg("%.3000s", report);
}

static void objdump_on_clang(void **state) {
    (void)state;
    compare("objdump", "clang-22 -c -fno-unroll-loops -fno-vectorize");
}

static void objdump_on_aarch64(void **state) {
    (void)state;
    compare("objdump", "clang-22 --target=aarch64-linux-gnu -c -fno-vectorize");
}

static void gdb_on_gcc(void **state) {
    (void)state;
    compare("gdb", "gcc -fPIC -shared");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objdump_on_clang),
        cmocka_unit_test(objdump_on_aarch64),
        cmocka_unit_test(gdb_on_gcc),
    };
    return RUN_TESTS(tests);
}
