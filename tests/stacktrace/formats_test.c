/* Each format, from the program that writes it, or from real addresses laid out as it would. */
#include "stacktrace/crash.h"

static const char *const layouts[] = {"pie", "fixed", "exported", "lld", "lld-fixed"};

static void build(void **state) {
    (void)state;
    build_crash("pie", "gcc -pie");
    build_crash("fixed", "gcc -no-pie");
    build_crash("exported", "gcc -no-pie -rdynamic");
    build_crash("lld", "clang-22 -fuse-ld=lld -rdynamic");
    build_crash("lld-fixed", "clang-22 -fuse-ld=lld -no-pie");
    assert_contains(run("./exported symbols"), "./exported(main+0x");
}

static void reads_glibc_in_every_layout(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        assert_string_equal(traced(format("./%s symbols | strata trace", layouts[i])),
                            printed_stack());
        assert_string_equal(traced(format("./%s descriptor | strata trace", layouts[i])),
                            printed_stack());
    }
    assert_string_equal(traced("./pie symbols | sed 's/ \\[.*//' | strata trace"), printed_stack());
}

static void does_not_step_back_from_where_a_signal_struck(void **state) {
    (void)state;
    const char *expected =
        format("%s%s", frame_at("print_stack", "= backtrace("), faulting_stack());
    assert_string_equal(traced("./pie handler | strata trace"), expected);
    run("./lld handler | grep -o '0x[0-9a-f]*]' | tr -d ] > log");
    assert_string_equal(traced("strata trace --maps maps log"), expected);
}

static void reads_an_offset_from_a_plain_name(void **state) {
    (void)state;
    run("echo 'int main(void) { return 0; }' >plain.c && gcc -g -pie plain.c -o plain && "
        "cp plain main && nm plain | awk '$3 == \"main\" { print $1 }' >offset");
    assert_contains(run("echo plain+0x$(cat offset) | strata trace --binary plain"), "plain.c:1");
    /* That is as likely to count from the function. */
    assert_lacks(run("echo main+0x$(cat offset) | strata trace --binary main; true"), "plain.c");
}

static void reads_bare_addresses(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        run("./%s bare > log", layouts[i]);
        assert_string_equal(traced("strata trace --maps maps log"), printed_stack());
    }
    assert_string_equal(traced("echo stack: $(cat log) | strata trace --maps maps"),
                        printed_stack());
    run("mkdir debug; objcopy --only-keep-debug lld debug/lld.debug; ./lld bare > log");
    assert_string_equal(traced("sed 's/^0x//' log | strata trace --maps maps --binary debug"),
                        printed_stack());

    assert_string_equal(traced("./fixed bare | head -1 | strata trace --binary fixed"),
                        frame_at("print_stack", "= backtrace("));
    Outcome moved = attempt("strata trace --binary lld log");
    assert_string_equal(moved.out, read_file("log").data);
    assert_contains(moved.err, "give --maps");
    const char *store = "$(nm fixed | awk '$3 == \"store\" {print $1}')";
    assert_string_equal(traced(format("echo RIP: 0x%s | strata trace --binary fixed", store)),
                        frame_at("store", "the fault"));
}

static const char *report(const char *program, const char *mode) {
    return format("{ ASAN_OPTIONS=symbolize=0:fast_unwind_on_malloc=0 ./%s %s 2>&1 || true; }",
                  program, mode);
}

static void reads_sanitizer_reports(void **state) {
    (void)state;
    const char *const compilers[] = {"clang-22 -fuse-ld=lld", "gcc", "gcc -no-pie"};
    const char *summary = frame_at("store", "the fault");
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        build_crash("checked", format("%s -fsanitize=address", compilers[i]));
        assert_string_equal(traced(format("%s | strata trace", report("checked", "fault"))),
                            format("%s%s", faulting_stack(), summary));
        const char *callers = format("%s%s", frame_at("inner", "the overflow"), outer_frames());
        assert_string_equal(traced(format("%s | strata trace", report("checked", "overflow"))),
                            format("%s%s%s%s", summary, callers, callers, summary));
    }
    /* ThreadSanitizer gives no address and no folder. */
    run("%s | sed -E 's,0x[0-9a-f]+ +\\(.*/,<null> <null> (,' | grep '#' > log",
        report("checked", "fault"));
    assert_string_equal(traced("strata trace log"), faulting_stack());
}

