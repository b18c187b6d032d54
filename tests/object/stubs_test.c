/* Import stubs, as each linker lays them out. The source says what each call leads to, and LLVM's
 * disassembler where that call lands. */
#include "object/stubs.h"
#include "support/test.h"

#define GCC(prefix) prefix "gcc"
#define CLANG(target) "clang-22 -fuse-ld=lld --target=" target
#define MOLD(target) "clang-22 -fuse-ld=mold --target=" target
#define DESCRIPTORS " -mtls-dialect=gnu2"
#define NOW " -Wl,-z,now"
#define IBT " -fcf-protection=full -Wl,-z,ibt"

typedef struct {
    const char *name, *compiler;
    const char *objdump; /* if set, one that labels these stubs `name@plt` */
    size_t far_calls;    /* those left as two instructions, whose target LLVM does not print */
} StubLayout;

static const StubLayout layouts[] = {
    {.name = "x86-64-bfd", GCC("") DESCRIPTORS, "objdump"},
    {.name = "x86-64-bfd-now", GCC("") NOW, "objdump"},
    {.name = "x86-64-bfd-ibt", GCC("") DESCRIPTORS IBT ",-z,ibtplt", "objdump"},
    {.name = "x86-64-bfd-ibt-now", GCC("") IBT NOW, "objdump"},
    {.name = "x86-64-gold", GCC("") " -fuse-ld=gold" DESCRIPTORS, "objdump"},
    {.name = "x86-64-lld", CLANG("x86_64-linux-gnu") DESCRIPTORS, "llvm-objdump-22"},
    {.name = "x86-64-lld-ibt", CLANG("x86_64-linux-gnu") " -fcf-protection=full", "objdump"},
    {.name = "x86-64-lld-retpoline", CLANG("x86_64-linux-gnu") " -Wl,-z,retpolineplt"},
    {.name = "x86-64-lld-retpoline-now", CLANG("x86_64-linux-gnu") " -Wl,-z,retpolineplt" NOW},
    {.name = "x86-64-mold", MOLD("x86_64-linux-gnu") DESCRIPTORS},
    {.name = "x86-64-mold-ibt-now", MOLD("x86_64-linux-gnu") IBT NOW},
    {.name = "i386-bfd", GCC("") " -m32" DESCRIPTORS, "objdump"},
    {.name = "i386-bfd-ibt-now", GCC("") " -m32" IBT NOW, "objdump"},
    {.name = "i386-gold", GCC("") " -m32 -fuse-ld=gold", "objdump"},
    {.name = "i386-lld", CLANG("i386-linux-gnu"), "objdump"},
    {.name = "i386-lld-retpoline", CLANG("i386-linux-gnu") " -Wl,-z,retpolineplt"},
    {.name = "i386-mold", MOLD("i386-linux-gnu")},
    {.name = "aarch64-bfd", GCC("aarch64-linux-gnu-"), "llvm-objdump-22"},
    {.name = "aarch64-bfd-bti-pac",
     GCC("aarch64-linux-gnu-") " -mbranch-protection=standard -Wl,-z,pac-plt",
     "llvm-objdump-22"},
    {.name = "aarch64-gold", GCC("aarch64-linux-gnu-") " -fuse-ld=gold", "llvm-objdump-22"},
    {.name = "aarch64-lld-bti-pac",
     CLANG("aarch64-linux-gnu") " -mbranch-protection=standard -Wl,-z,pac-plt",
     "llvm-objdump-22"},
    {.name = "aarch64-lld-big-endian", CLANG("aarch64_be-linux-gnu")},
    {.name = "aarch64-mold", MOLD("aarch64-linux-gnu")},
    {.name = "arm-bfd", GCC("arm-linux-gnueabihf-")},
    {.name = "arm-bfd-long", GCC("arm-linux-gnueabihf-") " -marm -Wl,--long-plt"},
    {.name = "arm-lld", CLANG("armv7a-linux-gnueabihf"), "llvm-objdump-22"},
    {.name = "thumb-only-lld", CLANG("thumbv7m-linux-gnueabi")},
    {.name = "arm-mold", MOLD("armv7a-linux-gnueabihf")},
    {.name = "riscv64-bfd", GCC("riscv64-linux-gnu-"), "llvm-objdump-22", .far_calls = 1},
    {.name = "riscv32-lld", CLANG("riscv32-linux-gnu"), "llvm-objdump-22"},
    {.name = "riscv64-mold", MOLD("riscv64-linux-gnu")},
    {.name = "loongarch-lld", CLANG("loongarch64-linux-gnu") " -mcmodel=normal"},
    {.name = "s390x-lld", CLANG("s390x-linux-gnu")},
};

static const char *name_at(const ImportStubs *stubs, Str address_text) {
    uint64_t address;
    assert_true(str_to_address(address_text, &address));
    const ImportStub *stub = import_stub_at(stubs, address);
    return stub && stub->name ? stub->name : "nothing";
}

/* Each line is a name and an address. Returns how many there are. */
static size_t check_names(const ImportStubs *stubs, const char *lines) {
    size_t count = 0;
    for (Str rest = str_of(lines), line; str_next_line(&rest, &line); count++) {
        Str name = str_cut(&line, ' ');
        assert_str(name, name_at(stubs, line));
    }
    return count;
}

static void check_layout(void **state) {
    const StubLayout *layout = *state;
    run("%s -O1 -fPIC -shared -Wl,-Bsymbolic-functions -nostdlib $FIXTURES/object/imports.c -o out",
        layout->compiler);
    ObjectFile *file = object_file_create("out", false, NULL);
    ImportStubs stubs = {0};
    assert_true(object_find_stubs(file, &stubs));

    /* On i386, the call before the last finds the GOT. */
    const char *calls =
        run("llvm-objdump-22 -d --no-show-raw-insn out | awk '/^[0-9a-f]+ </ { name = $2 } "
            "name ~ /^<call_/ && $2 ~ /^(call[lq]|blx?|jal|brasl)$/ { "
            "match($0, /0x[0-9a-f]+/); to[name] = substr($0, RSTART, RLENGTH) } "
            "END { for (name in to) print substr(name, 7, length(name) - 8), to[name] }'");
    assert_int_equal(check_names(&stubs, calls), 5 - layout->far_calls);
    if (layout->objdump) {
        const char *labels =
            run("%s -d out | sed -nE 's/^([0-9a-f]+) <([a-z_]+)@plt>:/\\2 \\1/p'", layout->objdump);
        assert_true(check_names(&stubs, labels) >= 4);
    }
    for (size_t i = 0; i < stubs.count; i++) {
        if (stubs.items[i].name)
            assert_matches(stubs.items[i].name,
                           "^(first|second|third|pointed_to|indirect|_+tls_get_(addr|offset))$");
        if (i)
            assert_true(stubs.items[i - 1].address + stubs.items[i - 1].size <=
                        stubs.items[i].address);
    }
    if (file->machine != MACHINE_LOONGARCH)
        assert_matches(run("strata show out call_second"), "^[0-9a-f]+ .*[ (]second");
    array_deinit(&stubs);
    object_file_destroy(file);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(layouts)];
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        tests[i] = (struct CMUnitTest){layouts[i].name, check_layout,
                                       .initial_state = (void *)&layouts[i]};
    return RUN_TESTS(tests);
}
