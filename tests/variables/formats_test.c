/* One library has the same names in each form that its debug information can take. */
#include "variables/expected.h"

/* classes.cc only declares the classes that other.cc defines. */
#define LIBRARY(compiler)                                               \
    compiler " -O2 -fPIC -c members.c classes.cc other.cc && " compiler \
             " -O2 -fPIC -shared -nostdlib members.o classes.o other.o -o out"
#define GCC(flags) LIBRARY("gcc " flags)
#define CLANG(flags) LIBRARY("clang-22 -Qunused-arguments -fuse-ld=lld " flags)
#define SPLIT " -gsplit-dwarf"
#define TYPE_UNITS " -fdebug-types-section"
#define PACKAGE(tool) " && " tool " -e out -o out.dwp && rm *.dwo"

typedef struct {
    const char *name, *commands;
} DebugForm;

static const DebugForm forms[] = {
    {"gcc-2", GCC("-gdwarf-2")},
    {"gcc-3", GCC("-gdwarf-3")},
    {"gcc-4", GCC("-gdwarf-4")},
    {"gcc-5-64-bit", GCC("-gdwarf-5 -gdwarf64")},
    {"clang-4", CLANG("-gdwarf-4")},
    {"clang-5-sections", CLANG("-gdwarf-5 -ffunction-sections")},
    {"split-gcc-4", GCC("-gdwarf-4" SPLIT)},
    {"split-gcc-5", GCC("-gdwarf-5" SPLIT)},
    {"split-clang-4", CLANG("-gdwarf-4" SPLIT)},
    {"split-clang-5", CLANG("-gdwarf-5" SPLIT)},
    {"package-gnu", GCC("-gdwarf-4" SPLIT) PACKAGE("dwp")},
    {"package-5", CLANG("-gdwarf-5" SPLIT) PACKAGE("llvm-dwp-22")},
    {"types-gcc-4", GCC("-gdwarf-4" TYPE_UNITS)},
    {"types-gcc-5", GCC("-gdwarf-5" TYPE_UNITS)},
    {"types-clang-4", CLANG("-gdwarf-4" TYPE_UNITS)},
    {"types-clang-5", CLANG("-gdwarf-5" TYPE_UNITS)},
    {"types-split-gcc-4", GCC("-gdwarf-4" SPLIT TYPE_UNITS)},
    {"types-split-gcc-5", GCC("-gdwarf-5" SPLIT TYPE_UNITS)},
    {"types-split-clang-5", CLANG("-gdwarf-5" SPLIT TYPE_UNITS)},
    {"types-package-4", CLANG("-gdwarf-4" SPLIT TYPE_UNITS) PACKAGE("llvm-dwp-22")},
    {"types-package-5", CLANG("-gdwarf-5" SPLIT TYPE_UNITS) PACKAGE("llvm-dwp-22")},
    {"dwz", GCC("-g") " && cp out copy && dwz -m shared.debug out copy"},
    {"dwz-5", GCC("-g") " && cp out copy && dwz --dwarf-5 -m shared.debug out copy"},
    {"lto-gcc", GCC("-g -flto")},
    {"lto-clang", CLANG("-g -flto")},
    {"zlib", GCC("-g -gz=zlib")},
    {"zstd-detached", CLANG("-g") " && llvm-objcopy-22 --only-keep-debug "
                                  "--compress-debug-sections=zstd out out.debug && "
                                  "llvm-objcopy -S --add-gnu-debuglink=out.debug out"},
};

static void check_form(void **state) {
    const DebugForm *form = *state;
    run("cp -r " VARIABLES " %s && cd %s && %s", form->name, form->name, form->commands);
    strata_listing *listing = view_all(format("%s/out", form->name), NULL);
    assert_accesses(listing, VARIABLES "/members.c");
    assert_accesses(listing, VARIABLES "/classes.cc");
    strata_listing_destroy(listing);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(forms)];
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        tests[i] =
            (struct CMUnitTest){forms[i].name, check_form, .initial_state = (void *)&forms[i]};
    return RUN_TESTS(tests);
}
