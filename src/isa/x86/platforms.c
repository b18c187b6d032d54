/* x86's calling conventions, from the System V psABIs, Microsoft's "x64 calling convention", and
 * Go's internal ABI specification. */
#include "isa/syntax/scanner.h"
#include "isa/x86/x86.h"

#define X86_64 "x86_64* amd64"
#define I386 "i386 i486 i586 i686 x86"
#define WINDOWS "windows* win32 mingw* cygwin uefi"
#define SPECIAL " k{0..7} mm{0..7}"

/* al counts a variadic call's vector arguments. */
#define SYSTEM_V                                                                                  \
    .word_size = 8, .integer_arguments = "rdi rsi rdx rcx r8 r9", .float_arguments = "zmm{0..7}", \
    .other_arguments = "rax", .integer_results = "rax rdx", .float_results = "zmm{0,1}",          \
    .preserved = "rbx rbp r{12..15}", .scratch = "r{10,11} r{16..31} zmm{8..31}" SPECIAL

/* Arguments go on the stack, but for regparm, fastcall, thiscall and local functions. */
#define CDECL                                                                                 \
    .word_size = 4, .other_arguments = "rax rcx rdx zmm{0..5}", .integer_results = "rax rdx", \
    .float_results = "zmm0", .preserved = "rbx rbp rsi rdi", .scratch = "zmm{6,7}" SPECIAL

const Platform x86_platforms[] = {
    /* For code whose ABI is not known. System V's argument registers cover those of Windows and
     * i386. */
    {.integer_arguments = "rdi rsi",
     .other_arguments = "rdx rcx r8 r9 rax zmm{0..7}",
     .integer_results = "rax rdx",
     .float_results = "zmm{0,1}",
     .preserved = "rbx rbp r{12..15}",
     .scratch = "r{10,11} r{16..31} zmm{8..31}" SPECIAL},
    {"x86_64", "win64", X86_64, WINDOWS, 8, .integer_arguments = "rcx rdx r8 r9",
     .float_arguments = "zmm{0..3}", .other_arguments = "zmm{4,5}", .integer_results = "rax",
     .float_results = "zmm0", .preserved = "rbx rbp rsi rdi r{12..15} zmm{6..15}",
     .scratch = "r{10,11} r{16..31} zmm{16..31}" SPECIAL},
    {"x86_64", "sysv", X86_64, UNIX_SYSTEMS, SYSTEM_V},
    {"x86_64", NULL, X86_64, SYSTEM_V},
    /* rdx is a closure's context. r14 and zmm15 are fixed. */
    {"x86_64", "go", .word_size = 8, .integer_arguments = "rax rbx rcx rdi rsi r{8..11}",
     .float_arguments = "zmm{0..14}", .other_arguments = "rdx",
     .integer_results = "rax rbx rcx rdi rsi r{8..11}", .float_results = "zmm{0..14}",
     .scratch = "r{12,13,15} zmm{16..31}" SPECIAL},
    {"i386", "win32", I386, WINDOWS, CDECL},
    {"i386", "sysv", I386, UNIX_SYSTEMS, CDECL},
    {"i386", NULL, I386, CDECL},
    {0},
};

/* Takes a word, or one other byte. Empty if it can't be a register. */
static Str take_register_name(const Tokenizer *tokenizer, Str *rest) {
    bool is_marked = str_consume(rest, "%");
    Str name = str_take(*rest, 0);
    while (name.size < rest->size &&
           tokenizer->classes[(uint8_t)rest->data[name.size]] == CLASS_NAME)
        name.size++;
    *rest = str_skip(*rest, MAX(name.size, 1));
    bool is_symbol = str_starts_with(*rest, "[") || str_starts_with(*rest, "@");
    return is_marked == tokenizer->dialect->marked_registers && !is_symbol ? name : (Str){0};
}

/* Tells x86-64 from i386 by a line's registers. Only x86-64 has those of 8 bytes, which settles it.
 * A 4-byte push or stack pointer suggests i386, but settles nothing, since x32's addresses use esp
 * too. */
void x86_note_target(const Tokenizer *tokenizer, const LineStart *line, TargetSigns *signs) {
    if (line->kind != STRATA_TOKEN_INSTRUCTION) return;
    if (str_is(line->text, "retq") || str_is(line->text, "retl"))
        *signs = (TargetSigns){str_is(line->text, "retq") ? "x86_64" : "i386", .is_settled = true};
    for (Str rest = str_take(line->rest, str_find_char(line->rest, '#'));
         rest.size && !signs->is_settled;) {
        Str name = take_register_name(tokenizer, &rest);
        const Word *word = name.size ? find_register(tokenizer, name) : NULL;
        if (!word || !(word->roles & ROLES_INTEGER)) continue;
        if (word->bytes == 8) *signs = (TargetSigns){"x86_64", .is_settled = true};
        else if (word->roles & ROLE_STACK || str_starts_with(line->text, "push"))
            signs->cpu = "i386";
    }
}
