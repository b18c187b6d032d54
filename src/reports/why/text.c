/* The loops for a terminal: a heading for each, and then labelled paragraphs. */
#include "base/text/wording.h"
#include "render/place.h"
#include "render/terminal.h"
#include "reports/why/why.h"

#define PAGE_WIDTH 100
#define TEXT_COLUMN 13
#define MAX_PATH_WIDTH 48
#define MAX_SOURCE_WIDTH 90

typedef struct {
    const strata_why *why;
    Terminal terminal;
    const char *folder; /* the current one, which paths are shown from */
    Buffer text;        /* the paragraph that is being put together */
} WhyPage;

/* A command stays on one line, so that it can be copied. */
static Str take_word(Str *text) {
    size_t end = str_starts_with(*text, "`strata ") ? str_find(*text, STR("` ")) : STR_NONE;
    if (end == STR_NONE) return str_cut(text, ' ');
    Str command = str_take(*text, end + 1);
    *text = str_skip(*text, end + 2);
    return command;
}

/* Writes the page's `text`, wrapped, and empties it. A `label` of NULL leaves no margin for one. */
static void put_paragraph(WhyPage *page, const char *label, const char *color) {
    Terminal *terminal = &page->terminal;
    size_t margin = label ? TEXT_COLUMN : 0, column = margin;
    if (label) {
        buffer_puts(terminal->out, "  ");
        terminal_paint(terminal, COLOR_FAINT, str_of(label));
        buffer_repeat(terminal->out, ' ', margin - 2 - strlen(label));
    }
    if (color) terminal_set_color(terminal, color);
    for (Str rest = buffer_view(&page->text); rest.size;) {
        Str word = take_word(&rest);
        if (column > margin && column + 1 + text_width(word) > PAGE_WIDTH) {
            terminal_end_row(terminal);
            buffer_repeat(terminal->out, ' ', column = margin);
        } else if (column > margin) {
            buffer_char(terminal->out, ' ');
            column++;
        }
        column = source_append_shown(terminal->out, word, column);
    }
    if (color) terminal_set_color(terminal, COLOR_RESET);
    terminal_end_row(terminal);
    page->text.size = 0;
}

static void put_sentence(WhyPage *page, const char *label, const char *color, const char *text) {
    if (!text) return;
    buffer_puts(&page->text, text);
    put_paragraph(page, label, color);
}

static void append_place(WhyPage *page, const char *file, uint32_t line) {
    place_append(&page->text, file, line, page->folder, MAX_PATH_WIDTH);
}

static void append_vectors(Buffer *text, uint32_t bits, bool scalable) {
    if (scalable) buffer_puts(text, "scalable vectors");
    else buffer_printf(text, "%u-bit vectors", bits);
}

static void put_source(WhyPage *page, const strata_why_loop *loop) {
    Str line;
    if (!loop->file ||
        !source_line(&page->terminal.renderer->sources, loop->file, loop->line, &line))
        return;
    if (line.size > MAX_SOURCE_WIDTH && loop->column) line = str_skip(line, loop->column - 1);
    line = str_trim(line);
    Str shown = text_cut(line, MAX_SOURCE_WIDTH);
    buffer_puts(page->terminal.out, "  ");
    terminal_put_escaped(&page->terminal, COLOR_SOURCE, shown);
    if (shown.size < line.size) buffer_puts(page->terminal.out, "…");
    terminal_end_row(&page->terminal);
}

static void put_heading(WhyPage *page, const strata_why_loop *loop, size_t copies) {
    const Renderer *renderer = page->terminal.renderer;
    Buffer *text = &page->text;
    if (loop->file) append_place(page, loop->file, loop->line);
    buffer_puts(text, loop->file ? ": " : "");
    if (loop->outcome == STRATA_OUTCOME_SCALAR) buffer_puts(text, "scalar loop");
    else
        buffer_puts(text,
                    loop->outcome == STRATA_OUTCOME_PARTLY ? "partly vector loop" : "vector loop");
    Str name = str_of(loop->function);
    if (!(renderer->options.details & STRATA_DETAIL_FULL_NAMES))
        name = short_names_get(&renderer->names, name);
    buffer_printf(text, " in %.*s", STR_ARG(name));
    if (loop->call_file) {
        buffer_puts(text, ", inlined at ");
        append_place(page, loop->call_file, loop->call_line);
    }
    if (copies > 1)
        buffer_printf(text, ", and %zu more %s like it", copies - 1,
                      copies > 2 ? "copies" : "copy");
    terminal_put_escaped(&page->terminal, COLOR_LOOP, buffer_view(text));
    terminal_end_row(&page->terminal);
    text->size = 0;
    put_source(page, loop);
}

