/* Diffs of written and generated assembly. A program is made with variables and numbered places,
 * so the test knows which renderings are one program and which are not. */
#include "listing/listings.h"

#include <strata/compare.h>

/* `;` ends a line, and `|` starts the data. */
static Listing *listing_of(Syntax syntax, const char *text) {
    Listing *listing = listing_create(&(ViewOptions){0}, NULL);
    listing_set_syntax(listing, syntax);
    listing_begin_section(listing, STRATA_SECTION_FUNCTION, STR("f"), STRATA_NONE);
    Str data = str_of(text), code = str_cut(&data, '|');
    while (code.size) listing_add_line(listing, str_trim(str_cut(&code, ';')), STRATA_NONE);
    if (data.size) listing_begin_section(listing, STRATA_SECTION_DATA, (Str){0}, STRATA_NONE);
    while (data.size) listing_add_line(listing, str_trim(str_cut(&data, ';')), STRATA_NONE);
    finish(listing);
    return listing;
}

static void check_each_line_has_one_row(const strata_diff *diff, const Listing *listing,
                                        bool is_before) {
    uint8_t counts[256] = {0};
    assert_true(listing->lines.count < COUNT_OF(counts));
    const strata_diff_row *row;
    for (uint32_t i = 0; (row = strata_diff_row_at(diff, i)); i++)
        counts[MIN(is_before ? row->before : row->after, listing->lines.count)]++;
    for (size_t i = 0; i < listing->lines.count; i++) assert_int_equal(counts[i], 1);
}

/* The number of rows that differ. */
static uint32_t distance(Syntax syntax, bool ignore_registers, const char *old, const char *new) {
    Listing *before = listing_of(syntax, old), *after = listing_of(syntax, new);
    strata_diff_options options = {sizeof options, .ignore_registers = ignore_registers};
    strata_diff *diff = strata_diff_create(before, after, &options, NULL, NULL);
    check_each_line_has_one_row(diff, before, true);
    check_each_line_has_one_row(diff, after, false);
    const strata_change *change = strata_diff_function_at(diff, 0);
    uint32_t count = change->changed + change->removed + change->added;
    assert_int_equal(strata_diff_is_same(diff), count == 0);
    strata_diff_destroy(diff);
    strata_listing_destroy(before);
    strata_listing_destroy(after);
    return count;
}

typedef struct {
    Syntax syntax;
    uint32_t rows; /* that differ */
    const char *before, *after;
} Case;

static void check_cases(const Case *cases, size_t count, bool ignore_registers) {
    for (const Case *c = cases; c < cases + count; c++) {
        uint32_t there = distance(c->syntax, ignore_registers, c->before, c->after);
        uint32_t back = distance(c->syntax, ignore_registers, c->after, c->before);
        if (there != c->rows || back != c->rows)
            fail_msg("%u and %u rows differ, not %u:\n%s\n%s", there, back, c->rows, c->before,
                     c->after);
    }
}

#define INTEL STRATA_SYNTAX_INTEL
#define ATT STRATA_SYNTAX_ATT
#define A64 STRATA_SYNTAX_AARCH64
#define TEXT STRATA_SYNTAX_GENERIC

