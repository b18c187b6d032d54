/* Turns a set of remedies into the options that compile it, and into words. */
#include "base/arena_text.h"
#include "base/text/path.h"
#include "reports/why/evidence.h"

/* More than all the remedies have together. */
#define MAX_FLAGS 40

typedef struct {
    const ExplainedLoop *loop;
    RemedySet remedies;
    Arena *arena;
    const char *flags[MAX_FLAGS + 1];
    size_t flag_count;
    strata_insertion insertions[MAX_RESTRICTED + 1];
    size_t insertion_count;
    Buffer edits; /* in words */
} ChangeWriter;

static void add_flags(ChangeWriter *writer, const char *flags) {
    for (Str rest = str_of(flags); rest.size && writer->flag_count < MAX_FLAGS;) {
        Str flag = str_cut(&rest, ' ');
        size_t i = 0;
        while (i < writer->flag_count && !str_is(flag, writer->flags[i])) i++;
        const char *kept = i == writer->flag_count ? arena_text(writer->arena, flag) : NULL;
        if (kept) writer->flags[writer->flag_count++] = kept;
    }
}

static const char *restricted_names(const ExplainedLoop *loop, Arena *arena) {
    NameSet names = {0};
    for (size_t i = 0; i < loop->choice.restrict_count; i++)
        name_set_add(&names, str_of(loop->choice.restricted[i]));
    return name_set_text(&names, "and", "", arena);
}

static void add_edit(ChangeWriter *writer, RemedyKind kind, const char *text) {
    const ExplainedLoop *loop = writer->loop;
    if (writer->edits.size) buffer_puts(&writer->edits, " and ");
    if (kind == REMEDY_RESTRICT) {
        buffer_printf(&writer->edits, "%s on %s", text, restricted_names(loop, writer->arena));
        for (size_t i = 0; i < loop->choice.restrict_count; i++)
            writer->insertions[writer->insertion_count++] = loop->choice.restricts[i];
        return;
    }
    if (kind == REMEDY_SIMD) {
        text = arena_printf(writer->arena, "%s%s", text, loop->traits.reductions);
        add_flags(writer, "-fopenmp-simd");
    }
    buffer_str(&writer->edits, str_of(text));
    writer->insertions[writer->insertion_count] = loop->choice.pragma;
    writer->insertions[writer->insertion_count++].text = text;
}

static int by_place(const void *left, const void *right) {
    const strata_insertion *a = left, *b = right;
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->column, b->column);
}

/* The level has an option of its own, which would override a flag. */
static const ViewOptions *make_options(ChangeWriter *writer) {
    const ViewOptions *own = writer->loop->public.options;
    size_t count = 0;
    while (own->flags[count]) count++;
    ViewOptions *options = arena_new(writer->arena, ViewOptions, 1);
    const char **flags = arena_new(writer->arena, const char *, count + writer->flag_count + 1);
    if (!options || !flags) return NULL;
    *options = *own;
    memcpy((void *)flags, (const void *)own->flags, count * sizeof *flags);
    for (size_t i = 0; i < writer->flag_count; i++) {
        Str flag = str_of(writer->flags[i]);
        if (str_consume(&flag, "-O") || str_consume(&flag, "-Copt-level="))
            options->optimization = flag.data;
        else flags[count++] = flag.data;
    }
    options->flags = flags;
    if (writer->remedies & REMEDY_BIT(OTHER_COMPILER))
        options->compiler = writer->loop->choice.other_compiler;
    qsort(writer->insertions, writer->insertion_count, sizeof *writer->insertions, by_place);
    options->insertion_count = writer->insertion_count;
    if (writer->insertion_count)
        options->insertions =
            arena_copy(writer->arena, writer->insertions, writer->insertion_count);
    return options;
}

/* Frees `text`. NULL if it is empty. */
static const char *keep_trimmed(Arena *arena, Buffer *text) {
    Str kept = str_trim_left(arena_take_str(arena, text));
    return kept.size ? kept.data : NULL;
}

