/* Assembly text as statements, with the kind of section that each is in. */
#pragma once

#include "base/map.h"
#include "isa/syntax/syntax.h"

/* What a section holds. Those from HOLDS_METADATA on are skipped. */
typedef enum {
    HOLDS_CODE,
    HOLDS_CONSTANTS,
    HOLDS_VARIABLES,
    HOLDS_DESCRIPTORS, /* PowerPC64's, which have the names of the functions that follow them */
    HOLDS_METADATA,    /* unwind tables, notes */
    HOLDS_DEBUG,
} AsmSectionKind;

/* A label, a directive, an instruction, a comment or a blank line. */
typedef struct {
    TokenKind kind; /* as line_start gives it; `a = b` is the directive `=` */
    Str head, rest; /* a label's name, or the first word; and what follows */
    Str text;       /* all of it: for a label, up to its colon */
    Str line;       /* the line that it is on */
    bool starts_line;
    bool changes_section;
} AsmStatement;

#define MAX_PUSHED_SECTIONS 16

typedef struct {
    const Tokenizer *tokenizer;
    /* Sections with names of their own that are flagged as code. Only the first mention
     * has flags. */
    const StrMap *code_sections;
    Str text;          /* the lines not yet read */
    Str line, pending; /* the current line, and what is left of it */
    AsmSectionKind content, previous_content;
    uint8_t pushed[MAX_PUSHED_SECTIONS];
    size_t pushed_count;
    /* Braces that are open, around a PTX function or a Hexagon packet. */
    uint32_t brace_depth;
    Tokens tokens;
    bool failed; /* memory ran out */
} StatementReader;

/* It starts in a code section. */
void statement_reader_init(StatementReader *reader, const Tokenizer *tokenizer,
                           const StrMap *code_sections, Str text);
void statement_reader_deinit(StatementReader *reader);

/* False at the end of the text. */
bool statement_next(StatementReader *reader, AsmStatement *statement);
/* Whether the label just read is followed by data, and by no code before the next label. */
bool statement_data_follows(const StatementReader *reader);
/* Steps over lines up to the next that may change the section or name a source file. Most of a file
 * with debug information is read this way. */
void statement_skip_section(StatementReader *reader);

/* Takes the next operand of a directive, with its quotes if it has any, and a comma after it. */
Str statement_take_operand(Str *rest);
/* The function that a directive starts with no label: PTX's `.func` and `.entry`, or an XCOFF
 * `.csect` of its own. Else empty. */
Str statement_function_name(const AsmStatement *statement);
/* The name in a `.section` directive whose flags say that it holds code; else empty. */
Str statement_code_section(const AsmStatement *statement);

typedef struct {
    uint64_t file;
    uint32_t line, column;
    /* LLVM's comment on where the code was inlined: `@[ a.c:3:5 @[ b.c:9:1 ] ]`, or empty. */
    Str callers;
} SourceLocation;

/* Reads a `.loc` or a `.cv_loc`. */
bool statement_source_location(const AsmStatement *statement, SourceLocation *location);
/* Takes the outermost call from `callers`. False when there are no more. */
bool source_location_take_caller(Str *callers, Str *file, uint32_t *line, uint32_t *column);