static void what_counts_as_a_difference(void **state) {
    (void)state;
    static const Case cases[] = {
        {INTEL, 0, "mov eax, DWORD PTR [rdi-16]; ret", "mov eax, dword ptr [rdi - 0x10] # x; ret"},
        {INTEL, 1, "mov eax, [rdi-16]", "mov eax, [rdi+16]"},
        {ATT, 1, "movl $.LC0, %eax|.LC0:; .long 1", "movl .LC0, %eax|.LC0:; .long 1"},
        {INTEL, 1, "call Foo", "call foo"},
        {A64, 0, "adrp x8, lCPI0_0|lCPI0_0:; .long 1", "adrp x8, lCPI3_1|lCPI3_1:; .long 1"},
        {INTEL, 0, "movss xmm0, [LCPI0_0]|LCPI0_0:; .long 1",
         "movss xmm0, [LCPI3_1]|LCPI3_1:; .long 1"},
        {INTEL, 0, "1:; dec edi; jnz 1b; ret", ".L9:; .L4:; dec edi; jnz .L9; ret"},
        {INTEL, 1, ".L1:; inc esi; .L2:; dec edi; jnz .L1",
         ".L1:; inc esi; .L2:; dec edi; jnz .L2"},
        {INTEL, 1, ".L1:; inc esi; dec edi; jnz .L1", "inc esi; .L1:; dec edi; jnz .L1"},
        /* The branch is not blamed for what was put at its target. */
        {INTEL, 1, ".L1:; dec edi; jnz .L1", ".L1:; inc esi; dec edi; jnz .L1"},
        {INTEL, 0, "inc esi; nop; .L1:; jmp .L1; nop", "inc esi; .L1:; jmp .L1"},
        {INTEL, 1, "inc esi; nop; inc edi", "inc esi; inc edi"},
        {INTEL, 0, "inc DWORD PTR n.0[rip]; inc DWORD PTR n.1[rip]",
         "inc DWORD PTR n.5[rip]; inc DWORD PTR n.4[rip]"},
        {INTEL, 1, "inc DWORD PTR n.0[rip]; inc DWORD PTR n.1[rip]",
         "inc DWORD PTR n.5[rip]; inc DWORD PTR n.5[rip]"},
        {INTEL, 1, "call g.constprop.0", "call g.constprop.1"},
        {INTEL, 0, "lea rdi, .LC0[rip]; lea rsi, .LC1[rip]|.LC0:; .long 1; .LC1:; .long 1",
         "lea rdi, .LC7[rip]; lea rsi, .LC7[rip]|.LC7:; .long 1"},
        {INTEL, 0, "lea rdi, .LC0[rip]; lea rsi, .LC1[rip]|.LC0:; .long 1; .LC1:; .long 2",
         "lea rdi, .LC1[rip]; lea rsi, .LC0[rip]|.LC0:; .long 2; .LC1:; .long 1"},
        {INTEL, 1, "jmp [.LT+rax*8]; .L1:; ret; .L2:; ud2|.LT:; .quad .L1; .quad .L2",
         "jmp [.LT+rax*8]; .L1:; ret; .L2:; ud2|.LT:; .quad .L1; .quad .L1"},
        {A64, 0, "adrp x1, g; add x1, x1, :lo12:g; ret", "nop; adr x1, g; ret"},
        {A64, 1, "adrp x1, g; add x1, x1, :lo12:g; ret", "nop; adr x1, h; ret"},
        {A64, 1, "adrp x1, g; add x1, x1, :lo12:g; ret", "nop; adr x2, g; ret"},
        {TEXT, 0, "int x; <bb 2>; _1 = x_3(D) + D.19; goto <bb 2>",
         "int x; <bb 5>; _7 = x_4(D) + D.25; goto <bb 5>"},
        {TEXT, 1, "_1 = a; _2 = b; _3 = _1 - _2", "_1 = a; _2 = b; _3 = _2 - _1"},
        {TEXT, 1, "_1 = step_1 (0)", "_1 = step_2 (0)"},
        {TEXT, 1, "_2 = (_1.0: i32)", "_2 = (_1.1: i32)"},
        {TEXT, 1, "x = 1.5", "x = 1.6"},
    };
    check_cases(cases, COUNT_OF(cases), false);
}

