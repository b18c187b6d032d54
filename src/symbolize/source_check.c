#include "symbolize/source_check.h"

#include "base/hash.h"
#include "base/system/file.h"
#include "base/text/path.h"
#include "debuginfo/details.h"
#include "symbolize/internal.h"
#include "symbolize/provenance.h"

void source_checker_init(SourceChecker *checker, Module *module) {
    *checker = (SourceChecker){.module = module};
    pthread_mutex_init(&checker->lock, NULL);
}

void source_checker_deinit(SourceChecker *checker) {
    if (!checker->module) return;
    pthread_mutex_destroy(&checker->lock);
    map_deinit(&checker->is_suspect);
    map_deinit(&checker->states);
    source_files_deinit(&checker->sources);
}

/* One file, as one unit knows it. */
typedef struct {
    SourceChecker *checker;
    const char *path;
    uint64_t address;
    DebugParser *parser;
    bool has_moved;
} SourceQuestion;

static DebugUnit *unit_of(const SourceQuestion *question) {
    return module_unit_at(question->checker->module, question->address, question->parser);
}

static bool has_other_md5(const SourceQuestion *question, const uint8_t *recorded) {
    bool failed = false, is_same = file_has_md5(question->path, recorded, &failed);
    if (failed) question->checker->failed = true;
    return !is_same;
}

static bool is_suspect(const SourceQuestion *question) {
    FileIdentity file;
    if (!file_is_regular(question->path) || !file_identify(question->path, &file)) return false;
    DebugUnit *unit = unit_of(question);
    const uint8_t *md5 = unit ? debug_unit_file_md5(unit, question->path, question->parser) : NULL;
    if (md5) return has_other_md5(question, md5);
    return file.modified_ns >
           module_binary(question->checker->module)->mapping.identity.modified_ns;
}

static bool is_word_part(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

/* Whether a compiler could have pointed at a column of a line. Column 0 is any. */
static bool can_be_pointed_at(Str text, uint32_t column) {
    if (!str_trim(text).size) return false;
    /* Compilers differ in whether they count bytes or characters. */
    if (column == 0 || text_width(text) != text.size) return true;
    if (column > text.size + 1) return false;
    char before = column > 1 ? text.data[column - 2] : ' ';
    char at = column <= text.size ? text.data[column - 1] : ' ';
    /* rustc puts the end of a scope just past its last token. */
    if (is_space(at)) return !is_space(before);
    return !is_word_part(at) || !is_word_part(before);
}

static bool check_place(void *context, uint32_t line, uint32_t column) {
    SourceQuestion *question = context;
    Str text;
    /* A byte-order mark may count among the first line's columns. */
    question->has_moved = !source_line(&question->checker->sources, question->path, line, &text) ||
                          !can_be_pointed_at(text, line == 1 ? 0 : column);
    return !question->has_moved;
}

static strata_source_state state_of_suspect(SourceQuestion *question, DebugUnit *unit) {
    if (unit)
        debug_unit_visit_places(unit, question->path, question->parser, check_place, question);
    if (question->has_moved) return STRATA_SOURCE_CHANGED;
    /* The system's headers are written anew by each upgrade, and seldom differ. */
    return path_is_system_source(str_of(question->path)) ? STRATA_SOURCE_AS_BUILT
                                                         : STRATA_SOURCE_NEWER;
}

static strata_source_state answer(SourceQuestion *question) {
    SourceChecker *checker = question->checker;
    bool is_new;
    uint64_t key = hash_str(str_of(question->path));
    MapValue *known = map_insert(&checker->is_suspect, key, &is_new);
    if (known && is_new) known->number = is_suspect(question);
    if (known && known->number) {
        DebugUnit *unit = unit_of(question);
        known = map_insert(&checker->states, hash_combine(key, (uintptr_t)unit), &is_new);
        if (known && is_new) known->number = state_of_suspect(question, unit);
    }
    if (!known || checker->sources.arena.failed) checker->failed = true;
    return known ? (strata_source_state)known->number : STRATA_SOURCE_AS_BUILT;
}

strata_source_state source_checker_ask(SourceChecker *checker, uint64_t address, const char *path) {
    strata_symbolizer *symbolizer = module_symbolizer(checker->module);
    SourceQuestion question = {checker, path, address,
                               .parser = symbolizer_borrow_parser(symbolizer)};
    pthread_mutex_lock(&checker->lock);
    strata_source_state state = answer(&question);
    pthread_mutex_unlock(&checker->lock);
    symbolizer_return_parser(symbolizer, question.parser);
    return state;
}
