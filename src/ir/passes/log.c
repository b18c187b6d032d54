#include "ir/passes/log.h"

#include "base/text/encoding.h"
#include "ir/read/clean.h"
#include "ir/read/read.h"
#include "ir/read/recognize.h"
#include "ir/read/sniff.h"

#include <errno.h>
#include <unistd.h>

#define READ_SIZE (256 * KIB)
/* A banner starts within this many bytes of its line's start. */
#define BANNER_REACH 256

static void dump_deinit(IrDump *dump) {
    buffer_deinit(&dump->pass);
    buffer_deinit(&dump->subject);
    buffer_deinit(&dump->text);
    *dump = (IrDump){0};
}

void ir_log_deinit(IrLog *log) {
    buffer_deinit(&log->window);
    buffer_deinit(&log->prefix);
    buffer_deinit(&log->plain);
    dump_deinit(&log->dump);
    dump_deinit(&log->next);
}

static bool check_piece(const IrLog *log, Str piece, Error *error) {
    if (log->bytes_read == 0 && (!text_check_encoding(piece, log->name, error) ||
                                 !ir_check_not_bytecode(piece, log->name, error)))
        return false;
    return str_find_char(piece, '\0') == STR_NONE ||
           FAIL(error, STRATA_BAD_INPUT, "%s: is not text: it has a NUL", log->name);
}

static Str without_decoration(IrLog *log, Str line) {
    if (!log->may_have_decoration || !ir_may_have_decoration(line)) return line;
    log->plain.size = 0;
    buffer_str(&log->plain, line);
    return log->plain.failed ? line : ir_remove_decoration(log->plain.data, log->plain.size);
}

/* Reads on until `unread` has a whole line, or all that is left. */
static bool fill(IrLog *log, Error *error) {
    Buffer *window = &log->window;
    size_t searched = 0;
    while (log->descriptor >= 0 &&
           str_find_char(str_skip(log->unread, searched), '\n') == STR_NONE) {
        searched = window->size = log->unread.size;
        if (searched && log->unread.data != window->data)
            memmove(window->data, log->unread.data, searched);
        if (searched > IR_MAX_TEXT_SIZE)
            return FAIL(error, STRATA_OVER_LIMIT, "%s: has a line of over 4 GiB", log->name);
        if (!buffer_reserve(window, READ_SIZE)) return FAIL_NO_MEMORY(error);
        ssize_t got = read(log->descriptor, window->data + window->size, READ_SIZE);
        if (got < 0 && errno != EINTR) return FAIL_ERRNO(error, log->name);
        if (got == 0) log->descriptor = -1;
        Str piece = {window->data + window->size, (size_t)MAX(got, 0)};
        if (!check_piece(log, piece, error)) return false;
        log->may_have_decoration |= ir_may_have_decoration(piece);
        window->size += piece.size;
        log->bytes_read += piece.size;
        log->unread = buffer_view(window);
    }
    return true;
}

static Str text_before(Str text, const char *mark) {
    return str_take(text, str_find(text, str_of(mark)));
}

static Str text_after(Str text, const char *mark) {
    size_t at = str_find(text, str_of(mark));
    return at == STR_NONE ? STR("") : str_skip(text, at + strlen(mark));
}

/* banner: ("Dump At Start" | "Dump" ("After" | "Before") PASS | "Pass" PASS | "Deleted After" PASS)
 *         ["on" UNIT [REASON]] "***"
 * One that gives a reason, such as "omitted because no change", has no text after it. */
static void parse_llvm_banner(Str text, IrDump *dump) {
    text = text_before(text, " ***");
    dump->form = STRATA_IR_LLVM;
    dump->has_no_ir = !str_starts_with(text, "Dump ") ||
                      str_ends_with(text, " because no change") ||
                      str_ends_with(text, " filtered out") || str_ends_with(text, "invalidated)");
    if (str_consume(&text, "Dump Before ")) dump->kind = IR_DUMP_BEFORE;
    else if (str_consume(&text, "Dump After ")) dump->kind = IR_DUMP_AFTER;
    else return;
    /* An older pass manager's names have words in them, and end in an argument in brackets. */
    size_t argument = str_find(text, STR(") on "));
    size_t end = str_find(text, STR(" on "));
    if (argument != STR_NONE) end = argument + 1;
    else if (str_ends_with(text, ")") && str_contains(str_take(text, end), " ")) end = text.size;
    buffer_str(&dump->pass, str_take(text, end));
    Str subject = text_before(text_after(text, " in function "), " ");
    if (!subject.size && dump->has_no_ir)
        subject = text_before(text_after(str_skip(text, end), " on "), " omitted because ");
    buffer_str(&dump->subject, subject);
}