static void what_is_only_an_allocation(void **state) {
    (void)state;
    static const Case cases[] = {
        {INTEL, 0, "push rbx; mov ebx, edi; call g; add eax, ebx; pop rbx; ret",
         "push r12; mov r12d, edi; call g; add eax, r12d; pop r12; ret"},
        {INTEL, 0, "xor ecx, ecx; sete cl; mov [rdi], ecx",
         "xor r8d, r8d; sete r8b; mov [rdi], r8d"},
        {INTEL, 1, "sub edi, esi; mov eax, edi; ret", "sub edi, edx; mov eax, edi; ret"},
        {INTEL, 2, "mov eax, edi; sub eax, esi; ret", "mov eax, esi; sub eax, edi; ret"},
        {INTEL, 1, "mov ecx, [rdi]", "mov rcx, [rdi]"},
        {INTEL, 1, "mov [rdi], al", "mov [rdi], ah"},
        {INTEL, 1, "vaddps xmm0, xmm0, xmm1", "vaddps ymm0, ymm0, ymm1"},
        {INTEL, 1, "mov eax, [rsp+8]", "mov eax, [rbx+8]"},
        {INTEL, 1, "mov edi, 1; mov esi, 2; jmp g", "mov esi, 1; mov edi, 2; jmp g"},
        {INTEL, 1, "mov edi, [rax]; mov esi, [rbx]; cmp edi, esi; jl g; ret",
         "mov esi, [rax]; mov edi, [rbx]; cmp esi, edi; jl g; ret"},
        {INTEL, 1, "mov eax, 1; ret", "mov ecx, 1; ret"},
        {INTEL, 1, "mov eax, 1; mov ecx, 2; cdq", "mov ecx, 1; mov eax, 2; cdq"},
        {INTEL, 1, "movss xmm2, [rdi]; movss xmm3, [rsi]; vfmadd231ss xmm2, xmm0, xmm1",
         "movss xmm2, [rdi]; movss xmm3, [rsi]; vfmadd231ss xmm3, xmm0, xmm1"},
        /* The two agree only until the loop comes round. */
        {INTEL, 1, "mov ecx, 1; .L1:; mov [rdi], ecx; mov ecx, 2; jmp .L1",
         "mov ecx, 1; .L1:; mov [rdi], ecx; mov edx, 2; jmp .L1"},
        {INTEL, 1, "mov ecx, 1; mov edx, 2; jmp [.LT+rsi*8]; .L1:; mov [rdi], ecx|.LT:; .quad .L1",
         "mov edx, 1; mov ecx, 2; jmp [.LT+rsi*8]; .L1:; mov [rdi], ecx|.LT:; .quad .L1"},
        {A64, 0, "ldp w8, w9, [x0]; sub w0, w8, w9; ret", "ldp w3, w2, [x0]; sub w0, w3, w2; ret"},
        {A64, 1, "ldp w8, w9, [x0]; sub w0, w8, w9; ret", "ldp w9, w8, [x0]; sub w0, w8, w9; ret"},
        {A64, 1, "add v0.4s, v0.4s, v1.4s", "add v0.8h, v0.8h, v1.8h"},
        {A64, 1, "mov w8, #1; mov w9, #2; movk w8, #3", "mov w8, #1; mov w9, #2; movk w9, #3"},
        {A64, 0, "adrp x8, g; add x8, x8, :lo12:g; ldr w0, [x8]", "nop; adr x9, g; ldr w0, [x9]"},
        {A64, 1, "str wzr, [x0]", "str w8, [x0]"},
    };
    check_cases(cases, COUNT_OF(cases), true);
}

enum { LENGTH = 40, VARIABLES = 5, REGISTERS = 6, CONSTANTS = 3 };
typedef enum { SET, SUBTRACT, STORE, LOAD_CONSTANT, BRANCH, OPERATION_COUNT } Operation;

typedef struct {
    Operation operation;
    uint64_t variables[2];
    uint64_t number; /* an immediate, a constant or a place */
    bool is_wide;
} Statement;

typedef struct {
    Statement statements[LENGTH];
    uint64_t constants[CONSTANTS];
} Program;

/* In a template, A and B are the two variables, N the number and L its label. */
typedef struct {
    Syntax syntax;
    const char *templates[OPERATION_COUNT];
    const char *registers[2][REGISTERS];
} Cpu;

static const Cpu cpus[] = {
    {INTEL,
     {"mov A, N", "sub A, B", "mov [rdi+N], A", "mov A, [rip+L]", "cmp A, B; jl L"},
     {{"ecx", "r8d", "r9d", "r10d", "r11d", "ebx"}, {"rcx", "r8", "r9", "r10", "r11", "rbx"}}},
    {ATT,
     {"mov $N, A", "sub B, A", "mov A, N(%rdi)", "mov L(%rip), A", "cmp B, A; jl L"},
     {{"%ecx", "%r8d", "%r9d", "%r10d", "%r11d", "%ebx"},
      {"%rcx", "%r8", "%r9", "%r10", "%r11", "%rbx"}}},
    {A64,
     {"mov A, #N", "sub A, A, B", "str A, [x0, #N]", "ldr A, L", "cmp A, B; b.lt L"},
     {{"w4", "w5", "w8", "w9", "w10", "w19"}, {"x4", "x5", "x8", "x9", "x10", "x19"}}},
};

