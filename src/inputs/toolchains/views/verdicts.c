/* The vectoriser's verdicts, for the asm and machine views: what each says of its loop, with its
 * reasons beside it. */
#include "inputs/toolchains/views/remark_source.h"

#include "base/arena_text.h"
#include "base/text/path.h"
#include "inputs/toolchains/views/views.h"
#include "listing/remarks.h"

#define GCC_SUCCESS "loop vectorized using "
#define BARE_REFUSAL "loop not vectorized"
#define NO_INTERLEAVING "that interleaving is not"
/* The last clang that gives two verdicts for one loop. */
#define LAST_TO_BLAME_COST 14

typedef struct {
    CompilerRemark remark;
    VerdictFacts facts;
} Verdict;

typedef struct {
    ARRAY(Verdict) all;
    size_t first_reason;  /* from here on are LLVM's reasons for a verdict that is yet to come */
    bool has_own_reason;  /* see read_rustc */
    bool blames_cost_too; /* see repeats_last_verdict */
    Arena arena;
} Verdicts;

/* A copy on one line. */
static Str keep_text(Verdicts *verdicts, Str text) {
    Buffer joined = {0};
    for (Str line; str_next_line(&text, &line);) {
        if (joined.size)
            buffer_puts(&joined, str_ends_with(buffer_view(&joined), ".") ? " " : ". ");
        buffer_str(&joined, str_trim(line));
    }
    return arena_take_str(&verdicts->arena, &joined);
}

static void keep(Verdicts *verdicts, CompilerRemark remark, VerdictFacts facts) {
    remark.text = keep_text(verdicts, remark.text);
    Str *texts[] = {&remark.pass, &remark.function, &remark.at.file, &remark.callers};
    for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = arena_str(&verdicts->arena, *texts[i]);
    facts.has_callers = remark.has_callers;
    facts.is_of_innermost = !str_is(remark.pass, "vect");
    facts.may_be_foreign = !remark.function.size;
    verdicts->arena.failed |= !array_push(&verdicts->all, (Verdict){remark, .facts = facts});
}

/* 0 if there is none. */
static uint32_t number_after(Str text, const char *words) {
    uint64_t number = 0;
    text = str_skip(text, str_find(text, str_of(words)));
    return str_consume(&text, words) && str_consume_decimal(&text, &number) ? (uint32_t)number : 0;
}

/* ---- gcc, which gives a verdict and then what there is to add ---- */

/* It reports a remainder straight after its loop, with narrower vectors. */
static bool is_remainder(const Verdicts *verdicts, const CompilerRemark *remark, uint32_t bits) {
    size_t count = verdicts->all.count;
    while (count && verdicts->all.items[count - 1].facts.claim == CLAIM_DETAIL) count--;
    const Verdict *last = count ? &verdicts->all.items[count - 1] : NULL;
    return last && last->facts.claim == CLAIM_VECTORIZED && bits < last->facts.vector_bits &&
           remark->at.line == last->remark.at.line &&
           str_equal(remark->callers, last->remark.callers);
}

static void read_gcc(Verdicts *verdicts, const CompilerRemark *remark) {
    Str text = remark->text;
    VerdictFacts facts = {.claim = CLAIM_DETAIL};
    if (remark->kind == STRATA_NOTE_ANALYSIS && !remark->is_detail) return;
    if (remark->kind == STRATA_NOTE_MISSED) {
        bool is_nest = str_contains(text, "nested loops") || str_contains(text, "loop nest") ||
                       str_contains(text, "inner-loop") || str_contains(text, "outer loop form") ||
                       str_contains(text, "Bad inner loop");
        facts.claim = is_nest ? CLAIM_NEST_NOT_VECTORIZED : CLAIM_NOT_VECTORIZED;
    } else if (str_contains(text, GCC_SUCCESS)) {
        facts.vector_bits = 8 * number_after(text, GCC_SUCCESS);
        bool follows = str_starts_with(remark->text, "epilogue ") ||
                       is_remainder(verdicts, remark, facts.vector_bits);
        facts.claim = follows ? CLAIM_REMAINDER_VECTORIZED : CLAIM_VECTORIZED;
    }
    keep(verdicts, *remark, facts);
}

