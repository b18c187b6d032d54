/* RISC-V. Extensions reuse each other's encodings, so the file's attributes say which to decode. */
#include "inputs/binary/architectures/architecture.h"

#include "base/text/word_set.h"

/* LLVM complains on standard error of an extension that it does not know. */
static const struct {
    unsigned since;
    const char *names;
} known_extensions[] = {
    {14, "m a f d c v zba zbb zbc zbs zbkb zbkc zbkx zknd zkne zknh zksed zksh zfh zfhmin zfinx "
         "zdinx zhinx zve32x zve32f zve64x zve64f zve64d"},
    {17, "h zca zcb zcd zcf zcmp zcmt zicbom zicbop zicboz zicsr zifencei zihintpause zawrs zmmul "
         "zvfh svinval xtheadba xtheadbb xtheadbs xtheadcmo xtheadcondmov xtheadfmemidx xtheadmac "
         "xtheadmemidx xtheadmempair xtheadsync xtheadvdot xventanacondops xsfvcp"},
    {19, "zfa zicond zihintntl zimop zcmop zaamo zalrsc zabha zfbfmin zvbb zvbc zvkb zvkg zvkned "
         "zvknha zvknhb zvksed zvksh zvfhmin zvfbfmin zvfbfwma xcvalu xcvbi xcvbitmanip xcvelw "
         "xcvmac xcvmem xcvsimd"},
    {21, "q zacas zilsd zclsd"},
};

/* `zve32x` for zve32x1p0. */
static Str without_version(Str extension) {
    for (int part = 0; part < 2; part++) {
        while (extension.size && is_digit(extension.data[extension.size - 1])) extension.size--;
        if (part == 0 && extension.size) extension.size--;
    }
    return extension;
}

static Processor processor(const ObjectFile *file, Mode mode, unsigned llvm_version,
                           Buffer *features) {
    (void)mode;
    Str extensions = file->variant.riscv_extensions;
    /* A function may use more extensions than its file declares. On application processors the
     * common ones clash with nothing, so they are always enabled. */
    bool is_general = extensions.size == 0 || str_contains(extensions, "_d2");
    buffer_puts(features, is_general ? "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbs" : "+m");
    while (extensions.size) {
        Str name = without_version(str_cut(&extensions, '_'));
        for (size_t i = 0; i < COUNT_OF(known_extensions); i++)
            if (known_extensions[i].since <= llvm_version &&
                word_matches(name, known_extensions[i].names))
                buffer_printf(features, ",+%.*s", STR_ARG(name));
    }
    return (Processor){file->is_64_bit ? "riscv64" : "riscv32", .features = buffer_text(features)};
}

static size_t measure(Str code, Mode mode) {
    (void)mode;
    return (code.data[0] & 3) == 3 ? 4 : 2;
}

static void spell_out(Str text, size_t size, Buffer *out) {
    Str operands = str_trim_left(text), mnemonic = str_cut(&operands, '\t');
    if (size != 4) return;
    if (str_is(mnemonic, "mv")) buffer_printf(out, "\taddi\t%.*s, 0", STR_ARG(operands));
    if (word_matches(mnemonic, "jr jalr") && !str_contains(operands, "(") &&
        !str_contains(operands, ","))
        buffer_printf(out, "\t%.*s\t0(%.*s)", STR_ARG(mnemonic), STR_ARG(operands));
}

/* `lui; addiw` makes a constant, never an address. */
static void refine(const ObjectFile *file, const BinaryInstruction *instruction,
                   Computation *computation, Addressing *addressing) {
    (void)file, (void)addressing;
    if (str_is(instruction->decoded.mnemonic, "addiw")) computation->action = ACTION_NONE;
}

const Architecture riscv_architecture = {
    .backend = "RISCV",
    .syntax = STRATA_SYNTAX_RISCV,
    .comment = "#",
    .processor = processor,
    .measure = measure,
    .refine = refine,
    .spell_out = spell_out,
    .base_register = "gp",
    .has_mapping_symbols = true,
    .has_anchors = true,
    .direct = {[FORM_HIGH] = {"%hi(", ")"},
               [FORM_LOW] = {"%lo(", ")"},
               [FORM_PC_HIGH] = {"%pcrel_hi(", ")"},
               [FORM_PC_LOW] = {"%pcrel_lo(", ")"},
               [FORM_FROM_BASE] = {"%gprel(", ")"}},
    .through_slot = {[FORM_PC_HIGH] = {"%got_pcrel_hi(", ")"}, [FORM_PC_LOW] = {"%pcrel_lo(", ")"}},
    .through_thread_slot = {[FORM_PC_HIGH] = {"%tls_ie_pcrel_hi(", ")"},
                            [FORM_PC_LOW] = {"%pcrel_lo(", ")"}},
};