static const char *name_change(ChangeWriter *writer) {
    Buffer *text = &writer->edits;
    if (writer->remedies & REMEDY_BIT(OTHER_COMPILER))
        buffer_str(text, path_name(str_of(writer->loop->choice.other_compiler)));
    else if (text->size && writer->flag_count) buffer_puts(text, ", with");
    for (size_t i = 0; i < writer->flag_count; i++) buffer_printf(text, " %s", writer->flags[i]);
    return keep_trimmed(writer->arena, text);
}

/* For the remedies whose risk depends on the loop. Returns the safety. */
static strata_safety append_risk(const ExplainedLoop *loop, RemedySet remedies, RemedyKind kind,
                                 Arena *arena, Buffer *out) {
    const LoopTraits *traits = &loop->traits;
    strata_safety safety;
    const char *risk = remedy_risk(kind, &safety);
    if (risk) buffer_printf(out, " %s", risk);
    if (kind == REMEDY_FAST_MATH && traits->suggested & REMEDY_BIT(VECTOR_LIBRARY) &&
        !(remedies & REMEDY_BIT(VECTOR_LIBRARY)))
        buffer_printf(out, " %s", remedy_risk(REMEDY_VECTOR_LIBRARY, &(strata_safety){0}));
    if (1U << kind & REMEDIES_OF_CPU) {
        buffer_printf(out, " The program then needs a CPU with %s.",
                      loop->choice.cpu_needs[kind - REMEDY_NEWER_CPU]);
        if (traits->has_floats && kind != REMEDY_NEWER_CPU &&
            syntax_is_x86(loop->listing->syntax) &&
            loop->listing->compiler->kind != COMPILER_RUSTC && !(remedies & REMEDY_BIT(FAST_MATH)))
            buffer_puts(out, " Fused multiply-adds may round differently.");
    } else if (kind == REMEDY_RESTRICT) {
        buffer_printf(out,
                      " Results are wrong if memory written through %s is also accessed through "
                      "another pointer, and nothing checks that.",
                      restricted_names(loop, arena));
    } else if (1U << kind & REMEDIES_THAT_DENY_DEPENDENCES && traits->stores) {
        buffer_printf(out,
                      " Results are wrong if what one iteration writes to %s is read or written by "
                      "another, and nothing checks that.",
                      traits->written ? traits->written : "memory");
    } else if (kind == REMEDY_SIMD) {
        safety = STRATA_SAFETY_SAME_RESULTS;
    }
    bool may_reorder =
        kind == REMEDY_FORCE || kind == REMEDY_SIMD ||
        (kind == REMEDY_INDEPENDENT && loop->listing->compiler->kind != COMPILER_GCC);
    if (!may_reorder || !traits->may_reduce_floats) return safety;
    buffer_puts(out, " This loop's floating-point result may round differently.");
    return MAX(safety, STRATA_SAFETY_OTHER_MATH);
}

void describe_change(const ExplainedLoop *loop, Experiment *whole, Arena *arena) {
    strata_experiment *experiment = &whole->public;
    RemedySet remedies = whole->remedies;
    ChangeWriter writer = {loop, remedies, .arena = arena};
    Buffer risk = {0};
    for (RemedyKind kind = 0; kind < REMEDY_OTHER_COMPILER; kind++) {
        if (!(remedies & 1U << kind)) continue;
        const char *text = remedy_text(loop, remedies, kind);
        if (1U << kind & REMEDIES_IN_SOURCE) add_edit(&writer, kind, text);
        else add_flags(&writer, text);
        strata_safety safety = append_risk(loop, remedies, kind, arena, &risk);
        experiment->safety = MAX(experiment->safety, safety);
    }
    if (remedies & REMEDY_BIT(OTHER_COMPILER))
        buffer_puts(&risk, " All the file's other code changes too.");
    experiment->risk = keep_trimmed(arena, &risk);
    experiment->options = make_options(&writer);
    whole->flags = arena_text_list(arena, writer.flags);
    if (!(remedies & (REMEDIES_IN_SOURCE | REMEDY_BIT(OTHER_COMPILER))))
        experiment->flags = whole->flags;
    experiment->change = name_change(&writer);
}