/* ---- LLVM, which gives its reasons where they arise and then a verdict at the loop ---- */

/* After these it leaves the loop with no verdict. */
static bool is_last_word(Str reason) {
    return str_contains(reason, "potentially faulting load is not supported") ||
           str_contains(reason, "explicitly disabled, or the loop has already") ||
           str_contains(reason, "early exit is not enabled");
}

/* Makes the first reason the verdict, at the place of the loop. */
static void promote_reason(Verdicts *verdicts, PrintedLocation loop) {
    Verdict *first = &verdicts->all.items[verdicts->first_reason];
    first->remark.kind = STRATA_NOTE_MISSED;
    first->remark.at =
        (PrintedLocation){arena_str(&verdicts->arena, loop.file), loop.line, loop.column};
    first->facts.claim = CLAIM_NOT_VECTORIZED;
}

/* Older LLVMs give some reasons as verdicts, and then the bare one too. Where a loop needs too many
 * tests for overlap, they go on to blame its cost as well. */
static bool repeats_last_verdict(const Verdicts *verdicts, const CompilerRemark *remark) {
    const Verdict *last = verdicts->all.count ? array_last(&verdicts->all) : NULL;
    if (!last || last->facts.claim != CLAIM_NOT_VECTORIZED ||
        !printed_locations_equal(last->remark.at, remark->at))
        return false;
    return str_is(remark->text, BARE_REFUSAL) ||
           (verdicts->blames_cost_too && str_contains(remark->text, "is not beneficial") &&
            str_contains(last->remark.text, "safe to reorder memory operations"));
}

static void read_llvm(Verdicts *verdicts, const CompilerRemark *remark) {
    bool has_reason = verdicts->first_reason < verdicts->all.count;
    if (str_contains(remark->text, NO_INTERLEAVING)) return;
    if (remark->kind == STRATA_NOTE_ANALYSIS && !is_last_word(remark->text)) {
        keep(verdicts, *remark, (VerdictFacts){.claim = CLAIM_DETAIL});
        return;
    }
    if (remark->kind == STRATA_NOTE_PASSED && str_starts_with(remark->text, "vectorized")) {
        verdicts->all.count = verdicts->first_reason;
        keep(verdicts, *remark,
             (VerdictFacts){CLAIM_VECTORIZED, .elements = number_after(remark->text, "width: ") *
                                                          number_after(remark->text, "count: ")});
    } else if (has_reason) {
        promote_reason(verdicts, remark->at);
        if (!str_is(remark->text, BARE_REFUSAL))
            keep(verdicts, *remark, (VerdictFacts){.claim = CLAIM_DETAIL});
    } else if (!repeats_last_verdict(verdicts, remark)) {
        CompilerRemark verdict = *remark;
        if (verdict.kind == STRATA_NOTE_ANALYSIS) verdict.kind = STRATA_NOTE_MISSED;
        keep(verdicts, verdict, (VerdictFacts){.claim = CLAIM_NOT_VECTORIZED});
    }
    verdicts->first_reason = verdicts->all.count;
}

/* ---- rustc, which gives LLVM's remarks, but names no function and leaves out repeats ---- */

/* Most of Rust's loops have their place in the same few lines of its library, so the verdict that
 * ends a run of reasons is often a repeat. A reason in the user's own source tells its loop by
 * itself, and the library's reasons next to it may be any loop's. */
static void read_rustc(Verdicts *verdicts, const CompilerRemark *remark) {
    bool is_reason =
        remark->kind == STRATA_NOTE_ANALYSIS && !str_contains(remark->text, NO_INTERLEAVING);
    bool is_in_library = path_is_system_source(remark->at.file);
    if (is_reason && !is_in_library) {
        CompilerRemark verdict = *remark;
        verdict.kind = STRATA_NOTE_MISSED;
        verdicts->all.count = verdicts->first_reason;
        keep(verdicts, verdict, (VerdictFacts){CLAIM_NOT_VECTORIZED, .is_reason = true});
        verdicts->first_reason = verdicts->all.count;
        verdicts->has_own_reason = true;
        return;
    }
    bool is_bare = str_is(remark->text, BARE_REFUSAL);
    bool has_reason = verdicts->first_reason < verdicts->all.count;
    if (is_reason ? !verdicts->has_own_reason : !is_bare || has_reason) read_llvm(verdicts, remark);
    if (!is_reason) verdicts->has_own_reason = false;
}