static void put_call(WhyPage *page, const strata_why_call *call, const char *label) {
    if (call->callee) buffer_printf(&page->text, "`%s`", call->callee);
    else buffer_puts(&page->text, "A call through a pointer");
    if (call->file) {
        buffer_puts(&page->text, " at ");
        append_place(page, call->file, call->line);
    }
    buffer_puts(&page->text, " is not inlined");
    if (call->reason || call->remark)
        buffer_printf(&page->text, ": %s", call->reason ? call->reason : call->remark);
    else if (page->why->compiler) buffer_puts(&page->text, ", and the compiler gave no reason");
    buffer_char(&page->text, '.');
    put_paragraph(page, label, NULL);
}

static void append_cycles(Buffer *text, const strata_experiment *experiment) {
    buffer_puts(text, "; ");
    buffer_fixed(text, experiment->cycles_before, 2);
    buffer_puts(text, " → ");
    buffer_fixed(text, experiment->cycles_after, 2);
    buffer_printf(text, " cycles for each element on %s", experiment->timed_on);
    if (experiment->counts_all_branches) buffer_puts(text, ", if every branch's code runs");
    if (!experiment_may_be_faster(experiment)) buffer_puts(text, ", so it is no faster");
}

static void put_success(WhyPage *page, const strata_experiment *experiment, const char *label) {
    put_sentence(page, label, experiment_may_be_faster(experiment) ? COLOR_ADDED : COLOR_MARK,
                 experiment->change);
    append_vectors(&page->text, experiment->vector_bits, experiment->scalable);
    if (experiment->timed_on) append_cycles(&page->text, experiment);
    put_paragraph(page, "", NULL);
    if (experiment->risk) buffer_printf(&page->text, "Risk: %s", experiment->risk);
    else buffer_puts(&page->text, "The results stay the same.");
    put_paragraph(page, "", NULL);
}

static void append_outcome(Buffer *text, const strata_experiment *experiment) {
    static const char *const words[] = {
        [STRATA_OUTCOME_SCALAR] = "still scalar",
        [STRATA_OUTCOME_VECTORIZED] = "vectorised",
        [STRATA_OUTCOME_PARTLY] = "only partly vectors",
        [STRATA_OUTCOME_LIBRARY_CALL] = "it becomes a call to ",
        [STRATA_OUTCOME_GONE] = "the loop is unrolled, removed or moved",
        [STRATA_OUTCOME_FAILED] = "did not compile",
    };
    buffer_printf(text, " (%s", words[experiment->outcome]);
    if (experiment->outcome == STRATA_OUTCOME_LIBRARY_CALL) buffer_puts(text, experiment->remark);
    if (experiment->safety == STRATA_SAFETY_WRONG_RESULTS)
        buffer_puts(text, ", but it breaks a dependence");
    if (experiment->timed_on) append_cycles(text, experiment);
    buffer_char(text, ')');
}

static bool is_larger_success(const strata_experiment *experiment) {
    return experiment->outcome == STRATA_OUTCOME_VECTORIZED && !experiment->is_smallest &&
           experiment->safety != STRATA_SAFETY_WRONG_RESULTS;
}

/* A line for each experiment that is not among the smallest to work. */
static void put_all_others(WhyPage *page, const ExplainedLoop *loop) {
    const char *label = "tried";
    for (size_t i = 0; i < loop->experiments.count; i++) {
        const strata_experiment *experiment = &loop->experiments.items[i].public;
        if (experiment->is_smallest) continue;
        buffer_puts(&page->text, experiment->change);
        append_outcome(&page->text, experiment);
        put_paragraph(page, label, NULL);
        if (experiment->outcome != STRATA_OUTCOME_LIBRARY_CALL)
            put_sentence(page, "", COLOR_FAINT, experiment->remark);
        label = "";
    }
}

typedef bool ExperimentFilter(const Experiment *experiment);

static bool is_single(const Experiment *experiment) {
    return !(experiment->remedies & (experiment->remedies - 1));
}

static bool also_works(const Experiment *experiment) {
    return is_single(experiment) && is_larger_success(&experiment->public);
}

static bool is_not_enough(const Experiment *experiment) {
    return !experiment->public.is_smallest && !is_larger_success(&experiment->public) &&
           experiment->public.outcome != STRATA_OUTCOME_FAILED &&
           (is_single(experiment) || experiment->public.outcome == STRATA_OUTCOME_LIBRARY_CALL);
}

static bool is_largest(const Experiment *experiment) {
    return experiment->is_largest;
}

