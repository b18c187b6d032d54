#include "cargo/packages.h"

#include <unistd.h>

void enter_workspace(const char *name) {
    enter_project(name);
    run("cp -r $FIXTURES/cargo 'a work space'");
    assert_int_equal(chdir("a work space"), 0);
}

void write_package(const char *folder, const char *name, const char *manifest, const char *root,
                   const char *source) {
    run("mkdir -p '%s/src'", folder);
    write_file(format("%s/Cargo.toml", folder),
               format("[package]\nname = \"%s\"\nversion = \"0.1.0\"\nedition = \"2021\"\n%s", name,
                      manifest));
    write_file(format("%s/src/%s", folder, root), source);
}

void enter_two_libraries(const char *name) {
    enter_project(name);
    write_package(".", "top", "[dependencies]\nlow = { path = \"low\" }\n", "lib.rs",
                  "#[inline(never)]\npub fn value() -> u32 { low::VALUE }\n");
    write_package("low", "low", "", "lib.rs", "pub const VALUE: u32 = 111;\n");
}
