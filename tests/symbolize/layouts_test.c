/* One program, built in many ways. The right answer is known from its source. */
#include "symbolize/probe.h"

#include <inttypes.h>

#define CROSS(target) "clang -g -fuse-ld=lld --target=" target " " NEST
#define OBJECT(flags) "clang -g -O2 -c " flags " nest.c -o out"
#define SPLIT(compiler) \
    compiler " -gsplit-dwarf -O2 -c nest.c entry.c && gcc -nostdlib entry.o nest.o -o out"
#define PACKAGE " && llvm-dwp -e out -o out.dwp && rm *.dwo"
#define DISCARD " -ffunction-sections -Wl,--gc-sections -O2 -nostdlib entry.c nest.c -o out"
#define DETACH " && objcopy --only-keep-debug out out.debug && strip out"
#define LINK " && objcopy --add-gnu-debuglink=out.debug out"
#define DWZ(flags) "gcc -g " NEST " && cp out copy && dwz " flags " out copy"
#define DWZ_AS_DEBIAN_SHIPS                                                  \
    DWZ("-m shared.debug -M /usr/lib/debug/.dwz/strata-test.debug")          \
    " && mkdir -p d/.dwz && objcopy --compress-debug-sections shared.debug " \
    "d/.dwz/strata-test.debug && rm shared.debug" DETACH                     \
    " && objcopy --compress-debug-sections out.debug" LINK
#define CREL " -Wa,--crel,--allow-experimental-crel"
/* lld does not link PowerPC64's first ABI, in which function symbols point to descriptors. */
#define PPC64_V1(compile, link)                                                      \
    "clang --target=powerpc64-linux-gnu -O2 -fPIC -c " compile " nest.c entry.c && " \
    "powerpc64-linux-gnu-ld " link " entry.o nest.o -o out"
#define INIT_SECTION "-DSECTION='__attribute__((section(\".init.text\")))'"
#define AT_ZERO " -Wl,-Ttext=0 -Wl,--image-base=0 "

typedef struct {
    const char *name, *commands, *flags;
    bool symbols_only;
} Layout;

