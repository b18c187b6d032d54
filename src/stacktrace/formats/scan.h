/* The steps that the readers of log formats share. Each format is found by its most distinctive
 * part and read outwards from there, so whatever a logger put before it does not matter. */
#pragma once

#include "stacktrace/logged_frame.h"

bool has_marker(Str text, const char *marker);
/* Steps `rest` past the next `marker`, and sets `before` to all of `line` that precedes it. */
bool seek_marker(Str line, Str *rest, const char *marker, Str *before);
/* Finds "#N " in `s`, and leaves what follows it. `start` is where the # is. */
bool seek_frame_number(Str *s, const char **start, uint64_t *number);

/* These take the longest run of characters of a class from one end of `s`. */
Str take_first(Str *s, bool (*belongs)(char));
Str take_last(Str *s, bool (*belongs)(char));
bool drop_last(Str *s, const char *suffix);
/* Takes what follows the last unclosed parenthesis from the end of `s`, and drops that too. */
bool take_parenthesized(Str *s, Str *inside);
/* Takes a decimal number that is a word of its own from the end of `s`. */
bool take_last_number(Str *s, uint64_t *number);

bool is_log_word_char(char c);
bool is_log_path_char(char c);
bool is_hex_char(char c);
bool starts_path(Str s);
/* Whether the name has the extension of a program, library or PDB for Windows, in any case. */
bool is_windows_file(Str name);

/* Hexadecimal, with or without 0x: printf's "%#x" writes zero with none. */
bool consume_log_number(Str *s, uint64_t *value);
LoggedBuild leading_build_id(Str s);
/* Whether the last word is a name of the program counter, as in "RIP: " or "(pc ". */
bool ends_with_program_counter(Str before);
/* Whether a line ends as "main.c:12" does. */
bool ends_with_line_number(Str line);

/* Takes the ARCH of FILE:ARCH, which names a slice of a universal file. Empty if there is none. */
Str take_architecture(Str *path);
/* A path, less the " (deleted)" that Linux adds. */
LoggedModule module_at_path(Str path);
/* Sets the frame's module to the path that `before` ends with. False if there is none. */
bool take_module(Str before, LoggedFrame *logged);