static void read_remark(void *verdicts, const CompilerRemark *remark) {
    if (str_is(remark->pass, "vect")) read_gcc(verdicts, remark);
    else if (str_is(remark->pass, "loop-vectorize"))
        (remark->function.size ? read_llvm : read_rustc)(verdicts, remark);
}

/* ---- Adding them ---- */

/* gcc knows a loop by its condition or by its first statement, and may choose anew for each copy.
 */
static bool may_be_one_loop(const Verdict *a, const Verdict *b) {
    enum { NEAR = 2 };
    PrintedLocation at = a->remark.at, other = b->remark.at;
    return a->facts.claim == b->facts.claim && str_equal(at.file, other.file) &&
           MAX(at.line, other.line) - MIN(at.line, other.line) <= NEAR;
}

/* Whether gcc refused copies of one loop for different reasons. Their code can't tell those apart,
 * so that is worth the second compile that it takes to learn their callers. */
static bool needs_callers(const Verdicts *verdicts) {
    const Verdict *all = verdicts->all.items;
    for (size_t i = 0; i < verdicts->all.count; i++) {
        if (all[i].facts.claim != CLAIM_NOT_VECTORIZED || all[i].facts.is_of_innermost) continue;
        uint64_t wording = remark_wording_key(all[i].remark.text);
        bool has_copies = false, has_other_reason = false;
        for (size_t j = 0; j < verdicts->all.count; j++) {
            if (j == i || !may_be_one_loop(&all[i], &all[j])) continue;
            has_copies |= printed_locations_equal(all[i].remark.at, all[j].remark.at);
            has_other_reason |= remark_wording_key(all[j].remark.text) != wording;
        }
        if (has_copies && has_other_reason) return true;
    }
    return false;
}

static void add_all(const Verdicts *verdicts, Build *build, const char *symbol, Listing *listing) {
    Buffer text = {0};
    bool belongs = false;
    for (size_t i = 0; i < verdicts->all.count; i++) {
        const Verdict *verdict = &verdicts->all.items[i];
        if (verdict->facts.claim < CLAIM_DETAIL)
            belongs = remark_belongs(build, symbol, &verdict->remark);
        if (!belongs) continue;
        text.size = 0;
        remark_append_readable(&text, &verdict->remark);
        listing_add_verdict(listing, verdict->remark.kind, verdict->remark.pass, buffer_view(&text),
                            remark_position(build, &verdict->remark, listing), verdict->facts);
    }
    if (text.failed) listing_fail(listing);
    buffer_deinit(&text);
}

bool add_verdicts(Build *build, const char *symbol, Listing *listing, Error *error) {
    if (build->options->plain) return true;
    Verdicts verdicts = {.blames_cost_too = build->compiler.kind == COMPILER_CLANG &&
                                            build->compiler.major_version <= LAST_TO_BLAME_COST};
    Product product = build_view(build)->reads_object ? PRODUCT_OBJECT : PRODUCT_ASSEMBLY;
    bool added = remarks_visit(build, product, symbol, read_remark, &verdicts, error);
    if (added && needs_callers(&verdicts)) {
        verdicts.all.count = 0;
        added = remarks_visit(build, PRODUCT_REMARKS, symbol, read_remark, &verdicts, error);
    }
    /* Reasons at the very end have no verdict to follow them. */
    if (verdicts.first_reason < verdicts.all.count &&
        array_last(&verdicts.all)->facts.is_of_innermost)
        promote_reason(&verdicts, array_last(&verdicts.all)->remark.at);
    added = added && (!verdicts.arena.failed || FAIL_NO_MEMORY(error));
    if (added) add_all(&verdicts, build, symbol, listing);
    array_deinit(&verdicts.all);
    arena_deinit(&verdicts.arena);
    return added;
}
