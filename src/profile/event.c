#include "profile/event.h"

static bool are_modifiers(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (!strchr(":ukhpPGHSDIWebR", text.data[i])) return false;
    return true;
}

/* NAME[:MODIFIERS], NAME/TERMS/[MODIFIERS] or PMU/[NAME,]TERMS/[MODIFIERS] */
EventName event_name_parse(Str text) {
    EventName event = {.name = text};
    size_t end = str_find_last_char(text, str_contains(text, "/") ? '/' : ':');
    if (end != STR_NONE && are_modifiers(str_skip(text, end + 1)))
        event = (EventName){str_take(text, end), str_skip(text, end + 1)};
    Str terms = event.name, outer = str_cut(&terms, '/'), first = str_cut(&terms, ',');
    if (first.size && !str_contains(first, "=")) event.name = first;
    else if (!str_starts_with(first, "event=") && !str_starts_with(first, "config="))
        event.name = outer;
    return event;
}

bool event_counts_in(EventName event, char mode) {
    bool is_limited = str_contains(event.modifiers, "u") || str_contains(event.modifiers, "k") ||
                      str_contains(event.modifiers, "h");
    return !is_limited || str_find_char(event.modifiers, mode) != STR_NONE;
}