/* It starts by setting each variable. */
static Program random_program(uint64_t *seed) {
    Program program;
    for (uint64_t i = 0; i < CONSTANTS; i++)
        program.constants[i] = 100 * i + random_below(seed, 50);
    for (uint64_t i = 0; i < LENGTH; i++) {
        Operation operation = i < VARIABLES ? SET : (Operation)random_below(seed, OPERATION_COUNT);
        uint64_t first = i < VARIABLES ? i : random_below(seed, VARIABLES);
        uint64_t second = (first + 1 + random_below(seed, VARIABLES - 1)) % VARIABLES;
        uint64_t number = operation == LOAD_CONSTANT
                              ? random_below(seed, CONSTANTS)
                              : VARIABLES + random_below(seed, LENGTH - VARIABLES);
        program.statements[i] = (Statement){operation, {first, second}, number, false};
    }
    return program;
}

static void add_statement(Buffer *out, const Statement *statement, const Cpu *cpu,
                          uint64_t rotation, uint64_t base) {
    const char *const *names = cpu->registers[statement->is_wide];
    for (const char *c = cpu->templates[statement->operation]; *c; c++) {
        if (*c == 'A' || *c == 'B')
            buffer_puts(out, names[(statement->variables[*c == 'B'] + rotation) % REGISTERS]);
        else if (*c == 'N') buffer_decimal(out, statement->number);
        else if (*c != 'L') buffer_char(out, *c);
        else
            buffer_printf(out, ".L%s%lu", statement->operation == BRANCH ? "" : "C",
                          base + statement->number);
    }
    buffer_char(out, ';');
}

/* Labels, padding and the order of data come from `seed`; registers turn by `rotation`. */
static const char *render(const Program *program, const Cpu *cpu, uint64_t rotation,
                          uint64_t *seed) {
    Buffer out = {0};
    uint64_t base = random_below(seed, 1000), first_constant = random_below(seed, CONSTANTS);
    bool is_used[CONSTANTS] = {0};
    for (uint64_t i = 0; i < LENGTH; i++) {
        const Statement *statement = &program->statements[i];
        buffer_printf(&out, "%s.L%lu:;", random_below(seed, 4) ? "" : "nop;", base + i);
        add_statement(&out, statement, cpu, rotation, base);
        if (statement->operation == LOAD_CONSTANT) is_used[statement->number] = true;
    }
    buffer_puts(&out, "ret|");
    for (uint64_t i = 0; i < CONSTANTS; i++) {
        uint64_t which = (first_constant + i) % CONSTANTS;
        if (is_used[which])
            buffer_printf(&out, ".LC%lu:; .long %lu;", base + which, program->constants[which]);
    }
    const char *text = format("%s", buffer_text(&out));
    buffer_deinit(&out);
    return text;
}

static void mutate(Program *program, uint64_t *seed) {
    Statement *statement = &program->statements[VARIABLES + random_below(seed, LENGTH - VARIABLES)];
    uint64_t *variables = statement->variables, first = variables[0], way = random_below(seed, 3);
    if (way == 0) statement->is_wide = true;
    else if (statement->operation == SUBTRACT || (way == 1 && statement->operation == BRANCH))
        variables[0] = variables[1], variables[1] = first;
    else if (statement->operation != LOAD_CONSTANT) statement->number--;
    else if (way == 1) program->constants[statement->number]++;
    else statement->number = (statement->number + 1) % CONSTANTS;
}

static void generated_programs(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 7; round < 300; round++) {
        const Cpu *cpu = &cpus[round % COUNT_OF(cpus)];
        Syntax syntax = cpu->syntax;
        Program program = random_program(&seed), mutant = program;
        mutate(&mutant, &seed);
        uint64_t rotation = 1 + random_below(&seed, REGISTERS - 1);
        const char *original = render(&program, cpu, 0, &seed);
        const char *reallocated = render(&program, cpu, rotation, &seed);
        assert_int_equal(distance(syntax, false, original, render(&program, cpu, 0, &seed)), 0);
        assert_int_equal(distance(syntax, true, original, reallocated), 0);
        assert_true(distance(syntax, false, original, reallocated));
        assert_true(distance(syntax, false, original, render(&mutant, cpu, 0, &seed)));
        assert_true(distance(syntax, true, original, render(&mutant, cpu, rotation, &seed)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_counts_as_a_difference),
        cmocka_unit_test(what_is_only_an_allocation),
        cmocka_unit_test(generated_programs),
    };
    return RUN_TESTS(tests);
}
