#include "reports/check/verdicts.h"

#include "base/arena_text.h"

VPRINTF_LIKE(2)
static const char *keep_formatted(VerdictList *list, const char *format, va_list arguments) {
    Buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    return arena_take_text(&list->arena, &text);
}

void verdict_begin(VerdictList *list, const Rule *rule, const strata_function *function) {
    list->evidence.count = 0;
    list->open = (strata_verdict){rule->line, arena_text_or_null(&list->arena, rule->pattern),
                                  .rule = arena_text_or_null(&list->arena, rule->text)};
    if (!function) return;
    list->open.name = arena_text_or_null(&list->arena, function->name);
    list->open.linkage_name = arena_text_or_null(&list->arena, function->linkage_name);
    list->open.file = arena_text_or_null(&list->arena, function->file);
    list->open.line = function->line;
    list->open.identity = arena_text_or_null(&list->arena, function->identity);
}

static bool is_same_evidence(const strata_evidence *a, const strata_evidence *b) {
    return a->line == b->line && str_equal(str_of(a->text), str_of(b->text)) &&
           str_equal(str_of(a->file), str_of(b->file));
}

void verdict_add(VerdictList *list, strata_evidence_kind kind, const Position *position,
                 const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    strata_evidence evidence = {
        kind, position ? arena_text_or_null(&list->arena, position->file) : NULL,
        position ? position->line : 0, keep_formatted(list, format, arguments)};
    va_end(arguments);
    for (size_t i = 0; i < list->evidence.count; i++)
        if (is_same_evidence(list->evidence.items[i], &evidence)) return;
    const strata_evidence *kept = arena_copy(&list->arena, &evidence, 1);
    list->arena.failed |= !kept || !array_push(&list->evidence, kept);
}

static bool has_same_findings(const strata_verdict *a, const strata_verdict *b) {
    size_t i = 0;
    while (a->evidence[i] && b->evidence[i] && is_same_evidence(a->evidence[i], b->evidence[i]))
        i++;
    return !a->evidence[i] && !b->evidence[i] && a->passed == b->passed &&
           strcmp(a->message, b->message) == 0;
}

/* A source that a project builds twice is judged twice, and often to the same effect. One
 * function's verdicts for a rule are next to each other. */
static bool is_repeated(const VerdictList *list, const strata_verdict *verdict) {
    for (size_t i = list->verdicts.count; verdict->identity && i-- > 0;) {
        const strata_verdict *old = &list->verdicts.items[i];
        if (old->rule_line != verdict->rule_line ||
            !str_is(str_of(old->identity), verdict->identity))
            break;
        if (has_same_findings(old, verdict)) return true;
    }
    return false;
}

void verdict_conclude(VerdictList *list, bool passed, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    list->open.message = keep_formatted(list, format, arguments);
    va_end(arguments);
    list->open.passed = passed;
    list->arena.failed |= !array_push(&list->evidence, NULL);
    if (list->arena.failed) return;
    list->open.evidence = arena_copy(&list->arena, list->evidence.items, list->evidence.count);
    if (list->arena.failed || is_repeated(list, &list->open)) return;
    list->arena.failed |= !array_push(&list->verdicts, list->open);
}

void strata_verdict_list_destroy(strata_verdict_list *list) {
    if (!list) return;
    array_deinit(&list->verdicts);
    array_deinit(&list->evidence);
    arena_deinit(&list->arena);
    free(list);
}

const strata_verdict *strata_verdict_list_at(const strata_verdict_list *list, size_t index) {
    return index < list->verdicts.count ? &list->verdicts.items[index] : NULL;
}

const strata_coverage *strata_verdict_list_coverage(const strata_verdict_list *list) {
    return &list->coverage;
}