static const Layout layouts[] = {
    {.name = "gcc-O0", "gcc -g " NEST " -O0"},
    {.name = "gcc-2", "gcc -gdwarf-2 " NEST},
    {.name = "gcc-3", "gcc -gdwarf-3 " NEST},
    {.name = "gcc-4-64-bit", "gcc -gdwarf-4 -gdwarf64 " NEST},
    {.name = "gcc-5-fixed-address", "gcc -gdwarf-5 -no-pie " NEST},
    {.name = "gcc-own-line-programs", "gcc -g -gno-as-loc-support " NEST},
    {.name = "gcc-minimal", "gcc -g1 " NEST},
    {.name = "gcc-lto", "gcc -g -flto " NEST},
    {.name = "gcc-lto-4-compressed", "gcc -gdwarf-4 -flto -gz " NEST},
    {.name = "clang-2", "clang -gdwarf-2 " NEST},
    {.name = "clang-4", "clang -gdwarf-4 -ffunction-sections " NEST},
    {.name = "clang-5-64-bit", "clang -gdwarf-5 -gdwarf64 -ffunction-sections " NEST},
    {.name = "clang-line-tables", "clang -gline-tables-only " NEST},
    {.name = "clang-address-offsets", "clang -g -mllvm -minimize-addr-in-v5=Form " NEST},
    {.name = "clang-block-sections", "clang -g -fbasic-block-sections=all " NEST},
    {.name = "clang-lto", "clang -g -flto -fuse-ld=lld " NEST},
    {.name = "some-aranges", "clang -g -O2 -c nest.c && gcc -g -nostdlib entry.c nest.o -o out"},

    {.name = "zlib", "gcc -g -gz=zlib " NEST},
    {.name = "zlib-gnu", "gcc -g " NEST " && objcopy --compress-debug-sections=zlib-gnu out"},
    {.name = "zstd", "clang -g -fuse-ld=lld -Wl,--compress-debug-sections=zstd " NEST},
    {.name = "zlib-32-bit-big-endian", CROSS("powerpc-linux-gnu") " -gz=zlib"},

    {.name = "discarded-bfd", "gcc -g" DISCARD},
    {.name = "discarded-bfd-4", "gcc -gdwarf-4" DISCARD},
    {.name = "discarded-gold", "gcc -g -fuse-ld=gold" DISCARD},
    {.name = "discarded-gold-clang-4", "clang -gdwarf-4 -fuse-ld=gold" DISCARD},
    {.name = "discarded-lld", "clang -g -fuse-ld=lld" DISCARD},
    {.name = "discarded-all-ones",
     "clang -g -fuse-ld=lld -Wl,-z,dead-reloc-in-nonalloc='.debug_*=0xffffffffffffffff'" DISCARD},
    {.name = "discarded-code-at-zero",
     "clang -g --target=thumbv7m-none-eabi -fuse-ld=lld" AT_ZERO DISCARD},
    {.name = "discarded-function-at-zero",
     "clang -g -fuse-ld=lld -static -Wl,--symbol-ordering-file=<(echo crust)" AT_ZERO DISCARD},

    {.name = "link-beside", "gcc -g " NEST DETACH LINK},
    {.name = "link-by-checksum", "gcc -g -Wl,--build-id=none " NEST DETACH LINK},
    {.name = "link-in-dot-debug",
     "gcc -g -gz " NEST DETACH LINK " && mkdir .debug && mv out.debug .debug"},
    {.name = "link-under-folder",
     "gcc -g " NEST DETACH LINK " && mkdir -p d$PWD && mv out.debug d$PWD",
     "--debug-dir d"},
    {.name = "link-through-symlink",
     "gcc -g " NEST DETACH LINK " && mkdir real && mv out out.debug real && ln -s real/out"},
    {.name = "build-id",
     "gcc -g -Wl,--build-id=0xabcdef01 " NEST DETACH
     " && mkdir -p d/.build-id/ab && mv out.debug d/.build-id/ab/cdef01.debug",
     "--debug-dir d"},
    {.name = "dwz", DWZ("-m shared.debug")},
    {.name = "dwz-5", DWZ("--dwarf-5 -m shared.debug")},
    {.name = "dwz-as-debian-ships", DWZ_AS_DEBIAN_SHIPS, "--debug-dir d"},

    {.name = "split-gcc-4", SPLIT("gcc -gdwarf-4 -ffunction-sections")},
    {.name = "split-gcc-5", SPLIT("gcc -gdwarf-5 -ffunction-sections")},
    {.name = "split-gcc-64-bit", SPLIT("gcc -g -gdwarf64")},
    {.name = "split-clang-4", SPLIT("clang -gdwarf-4")},
    {.name = "split-compressed", SPLIT("clang -g -gz=zstd")},
    {.name = "split-in-the-objects",
     "clang -g -gsplit-dwarf=single -O2 -c nest.c entry.c && gcc -nostdlib *.o -o out"},
    {.name = "split-moved",
     "mkdir old && mv *.[ch] old && cd old && " SPLIT(
         "clang -g") " && mv out *.dwo .. && cd .. && rm -r old"},
    {.name = "split-and-detached", SPLIT("gcc -g") DETACH LINK},
    {.name = "package-4", SPLIT("clang -gdwarf-4") PACKAGE},
    {.name = "package-5", SPLIT("clang -g") PACKAGE},
    {.name = "package-gnu", SPLIT("gcc -gdwarf-4") " && dwp -e out && rm *.dwo"},
    {.name = "package-compressed",
     SPLIT("clang -g") PACKAGE " && llvm-objcopy --compress-debug-sections out.dwp"},

    {.name = "i386", CROSS("i386-linux-gnu")},
    {.name = "aarch64", CROSS("aarch64-linux-gnu")},
    {.name = "aarch64-big-endian", CROSS("aarch64_be-linux-gnu")},
    {.name = "arm", CROSS("armv7a-linux-gnueabihf")},
    {.name = "thumb", CROSS("thumbv7m-none-eabi")},
    {.name = "riscv64", CROSS("riscv64-linux-gnu")},
    {.name = "ppc64", PPC64_V1("-g", "")},
    {.name = "s390x", CROSS("s390x-linux-gnu")},

    {.name = "object-gcc", "gcc -g -O2 -c nest.c -o out"},
    {.name = "object-compressed", "gcc -g -gz -O2 -c nest.c -o out"},
    {.name = "object-split", "gcc -g -gsplit-dwarf -O2 -c nest.c && mv nest.o out"},
    {.name = "object-function-sections", OBJECT("-ffunction-sections"), "-j .text.crust"},
    {.name = "object-i386", OBJECT("--target=i386-linux-gnu")},
    {.name = "object-arm", OBJECT("--target=armv7a-linux-gnueabihf")},
    {.name = "object-thumb", OBJECT("--target=thumbv7m-none-eabi")},
    {.name = "object-aarch64", OBJECT("--target=aarch64-linux-gnu")},
    {.name = "object-riscv32", OBJECT("--target=riscv32-none-elf -mrelax -gdwarf-4")},
    {.name = "object-riscv64", OBJECT("--target=riscv64-linux-gnu -mrelax")},
    {.name = "object-loongarch", OBJECT("--target=loongarch64-linux-gnu -mrelax")},
    {.name = "object-mips64el", OBJECT("--target=mips64el-linux-gnu")},
    {.name = "object-ppc64le", OBJECT("--target=powerpc64le-linux-gnu")},
    {.name = "object-s390x", OBJECT("--target=s390x-linux-gnu")},
    {.name = "object-ppc64", OBJECT("--target=powerpc64-linux-gnu")},
    {.name = "object-sparc", OBJECT("--target=sparcv9-linux-gnu")},
    {.name = "object-crel", OBJECT(CREL)},
    {.name = "object-crel-i386", OBJECT("--target=i386-linux-gnu" CREL)},
    {.name = "object-crel-arm", OBJECT("--target=armv7a-linux-gnueabihf" CREL)},
    {.name = "object-crel-riscv32", OBJECT("--target=riscv32-none-elf -mrelax" CREL)},
    {.name = "object-crel-s390x-compressed", OBJECT("--target=s390x-linux-gnu -gz" CREL)},
    {.name = "object-crel-joined",
     "clang -g -O2 -c" CREL " nest.c entry.c && ld.lld -r entry.o nest.o -o out"},
    {.name = "object-compressed-relocations",
     OBJECT("") " && llvm-objcopy --compress-sections '.rela.debug_*=zlib' out"},
    {.name = "kernel-module",
     "gcc -g -O2 -c " INIT_SECTION " nest.c entry.c && ld -r entry.o nest.o -o out",
     "-j .init.text"},
    {.name = "kernel-module-detached",
     "gcc -g -O2 -c " INIT_SECTION " nest.c entry.c && ld -r entry.o nest.o -o out"
     " && objcopy --only-keep-debug out out.debug && strip --strip-debug out" LINK,
     "-j .init.text"},

    {.name = "symbols", "gcc " NEST, .symbols_only = true},
    {.name = "symbols-dynamic", "gcc -shared -fPIC -s " NEST, .symbols_only = true},
    {.name = "symbols-thumb", CROSS("thumbv7m-none-eabi") " -g0", .symbols_only = true},
    {.name = "symbols-aarch64", CROSS("aarch64-linux-gnu") " -g0", .symbols_only = true},
    {.name = "symbols-riscv64-object",
     OBJECT("--target=riscv64-linux-gnu -mrelax -g0"),
     .symbols_only = true},
    {.name = "symbols-ppc64-object",
     OBJECT("--target=powerpc64-linux-gnu -g0"),
     .symbols_only = true},
    {.name = "symbols-ppc64", PPC64_V1("", ""), .symbols_only = true},
    {.name = "symbols-ppc64-dynamic", PPC64_V1("", "-shared -s"), .symbols_only = true},
    {.name = "symbols-ppc64-detached",
     PPC64_V1("", "-pie") " && llvm-objcopy --only-keep-debug out out.debug && llvm-strip out"
                          " && llvm-objcopy --add-gnu-debuglink=out.debug out",
     .symbols_only = true},
    {.name = "symbols-detached", "gcc " NEST DETACH LINK, .symbols_only = true},
    {.name = "symbols-mini-debug-info",
     "gcc " NEST DETACH " && xz out.debug && objcopy --add-section .gnu_debugdata=out.debug.xz out",
     .symbols_only = true},
};

static void check_layout(void **state) {
    const Layout *layout = *state;
    const char *flags = layout->flags ? layout->flags : "";
    build_in(layout->name, layout->commands);
    const char *ask = format("cd %s && $COMPAT/addr2line -fis %s -e out %" PRIx64
                             " | sed 's/ (discriminator.*//'",
                             layout->name, flags, mark_address(format("%s/out", layout->name)));
    const char *expected = layout->symbols_only ? "crust\n??:?\n" : mark_frames();
    Outcome outcome = attempt("%s", ask);
    assert_string_equal(outcome.err, "");
    assert_string_equal(outcome.out, expected);

    run("cd %s && strata index %s out", layout->name, strstr(flags, "--debug-dir") ? flags : "");
    assert_string_equal(run("%s", ask), expected);
    /* The next layout may have the same build ID. */
    run("rm -r $STRATA_CACHE");
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(layouts)];
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        tests[i] = (struct CMUnitTest){layouts[i].name, check_layout,
                                       .initial_state = (void *)&layouts[i]};
    return RUN_TESTS(tests);
}