static void reads_systemd_coredump(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        list_faulting_frames(layouts[i]);
        run("mkdir -p elsewhere; { echo \"    Executable: $PWD/%s\"; "
            "echo \"  Module $PWD/libback.so with build-id $(readelf -n libback.so | awk '/ID:/ "
            "{print $3}').\"; "
            "while read n pc offset address path; do "
            "  printf '  #%%-2u 0x%%016x n/a (%%s + 0x%%x)\\n' $n $pc ${path##*/} $offset; "
            "done < frames; } > log",
            layouts[i]);
        assert_string_equal(traced("cd elsewhere; strata trace ../log"), faulting_stack());
    }
    /* The program was replaced as it ran, so its path is no longer to be trusted. */
    run("sed -E 's,lld-fixed( \\+|$),lld-fixed (deleted)\\1,' log > upgraded");
    assert_string_equal(traced("strata trace --binary lld-fixed upgraded"), faulting_stack());
    Outcome replaced = attempt("strata trace upgraded");
    assert_lacks(replaced.out, "crash.c");
    assert_contains(replaced.err, "lld-fixed: was replaced");
    assert_string_equal(traced("sed -z 's/\\n/#012/g' log | strata trace"), faulting_stack());
    assert_string_equal(traced("sed 's/ + 0x.*/)/' log | strata trace --maps maps"),
                        faulting_stack());
}

static void reads_android_tombstones(void **state) {
    (void)state;
    list_faulting_frames("lld");
    run("mkdir -p symbols/arm64; cp lld libback.so symbols/arm64; "
        "while read n pc offset address path; do "
        "  printf '10-01 12:00:00.123 77 77 F DEBUG   :   #%%02u pc %%016x  %%s (offset 0x4000) "
        "(f(int)+12) (BuildId: %%s)\\n' $n $((address - (n > 0))) "
        "'/data/app/~~a==/base.apk!'${path##*/} "
        "  $(readelf -n $path | awk '/ID:/ {print $3}'); done < frames > log");
    assert_string_equal(traced("cd elsewhere; strata trace --binary ../symbols ../log"),
                        faulting_stack());
    const char *found = run("strata trace --json log | jq -r '.entries[0].address' | head -2");
    assert_string_equal(found, run("awk 'NR <= 2 {printf \"0x%%x\\n\", $4 - ($1 > 0)}' frames"));
}

/* NAME+OFFSET/SIZE as Linux prints the return from the first call in the `nth` such function. */
static const char *oops_frame(const char *file, const char *name, int nth) {
    return run(
        "objdump -d --no-show-raw-insn %s | awk '"
        "/>:$/ {if (inside) {print \"0x\" $1; exit} "
        "       if ($2 == \"<%s>:\" && ++seen == %d) {inside = 1; print \"0x\" $1}} "
        "called == 1 {print \"0x\" $1; called++} inside && !called && /call/ {called = 1}' | "
        "tr -d : | { read start; read back; read end; "
        "printf '%s+%%#x/%%#x' $((back - start)) $((end - start)); }",
        file, name, nth, name);
}

static const char *driver_frame(const char *function, const char *marker) {
    return format("%s driver.c:%u\n", function, line_of(FIXTURES "/stacktrace/driver.c", marker));
}

