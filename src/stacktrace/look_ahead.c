#include "stacktrace/look_ahead.h"

#include "stacktrace/clean.h"
#include "stacktrace/formats.h"
#include "stacktrace/headings.h"

/* A frame may be followed by a few lines of its own, such as Rust's inlined calls. */
#define MAX_LINES_BETWEEN_FRAMES 16
#define MAX_STACK_LINES 1024

/* Steps through a copy of the LookAhead's texts. A line lasts until the next is taken. */
static bool next_line(LookAhead *rest, Buffer *scratch, Str *line) {
    for (Str raw; !str_next_line(&rest->cleaned, line);) {
        if (!str_next_line(&rest->following, &raw)) return false;
        scratch->size = 0;
        clean_log_line(str_take(raw, STRATA_MAX_TRACE_LINE), scratch);
        buffer_char(scratch, '\n');
        rest->cleaned = buffer_view(scratch);
    }
    rest->line_number++;
    return true;
}

/* A report may be cut short, and the next one's list is of another process. */
static void read_module_list(LookAhead *ahead, const ModuleList *list, ModuleFinder *finder) {
    LookAhead rest = *ahead;
    finder->images.count = 0;
    bool is_in_list = false, has_begun = false;
    for (Str line;
         next_line(&rest, &ahead->scratch, &line) && !has_marker(line, list->report_start);) {
        ModuleNote note;
        if (!is_in_list) {
            is_in_list = has_marker(line, list->heading);
        } else if (list->read(line, &note)) {
            finder_note(finder, note);
            has_begun = true;
        } else if (has_begun && (str_trim(line).size == 0 || str_ends_with(str_trim(line), ":"))) {
            break;
        }
    }
    ahead->list_end = rest.line_number;
}

/* Returns whether the line has frames in that format. */
static bool add_frames(Str line, LogFormat format, FrameResolver *resolver) {
    FrameScanner scanner = {.line = line};
    bool has_any = false;
    for (LoggedFrame logged; frame_scanner_next(&scanner, &logged);) {
        if (logged.format != format) continue;
        has_any = true;
        if (frame_needs_stack(&logged)) resolver_add_to_stack(resolver, &logged);
        call_tally_add(&resolver->tally, &resolver->finder, &logged);
    }
    return has_any;
}

static void read_stack(LookAhead *ahead, LogFormat format, FrameResolver *resolver) {
    LookAhead rest = *ahead;
    resolver_begin_stack(resolver);
    call_tally_begin_stack(&resolver->tally);
    Str line = ahead->line;
    do {
        if (add_frames(line, format, resolver)) ahead->stack_end = rest.line_number;
    } while (rest.line_number - ahead->line_number < MAX_STACK_LINES &&
             rest.line_number - ahead->stack_end < MAX_LINES_BETWEEN_FRAMES &&
             next_line(&rest, &ahead->scratch, &line) && !has_report_start(line));
}

void look_ahead_for(LookAhead *ahead, const LoggedFrame *logged, FrameResolver *resolver) {
    const ModuleList *list = module_list_of(logged->format);
    if (list && !logged->is_doubtful && ahead->line_number > ahead->list_end)
        read_module_list(ahead, list, &resolver->finder);
    if ((frame_needs_stack(logged) || call_tally_wants(logged)) &&
        ahead->line_number > ahead->stack_end)
        read_stack(ahead, logged->format, resolver);
    resolver->finder.arena.failed |= ahead->scratch.failed;
}
