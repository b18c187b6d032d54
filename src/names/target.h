/* What the user asked to see, and which names answer to it. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

typedef enum {
    TARGET_ALL, /* none was given */
    TARGET_NAME,
    TARGET_ADDRESS,
    TARGET_LINE,
} TargetKind;

/* Its slices point into the text that was parsed. */
typedef struct {
    TargetKind kind;
    Str text; /* all of it, for messages */
    Str name;
    Str file; /* of FILE:LINE, or of FILE:NAME; else empty */
    uint32_t line;
    uint64_t address;
} Target;

/* `text` may be NULL. */
bool target_parse(Target *target, const char *text, Error *error);

/* Whether the file that a user typed means `path`: it is the path's end, or the same file. */
bool file_answers_to(Str path, Str typed);

/* How well a symbol answers to a name, worst first. */
typedef enum {
    MATCH_NONE,
    MATCH_PART_ANY_CASE,
    MATCH_PART,
    /* From here on, the name is the function's own. */
    MATCH_UNQUALIFIED, /* `size` for std::vector<int>::size() const */
    MATCH_CLONE,       /* `f` for f.constprop.0, or for f@@VERSION */
    MATCH_QUALIFIED,   /* `ns::f` for ns::f(int) and ns::f<int>(int) */
    MATCH_SHORT,       /* all of its short name; see names/short.h */
    MATCH_EXACT,       /* the symbol, or all of its demangled name */
} MatchRank;

#define MATCHER_MAX_WORDS 4

/* Ranks symbols, and demangles only those that hold the name's words. For one thread. */
typedef struct {
    Str name;
    /* Identifiers that every matching symbol must contain, longest first. */
    Str words[MATCHER_MAX_WORDS];
    size_t word_count;
    bool may_be_short; /* it has scopes, arguments or parameters */
    Buffer readable, wanted, scratch;
} NameMatcher;

void name_matcher_init(NameMatcher *matcher, Str name);
/* False if memory ran out along the way, so that ranks may have been too low. */
bool name_matcher_deinit(NameMatcher *matcher);
/* A quick test, with no demangling. If it is false, the symbol can't have the name. */
bool name_matcher_has_words(const NameMatcher *matcher, Str symbol);
/* `symbol` is a linkage name, or a readable one. */
MatchRank name_matcher_rank(NameMatcher *matcher, Str symbol);

/* A producer's functions, however it keeps them. */
typedef struct {
    const char *input; /* the file's name, for messages */
    size_t count;
    /* An empty name is skipped. */
    Str (*symbol)(const void *context, size_t index);
    /* Appends where it is defined, as FILE:LINE or else 0xADDRESS, or nothing. Called only for the
     * best matches, and only if there are several or the target names a file. May be NULL. */
    void (*place)(const void *context, size_t index, Buffer *out);
    const void *context;
} Names;

typedef struct {
    ARRAY(size_t) indexes;
    MatchRank rank;
} Matches;

/* Finds the function that a TARGET_NAME means. There are several indexes when they are copies or
 * clones of one function: show them all, less any that are the same code. Fails with
 * STRATA_NOT_FOUND and the nearest names, or with STRATA_AMBIGUOUS and the candidates. On success,
 * free `matches->indexes`. `matches->rank` is set either way. */
bool target_find(const Target *target, const Names *names, Matches *matches, Error *error);

/* The best rank of any of the names. Below MATCH_UNQUALIFIED, look further (in other units, among
 * inlined functions) before settling for what target_find gives. */
MatchRank target_best_rank(const Target *target, const Names *names);