static void reads_linux_oopses(void **state) {
    (void)state;
    run("for kind in SMALL LARGE TWIN; do "
        "  gcc -g -O1 -falign-functions=16 -fno-pic -D$kind -c $FIXTURES/stacktrace/driver.c -o "
        "$kind.o; done; "
        "link='ld --build-id -e 0 --unresolved-symbols=ignore-all'; "
        "$link SMALL.o LARGE.o -o kernel; $link SMALL.o TWIN.o -o twins; "
        "mkdir -p modules/net; ld -r --build-id LARGE.o SMALL.o -o modules/net/my-driver.ko");
    const char *small = oops_frame("kernel", "show", 1);
    const char *large = oops_frame("kernel", "show", 2);
    const char *probe = oops_frame("modules/net/my-driver.ko", "probe", 1);
    write_file("log",
               format("[   12.000001] Call Trace:\n[   12.000002]  %s\n[   12.000003]  ? %s\n"
                      "[   12.000004]  %s [my_driver]\n[   12.000005]  %s [my_driver]\n",
                      large, small, probe, small));
    const char *in_small = driver_frame("show", "the small call");
    assert_string_equal(traced("strata trace --binary kernel --binary modules log"),
                        format("%s%s%s%s", driver_frame("show", "the large call"), in_small,
                               driver_frame("probe", "probe's call"), in_small));
    const char *const packers[] = {"xz", "zstd -q --rm", "gzip"};
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        run("rm -rf packed; cp -r modules packed; %s packed/net/*", packers[i]);
        assert_string_equal(traced("strata trace --binary kernel --binary packed log"),
                            traced("strata trace --binary kernel --binary modules log"));
        assert_contains(run("strata list packed/net/*"), "probe");
        assert_contains(
            attempt("truncate -s -40 packed/net/*; strata trace --binary packed log").err,
            "damaged");
    }
    assert_contains(attempt("strata trace --binary kernel log").err, "my_driver.ko: was not found");

    const char *const faults[] = {"RIP: 0010:",
                                  "pc : ",
                                  "PC is at ",
                                  "NIP [c000000000012340] ",
                                  "--- interrupt: 300 at ",
                                  "WARNING: CPU: 0 PID: 1 at driver.c:7 "};
    const char *after = driver_frame("show", "after the small call");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_file("log", format("lr : %s\n%s%s\n %s\n", small, faults[i], small, small));
        assert_string_equal(traced("strata trace --binary kernel log"),
                            format("%s%s%s", in_small, after, after));
    }
    /* arm64 lists the instruction that was interrupted after its way into the kernel. */
    write_file("log", format(" el1h_64_irq+0x64/0x68\n %s\n %s\n", small, small));
    assert_log_has("--binary kernel", format("%s%s", after, in_small));
    write_file("log", format("[c00000003fdc1bd0] [c000000000150aec] .%s (unreliable)\n", small));
    assert_string_equal(traced("strata trace --binary kernel log"), in_small);
    assert_int_equal(
        count_occurrences(run("echo %s | strata trace --binary twins", small), "perhaps show"), 2);

    Outcome resized = attempt("echo show+0x1/0x999 | strata trace --binary kernel");
    assert_string_equal(resized.out, "show+0x1/0x999\n");
    assert_contains(resized.err, "kernel: is from another build");
    write_file("log",
               format("CPU: 0 PID: 1 Comm: init Not tainted 6.1.0 #1 %040d\n %s\n", 7, small));
    Outcome rebuilt = attempt("strata trace --binary kernel log");
    assert_lacks(rebuilt.out, "driver.c");
    assert_contains(rebuilt.err, "kernel: refused");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(build),
        cmocka_unit_test(reads_glibc_in_every_layout),
        cmocka_unit_test(does_not_step_back_from_where_a_signal_struck),
        cmocka_unit_test(reads_an_offset_from_a_plain_name),
        cmocka_unit_test(reads_bare_addresses),
        cmocka_unit_test(reads_sanitizer_reports),
        cmocka_unit_test(reads_systemd_coredump),
        cmocka_unit_test(reads_android_tombstones),
        cmocka_unit_test(reads_linux_oopses),
    };
    return RUN_TESTS(tests);
}
