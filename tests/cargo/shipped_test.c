/* The code that is shown is that of the user's own `cargo build`. */
#include "cargo/packages.h"

/* Prints each function with code that `binary` lacks at that size, by its symbol with its hash. The
 * C `main` is left out: with debug information, it reads a section for gdb. */
static const char *functions_unlike(const char *options, const char *binary) {
    run("strata list . --all --json %s | jq -r '.. | select(.bytes? > 0 and .linkage_name? != "
        "\"main\") | \"\\(.linkage_name) \\(.bytes)\"' | sed 's/[.]llvm[.][0-9]*//' | sort -u > "
        "../ours",
        options);
    assert_true(count_occurrences(run("cat ../ours"), "\n") >= 2);
    return run("nm -S -t d %s 2>/dev/null | awk 'NF == 4 { print $4, $2 + 0 }' | sed "
               "'s/[.]llvm[.][0-9]*//' | sort -u | comm -13 - ../ours",
               binary);
}

static void a_program_of_many_codegen_units_is_as_cargo_builds_it(void **state) {
    (void)state;
    enter_workspace("units");
    run("cargo build -q --release");
    assert_string_equal(functions_unlike("", "target/release/my-app target/release/libdsp.rlib"),
                        "");
    assert_lacks(run("strata show . my_app::main"), "other code");
}

static void enter_shared_library(const char *name, const char *profile) {
    enter_project(name);
    write_package(
        ".", "top",
        format("[lib]\ncrate-type = [\"cdylib\"]\n[dependencies]\nlow = { path = \"low\" }\n"
               "[profile.release]\npanic = \"abort\"\n%s",
               profile),
        "lib.rs",
        "#![no_std]\n"
        "#[panic_handler]\nfn stop(_: &core::panic::PanicInfo) -> ! { loop {} }\n"
        "#[no_mangle]\npub extern \"C\" fn entry(a: &mut [u32; 64], b: u32) -> u32 {\n"
        "    low::scale(a);\n    low::kept(b)\n}\n");
    write_package("low", "low", "", "lib.rs",
                  "#![no_std]\n"
                  "pub fn scale(a: &mut [u32; 64]) {\n    for x in a { *x ^= 77; }\n    bar();\n}\n"
                  "fn bar() { core::hint::black_box(0); }\n"
                  "#[inline(never)]\npub fn kept(b: u32) -> u32 { b + 555 }\n");
}

static void link_time_optimisation_is_done(void **state) {
    (void)state;
    static const char *const kinds[] = {"fat", "thin"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        enter_shared_library(kinds[i], format("lto = \"%s\"\n", kinds[i]));
        run("cargo build -q --release");
        assert_string_equal(functions_unlike("", "target/release/libtop.so"), "");
        assert_contains(run("strata show . kept"), "lib.rs:8  pub fn kept");
        assert_contains(run("strata show . scale"), "it was inlined into entry");
    }
    /* The loop is the other crate's, so the option must reach that. */
    assert_contains(run("strata show . entry --flag=-Ctarget-feature=+avx2"), "ymm");
    assert_contains(run("strata show . kept --package low"), "link-time optimisation");
}

static void the_profile_and_the_configuration_count(void **state) {
    (void)state;
    enter_shared_library("settings", "strip = true\noverflow-checks = true\n");
    const char *shown = run("strata show . kept");
    assert_contains(shown, "overflow");
    assert_lacks(run("strata show . entry"), "note:");
    assert_lacks(run("strata show . scale"), "ymm");
    assert_contains(run("strata show . scale --cpu avx2"), "ymm");
    assert_contains(run("RUSTFLAGS='-C target-feature=+avx2' strata show . scale"), "ymm");
    run("mkdir .cargo");
    write_file(".cargo/config.toml", "[build]\nrustflags = [\"-Ctarget-feature=+avx2\"]\n"
                                     "target-dir = \"elsewhere\"\nbuild-dir = \"and-here\"\n");
    const char *before = run(SNAPSHOT);
    assert_contains(run("strata show . scale"), "ymm");
    assert_string_equal(run(SNAPSHOT), before);
}

static void an_incremental_build_is_as_cargo_builds_it(void **state) {
    (void)state;
    enter_two_libraries("dev");
    run("echo 'pub fn sum(a: &[u32]) -> u32 { a.iter().sum() }' >> src/lib.rs && cargo build -q");
    assert_string_equal(functions_unlike("--profile-name dev", "target/debug/libtop.rlib"), "");
}

/* With debug information, the C `main` is one instruction longer. */
static void code_that_differs_is_said_to(void **state) {
    (void)state;
    enter_project("differs");
    write_package(".", "tool", "", "main.rs", "fn main() {}\n");
    const char *shown = run("strata show .");
    assert_int_equal(count_occurrences(shown, "has other code in cargo's build"),
                     count_occurrences(shown, "gdb_load_rust_pretty_printers"));
    assert_lacks(run("strata show . --built"), "gdb_load_rust_pretty_printers");
}

/* With a library beside it the project has two units, and `spin` is local to a codegen unit. */
static void a_profile_of_cargos_program_is_matched(void **state) {
    (void)state;
    enter_project("profiled");
    write_package(
        ".", "tool", "[profile.lines]\ninherits = \"release\"\ndebug = 1\n", "main.rs",
        "#[inline(never)]\nfn spin(a: &[f32]) -> f32 {\n    let mut sum = 0.0;\n"
        "    for x in a { sum += *x; }\n    sum\n}\n"
        "fn main() {\n    let a = vec![1.0; 100_000];\n"
        "    for _ in 0..1000 { std::hint::black_box(spin(std::hint::black_box(&a))); }\n}\n");
    write_file("src/lib.rs", "");
    run("for p in release lines; do cargo build -q --profile $p && "
        "HOME=$PWD perf record -q --no-bpf-event -e cpu-clock -o $p.data target/$p/tool; done");
    assert_matches(run("strata show . spin --profile release.data"),
                   "[1-9][0-9]\\.[0-9]+% of the profile");
    assert_matches(run("strata show . spin --profile lines.data --profile-name lines"),
                   "[1-9][0-9]\\.[0-9]+% of the profile");
    assert_contains(run("strata show . spin --profile lines.data"), "built with other settings");
    assert_matches(run("strata hot lines.data --project ."), "missed: .*floating-point");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_of_many_codegen_units_is_as_cargo_builds_it),
        cmocka_unit_test(link_time_optimisation_is_done),
        cmocka_unit_test(the_profile_and_the_configuration_count),
        cmocka_unit_test(an_incremental_build_is_as_cargo_builds_it),
        cmocka_unit_test(code_that_differs_is_said_to),
        cmocka_unit_test(a_profile_of_cargos_program_is_matched),
    };
    return RUN_TESTS(tests);
}
