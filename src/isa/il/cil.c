/* .NET IL, as monodis and ikdasm print it. The opcodes are those of ECMA-335, partition III; what
 * follows a dot is a short form, a type or a constant. */
#include "isa/syntax/scanner.h"

static const MnemonicRow mnemonics[] = {
    {OP_CALL, 0, .words = "call callvirt newobj"},
    {OP_CALL, INDIRECT, .words = "calli"},
    {OP_JUMP, 0, .words = "br leave jmp"},
    {OP_JUMP, INDIRECT, .words = "end{finally,fault,filter}"},
    {OP_BRANCH, 0, .words = "br{true,false,null,zero,inst} b{eq,ne,ge,gt,le,lt}"},
    {OP_BRANCH, INDIRECT, .words = "switch"},
    {OP_RETURN, 0, .words = "ret"},
    {OP_TRAP, 0, .words = "{,re}throw"},
    {OP_NOP, 0, .words = "nop"},
    {OP_PLAIN, 0,
     .words =
         "ld{arg,loc,fld,sfld,elem}{,a} st{arg,loc,fld,sfld,elem} {ld,st}{ind,obj} "
         "ld{c,null,str,len,token,ftn,virtftn} dup pop add sub mul div rem neg and or xor not "
         "sh{l,r} "
         "c{eq,gt,lt} conv ckfinite {,un}box castclass isinst newarr {init,cp}{obj,blk} sizeof "
         "localloc arglist mkrefany refany{type,val} break "
         "{constrained,no,readonly,tail,unaligned,volatile}."},
    {0},
};

/* A method is the name after `::`. */
static void find_target(const ScannedInstruction *scanned, Instruction *instruction) {
    instruction->target = NO_TOKEN;
    for (uint32_t i = 0; i < scanned->token_count; i++) {
        const char *text = scanned->line.data + scanned->tokens[i].offset;
        if (scanned->tokens[i].kind == STRATA_TOKEN_IDENTIFIER &&
            str_ends_with(str_between(scanned->line.data, text), "::")) {
            instruction->target = i;
            return;
        }
    }
}

static void refine(const ScannedInstruction *scanned, Instruction *instruction) {
    if (instruction->flow == FLOW_CALL) find_target(scanned, instruction);
}

/* Labels are IL_ and an offset. */
static void scan_line(Scanner *scanner, Instruction *instruction) {
    scan_assembly(scanner, instruction);
    for (uint32_t i = 0; i < scanner_count(scanner); i++) {
        Token *token = scanner_token(scanner, i);
        Str text = {scanner->line + token->offset, token->size};
        if (token->kind == STRATA_TOKEN_IDENTIFIER && str_starts_with(text, "IL_"))
            token->kind = STRATA_TOKEN_LABEL;
    }
}

static const SyntaxSign signs[] = {
    {".assembly ", NULL}, {".method ", NULL}, {".maxstack", NULL}, {"IL_", ":"}, {0}};

const Dialect cil_dialect = {
    .signs = signs,
    .scan_line = scan_line,
    .name_marks = ".$`",
    .case_sensitive = true,
    .quoted_names = true,
    .free_form = true,
    .mnemonics = mnemonics,
    .qualifiers =
        "void bool char string object typedref native unsigned {,u}int{,8,16,32,64} float{32,64} "
        "class valuetype method field instance explicit default vararg unmanaged cdecl stdcall "
        "mod{req,opt} pinned bytearray public private family assembly fam{and,or}assem nested "
        "static virtual abstract sealed final newslot strict hidebysig {,rt}specialname literal "
        "initonly interface auto sequential ansi unicode serializable beforefieldinit extends "
        "implements cil managed runtime internalcall pinvokeimpl {no,aggressive}inlining "
        "synchronized init extern catch finally fault filter handler in out opt true false",
    .stems = stem_before_dot,
    .refine = refine,
};