/* Adds a list of changes to the paragraph, and writes it unless it is empty. */
static void put_changes(WhyPage *page, const ExplainedLoop *loop, ExperimentFilter *is_wanted,
                        const char *label) {
    const char *separator = "";
    for (size_t i = 0; i < loop->experiments.count; i++) {
        const strata_experiment *experiment = &loop->experiments.items[i].public;
        if (!is_wanted(&loop->experiments.items[i])) continue;
        buffer_printf(&page->text, "%s%s", separator, experiment->change);
        if (experiment->outcome != STRATA_OUTCOME_SCALAR && !is_larger_success(experiment))
            append_outcome(&page->text, experiment);
        separator = "; ";
    }
    if (page->text.size) put_paragraph(page, label, COLOR_FAINT);
}

static void put_experiments(WhyPage *page, const ExplainedLoop *loop) {
    size_t successes = 0;
    while (successes < loop->experiments.count &&
           loop->experiments.items[successes].public.is_smallest) {
        put_success(page, &loop->experiments.items[successes].public, successes ? "or" : "works");
        successes++;
    }
    if (loop->experiments.count && !successes) {
        buffer_printf(&page->text, "Nothing that was tried vectorises it (%zu experiment%s).",
                      loop->experiments.count, plural(loop->experiments.count));
        put_paragraph(page, "result", COLOR_MARK);
    }
    if (page->terminal.renderer->options.whole) {
        put_all_others(page, loop);
    } else if (successes) {
        put_changes(page, loop, also_works, "also works");
        put_changes(page, loop, is_not_enough, "not enough");
    } else {
        put_changes(page, loop, is_largest, "not even");
    }
    put_sentence(page, "not tried", NULL, loop->public.untried);
}

static void put_loop(WhyPage *page, const ExplainedLoop *loop, size_t copies) {
    const strata_why_loop *public = &loop->public;
    put_heading(page, public, copies);
    if (public->outcome != STRATA_OUTCOME_SCALAR) {
        append_vectors(&page->text, public->vector_bits, public->scalable);
        if (public->kind == STRATA_LOOP_VECTOR_MOVES)
            buffer_puts(&page->text, ", only to move data");
        if (public->outcome == STRATA_OUTCOME_PARTLY)
            buffer_puts(&page->text, "; but some of its work goes one iteration at a time");
        if (loop->has_own_vectors)
            buffer_puts(&page->text, "; each iteration fills them, so it needs no vectoriser");
        put_paragraph(page, "uses", NULL);
    }
    put_sentence(page, "compiler", NULL, public->remark);
    put_sentence(page, "but", NULL, public->fallback);
    for (size_t i = 0; i < loop->causes.count; i++)
        put_sentence(page, i ? "and" : "cause", NULL, loop->causes.items[i].text);
    for (size_t i = 0; i < loop->calls.count; i++)
        put_call(page, &loop->calls.items[i], i ? "" : "calls");
    put_experiments(page, loop);
}

static bool is_same_text(const char *first, const char *second) {
    return str_equal(str_of(first), str_of(second));
}

/* Whether two are copies of one statement, with the same causes and the same cures. */
static bool are_alike(const ExplainedLoop *first, const ExplainedLoop *second) {
    const strata_why_loop *a = &first->public, *b = &second->public;
    bool is_alike = a->file && is_same_text(a->file, b->file) && a->line == b->line &&
                    a->column == b->column && a->outcome == b->outcome &&
                    a->vector_bits == b->vector_bits && is_same_text(a->reason, b->reason) &&
                    is_same_text(a->fallback, b->fallback) &&
                    first->experiments.count == second->experiments.count;
    for (size_t i = 0; is_alike && i < first->experiments.count; i++) {
        const Experiment *own = &first->experiments.items[i],
                         *other = &second->experiments.items[i];
        is_alike = own->remedies == other->remedies && own->public.outcome == other->public.outcome;
    }
    return is_alike;
}

/* 0 if an earlier loop stands for this one. */
static size_t count_copies(const strata_why *why, size_t index) {
    size_t copies = 0;
    for (size_t i = 0; i < why->loops.count; i++) {
        if (i != index && !are_alike(&why->loops.items[i], &why->loops.items[index])) continue;
        if (i < index) return 0;
        copies++;
    }
    return copies;
}

void why_write_text(const strata_why *why, Renderer *renderer) {
    WhyPage page = {why, .terminal = {renderer, &renderer->out, renderer->options.color}};
    page.folder = renderer_folder(renderer);
    for (size_t i = 0; i < why->loops.count && renderer_continue(renderer); i++) {
        size_t copies = renderer->options.whole ? 1 : count_copies(why, i);
        if (copies && i) terminal_end_row(&page.terminal);
        if (copies) put_loop(&page, &why->loops.items[i], copies);
    }
    if (why->loops.count && why->notes.count) terminal_end_row(&page.terminal);
    for (size_t i = 0; i < why->notes.count; i++)
        put_sentence(&page, NULL, NULL, why->notes.items[i]);
    renderer->out.failed |= page.text.failed;
    buffer_deinit(&page.text);
}
