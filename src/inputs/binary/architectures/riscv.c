/* RISC-V. Extensions reuse each other's encodings, so the file's attributes say which to decode. */
#include "inputs/binary/architectures/architecture.h"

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
    /* A function may have been built for more than its file was. On application processors these
     * clash with nothing. */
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

static uint8_t access_size(Str mnemonic) {
    static const char letters[] = "bhwdq";
    str_consume(&mnemonic, "f");
    const char *letter = mnemonic.size >= 2 && word_matches(mnemonic, "l* s*")
                             ? strchr(letters, mnemonic.data[1])
                             : NULL;
    return letter ? (uint8_t)(1 << (letter - letters)) : 0;
}

static void understand_transfer(const Parsed *parsed, Effect *effect) {
    const Term *last = parsed_last(parsed);
    if (term_is_number(last)) effect_take_relative(effect, ACTION_SUM, REGISTER_PC, last);
    else effect_take(effect, ACTION_SUM, REGISTER_PC, last);
    if (word_matches(parsed->mnemonic, "bltu bgeu")) {
        effect->condition = str_is(parsed->mnemonic, "bltu") ? WHEN_BELOW : WHEN_AT_LEAST;
        effect->compared[0] = parsed->terms[0].base;
        effect->compared[1] = parsed->terms[1].base;
    }
}

static void understand(const ObjectFile *file, const Parsed *parsed, Effect *effect) {
    (void)file;
    const Term *terms = parsed->terms, *last = parsed_last(parsed);
    Str mnemonic = parsed->mnemonic;
    Register to = terms[0].base;
    if (parsed_transfers(parsed)) {
        understand_transfer(parsed, effect);
        return;
    }
    if (!word_matches(mnemonic, "sb sh sw sd")) effect_write(effect, to);
    if (last->is_memory) {
        bool loads = word_matches(mnemonic, "lb* lh* lw* ld");
        effect_take(effect, loads ? ACTION_LOAD : ACTION_ACCESS, loads ? to : NO_REGISTER, last);
        effect->size = access_size(mnemonic);
        if (word_matches(mnemonic, "sw sd")) effect->stored = to;
        effect->is_signed = !str_ends_with(mnemonic, "u");
    } else if (word_matches(mnemonic, "auipc lui")) {
        effect_take(effect, ACTION_PART, to, last);
        effect->offset = (int32_t)((uint32_t)last->number << 12);
        effect->base = str_is(mnemonic, "auipc") ? REGISTER_PC : NO_REGISTER;
        effect->form = effect->base ? FORM_PC_HIGH : FORM_HIGH;
    } else if (word_matches(mnemonic, "addi add mv")) {
        effect_take(effect, ACTION_SUM, to,
                    &(Term){.base = terms[1].base,
                            terms[2].base,
                            .number = terms[2].number,
                            .slot = terms[2].slot});
    } else if (word_matches(mnemonic, "sh2add* sh3add*")) {
        effect_take(
            effect, ACTION_SUM, to,
            &(Term){.base = terms[2].base, terms[1].base, (uint8_t)(mnemonic.data[2] - '0')});
    } else if (word_matches(mnemonic, "slli* srli sext.w zext.w")) {
        effect_take(effect, ACTION_SCALE, to, &terms[1]);
    } else if (word_matches(mnemonic, "li andi")) {
        effect_take(effect, str_is(mnemonic, "li") ? ACTION_NUMBER : ACTION_MASK, to, last);
    }
}

const Architecture riscv_architecture = {
    .backend = "RISCV",
    .syntax = STRATA_SYNTAX_RISCV,
    .comment = "#",
    .processor = processor,
    .measure = measure,
    .understand = understand,
    .spell_out = spell_out,
    .results = "a0 a1 ra",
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