/* banner: ("After" | "Before") PASS ["(" ARGUMENT ")"] ["('" OPERATION "' operation" ... ")"] */
static void parse_mlir_banner(Str text, IrDump *dump) {
    dump->form = STRATA_IR_MLIR;
    dump->kind = str_consume(&text, "Before ") ? IR_DUMP_BEFORE : IR_DUMP_AFTER;
    str_consume(&text, "After ");
    buffer_str(&dump->pass, text_before(text_before(text, " //-"), " ('"));
}

/* title: "IRPrinting on" OPERATION ("after" | "before") PASS "pass" | anything */
static void parse_paddle_title(Str text, IrDump *dump) {
    dump->form = STRATA_IR_PIR;
    dump->kind = IR_DUMP_AFTER;
    dump->may_be_report = !str_consume(&text, "IRPrinting on ");
    if (!dump->may_be_report) {
        Str operation = str_cut(&text, ' ');
        if (!str_is(operation, "builtin.module")) buffer_str(&dump->subject, operation);
        if (str_consume(&text, "before ")) dump->kind = IR_DUMP_BEFORE;
        else str_consume(&text, "after ");
        if (str_ends_with(text, " pass")) text.size -= strlen(" pass");
    }
    buffer_str(&dump->pass, text);
}

static const struct {
    const char *mark;
    void (*parse)(Str text, IrDump *dump); /* NULL for the rule above Paddle's title */
} banners[] = {
    {"*** IR ", parse_llvm_banner},
    {"// -----// IR Dump ", parse_mlir_banner},
    {"===---", NULL},
};

/* The first banner shows what a logger puts before each line. */
static void learn_prefix(IrLog *log, Str before) {
    if (log->has_banner) return;
    log->has_banner = true;
    before = str_trim(before);
    while (before.size && strchr(";#/ ", before.data[before.size - 1])) before.size--;
    buffer_str(&log->prefix, before);
}

/* Starts `next` if the line is a banner. */
static bool take_banner(IrLog *log, Str line) {
    Str head = str_take(line, BANNER_REACH);
    /* Most of a module's lines start with `!`, `@` or `%`, and are no banners. Any other line is
     * searched, since a banner may follow a tool's status message that has no line end. */
    if (log->has_banner && strchr("!@%", head.size ? head.data[0] : '!')) return false;
    for (size_t i = 0; i < COUNT_OF(banners); i++) {
        size_t at = str_find_char(head, banners[i].mark[0]);
        if (at == STR_NONE || (at = str_find(head, str_of(banners[i].mark))) == STR_NONE ||
            str_find_char(str_take(line, at), '"') != STR_NONE)
            continue;
        learn_prefix(log, str_take(line, at));
        log->next = (IrDump){.line = log->line, .first_line = log->line};
        if (banners[i].parse)
            banners[i].parse(str_skip(line, at + strlen(banners[i].mark)), &log->next);
        else log->expects = IR_LOG_TITLE;
        return true;
    }
    return false;
}

/* Whether the line is the rest of Paddle's banner. */
static bool continue_banner(IrLog *log, Str line) {
    bool is_title = log->expects == IR_LOG_TITLE;
    if (!is_title && (log->expects != IR_LOG_UNDERLINE || !str_contains(line, "===---"))) {
        /* With no underline, the title was something else, such as a report's. */
        if (log->expects == IR_LOG_UNDERLINE) log->dump.kind = IR_DUMP_START;
        log->expects = IR_LOG_TEXT;
        return false;
    }
    if (is_title) parse_paddle_title(str_trim(line), &log->dump);
    log->expects = is_title ? IR_LOG_UNDERLINE : IR_LOG_TEXT;
    log->dump.first_line = log->line;
    return true;
}

