/* The Python package, installed into environments outside the checkout. The tests beside this file
 * run on the wheel. pip is told of the build folder, so the library is not compiled again. */
#include "support/test.h"

#include <stdio.h>

#define PYTHON "/usr/bin/python3"
#define PIP PYTHON " -m pip --quiet --no-cache-dir"

static void install_wheel(void) {
    static bool is_installed;
    if (is_installed) return;
    run("$PROJECT/scripts/make-wheel $BUILD wheels && " PYTHON
        " -m venv --system-site-packages --without-pip env && "
        "env/bin/python -m pip --quiet install --no-index wheels/strata-*-cp311-abi3-*.whl");
    is_installed = true;
}

static void the_wheel_needs_nothing_of_the_build_folder(void **state) {
    (void)state;
    install_wheel();
    const char *loaded = run("LD_DEBUG=libs env/bin/python -c 'import strata; "
                             "strata.open(strata._native.__file__).show(\"PyInit__native\")' 2>&1");
    assert_matches(loaded, "calling init: .*/site-packages/strata/libstrata-llvm-");
    assert_lacks(loaded, BUILD_FOLDER "/lib");
    assert_string_equal(run("nm -Dj --defined-only env/lib/*/site-packages/strata/_native.abi3.so"),
                        "PyInit__native\n");
    run("cd env/lib/*/site-packages/strata && ls py.typed _native.pyi");
}

static void pip_installs_from_a_git_url_with_the_back_end_that_debian_has(void **state) {
    (void)state;
    /* A repository of the working tree, so that what is not yet committed is tested too. */
    run("mkdir origin && git -C $PROJECT ls-files -co --exclude-standard -- ':!src' ':!tests' | "
        "tar -C $PROJECT -c --ignore-failed-read -T - | tar -C origin -x && cd origin && "
        "git init -qb main && git add -A && "
        "git -c user.name=test -c user.email=test@localhost commit -qm tree");
    run(PYTHON " -m venv --without-pip bare && STRATA_BUILD=$BUILD " PIP " --python bare install "
               "--no-index --find-links /usr/share/python-wheels git+file://$PWD/origin");
    assert_string_equal(run("bare/bin/python -c 'import strata, importlib.metadata as installed; "
                            "print(strata.__version__, installed.version(\"strata\"))'"),
                        STRATA_VERSION " " STRATA_VERSION "\n");
}

static void the_python_tests_pass(void **state) {
    install_wheel();
    Outcome outcome =
        attempt("mkdir -p %1$s && cd %1$s && HOME=$PWD PYTHONPATH=$PROJECT/tests/python "
                "../env/bin/python -B -X dev -m unittest %1$s 2>&1",
                (const char *)*state);
    if (outcome.status != 0) fprintf(stderr, "%s", outcome.out);
    assert_int_equal(outcome.status, 0);
    assert_matches(outcome.out, "^Ran [1-9]");
}

#define PYTHON_TESTS(name) {name, the_python_tests_pass, .initial_state = (name)}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_wheel_needs_nothing_of_the_build_folder),
        cmocka_unit_test(pip_installs_from_a_git_url_with_the_back_end_that_debian_has),
        PYTHON_TESTS("test_symbolizer"),
        PYTHON_TESTS("test_reports"),
        PYTHON_TESTS("test_ir"),
        PYTHON_TESTS("test_process"),
        PYTHON_TESTS("test_notebook"),
        PYTHON_TESTS("test_cluster"),
        PYTHON_TESTS("test_manual"),
    };
    return RUN_TESTS(tests);
}