/* Starts `next` if the line begins a second LLVM module within one dump. The tool's own output may
 * follow its last dump in that way, with no banner. */
static bool starts_other_module(IrLog *log, Str line) {
    if (!str_starts_with(line, "; ModuleID = ") ||
        !str_contains(buffer_view(&log->dump.text), "{\n"))
        return false;
    log->next = (IrDump){.form = STRATA_IR_LLVM, .line = log->line, .first_line = log->line - 1};
    buffer_printf(&log->next.text, "%.*s\n", STR_ARG(line));
    return true;
}

/* LLVM can print each pass's change as a diff of blocks, which starts with a sign on its own. */
static bool is_printed_diff(const IrDump *dump) {
    Str text = buffer_view(&dump->text);
    return dump->form == STRATA_IR_LLVM && text.size > 1 && strchr(" +-", text.data[0]) &&
           text.data[1] == '\n' && (str_contains(text, "\n+  ") || str_contains(text, "\n-  "));
}

static bool finish_dump(IrLog *log, Error *error) {
    IrDump *dump = &log->dump;
    if (dump->text.failed || dump->pass.failed || dump->subject.failed || log->prefix.failed ||
        log->plain.failed)
        return FAIL_NO_MEMORY(error);
    Str prefix;
    if (dump->may_be_report && !ir_is_paddle(ir_recognize(buffer_view(&dump->text), &prefix))) {
        dump->kind = IR_DUMP_START;
        dump->text.size = 0;
    }
    return !is_printed_diff(dump) ||
           FAIL(error, STRATA_BAD_INPUT,
                "%s: has diffs in place of dumps; use -print-changed with no =diff", log->name);
}

bool ir_log_next(IrLog *log, IrDump **dump, Error *error) {
    dump_deinit(&log->dump);
    log->dump = log->next;
    log->next = (IrDump){0};
    *dump = log->has_ended ? NULL : &log->dump;
    while (!log->has_ended) {
        Str line;
        if (!fill(log, error)) return false;
        if ((log->has_ended = !str_next_line(&log->unread, &line))) break;
        if (log->line++ == 0) line = str_skip_bom(line);
        if (log->line == 1 && log->descriptor < 0 && log->unread.size == 0 &&
            str_contains(str_trim(line), "\r"))
            return FAIL(error, STRATA_BAD_INPUT,
                        "%s: its lines end in CR alone; convert them to LF", log->name);
        line = ir_strip_prefix(without_decoration(log, line), buffer_view(&log->prefix));
        if (continue_banner(log, line)) continue;
        if (take_banner(log, line) || starts_other_module(log, line)) break;
        if (log->dump.has_no_ir) continue;
        buffer_str(&log->dump.text, line);
        buffer_char(&log->dump.text, '\n');
        if (log->dump.text.size > IR_MAX_TEXT_SIZE)
            return FAIL(error, STRATA_OVER_LIMIT, "%s: has a dump of over 4 GiB", log->name);
    }
    return finish_dump(log, error);
}

/* Whether the first line is IR. Text that has no pass's banner may be a diagnostic, which only
 * quotes IR further down. */
static bool starts_as_ir(Str text) {
    Str line, prefix;
    text = str_trim_left(text);
    if (!str_next_line(&text, &line)) return false;
    return ((line.data[0] == '#' || line.data[0] == '!') && str_contains(line, " = ")) ||
           (ir_recognize(line, &prefix) && !prefix.size);
}

IrForm ir_dump_form(const IrDump *dump) {
    if (dump->form == STRATA_IR_MLIR) return STRATA_IR_MLIR;
    Str text = buffer_view(&dump->text), prefix;
    IrForm form = ir_recognize(text, &prefix);
    if (prefix.size) return STRATA_IR_OWN_FORM;
    if (dump->kind == IR_DUMP_START)
        return ir_is_paddle(form) || starts_as_ir(text) ? form : STRATA_IR_OWN_FORM;
    /* A dump may have no sure sign of its form, and a message after it may have another's. */
    bool fits = dump->form == STRATA_IR_LLVM ? form == STRATA_IR_MACHINE : ir_is_paddle(form);
    return fits ? form : dump->form;
}
