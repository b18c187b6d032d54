/* WebAssembly, as LLVM prints it. A pattern may list an operation for a type that lacks it. */
#include "isa/wasm/wasm.h"

#include "isa/syntax/classify.h"
#include "isa/syntax/scanner.h"

static const MnemonicRow mnemonics[] = {
    {OP_CALL, TAKES_SYMBOL, .words = "call"},
    {OP_CALL, INDIRECT, .words = "call_{indirect,ref}"},
    {OP_JUMP, 0, .words = "br"},
    {OP_JUMP, TAKES_SYMBOL, .words = "return_call"},
    {OP_JUMP, INDIRECT, .words = "br_table return_call_{indirect,ref}"},
    {OP_BRANCH, 0, .words = "br_if if br_on_{null,non_null,cast,cast_fail}"},
    {OP_RETURN, 0, .words = "return end_function"},
    {OP_TRAP, 0, .words = "unreachable {,re}throw throw_ref"},
    {OP_NOP, 0, .words = "nop"},

    {OP_PLAIN, 0,
     .words = "block loop else try{,_table} catch{,_ref,_all,_all_ref} delegate "
              "end{,_block,_loop,_if,_try,_try_table} drop "
              "{,i32.,i64.,f32.,f64.,funcref.,externref.,exnref.}select local.{get,set,tee} "
              "global.{get,set} memory.{size,grow,copy,fill,init} {data,elem}.drop "
              "table.{get,set,size,grow,fill,copy,init} "
              "ref.{null,null_func,null_extern,null_exn,is_null,func,test} "
              "{i32,i64,f32,f64}.{const,load,store} f32.{load,store}_f16"},
    {OP_PLAIN, 0,
     .words = WASM_INTEGERS
     "{add,sub,mul,and,or,xor,shl,rotl,rotr,clz,ctz,popcnt,eqz,eq,ne} " WASM_INTEGERS
     "{div,rem,shr,lt,le,gt,ge,load8,load16,load32}_{s,u} " WASM_INTEGERS
     "store{8,16,32} " WASM_INTEGERS "extend{8,16,32}_s i32.wrap_i64 "
     "i64.extend_i32_{s,u} i64.{add128,sub128,mul_wide_s,mul_wide_u} " WASM_INTEGERS
     "reinterpret_f{32,64} " WASM_FLOATS "reinterpret_i{32,64}"},
    {OP_PLAIN, 0,
     .words = "atomic.fence memory.atomic.{notify,wait32,wait64} " WASM_INTEGERS
              "atomic.{load,load8_u,load16_u,load32_u,store,store8,store16,store32} " WASM_INTEGERS
              "atomic.rmw.{add,sub,and,or,xor,xchg,cmpxchg} " WASM_INTEGERS
              "atomic.rmw{8,16,32}.{add,sub,and,or,xor,xchg,cmpxchg}_u"},
    {OP_SCALAR, 0,
     .words = WASM_FLOATS
     "{add,sub,mul,div,sqrt,min,max,abs,neg,copysign,ceil,floor,trunc,nearest} " WASM_FLOATS
     "{eq,ne,lt,le,gt,ge} " WASM_FLOATS "convert_i{32,64}_{s,u} " WASM_INTEGERS
     "trunc{,_sat}_f{32,64}_{s,u} f32.demote_f64 f64.promote_f32"},

    {OP_INFRASTRUCTURE, ONE_ELEMENT,
     .words = WASM_LANES "{extract_lane,extract_lane_s,extract_lane_u,replace_lane} "
                         "v128.{load,store}{8,16,32,64}_lane v128.load{32,64}_zero"},
    {OP_INFRASTRUCTURE, 0,
     .words = "v128.{const,load,store,select,bitselect} v128.load{8,16,32,64}_splat "
              "{v128,i16x8,i32x4,i64x2}.load{8x8,16x4,32x2}_{s,u} " WASM_LANES "splat "
              "i8x16.{shuffle,swizzle,relaxed_swizzle} " WASM_INTEGER_LANES
              "{bitmask,relaxed_laneselect} "
              "{i8x16,i16x8}.narrow_{i16x8,i32x4}_{s,u} " WASM_INTEGER_LANES
              "extend_{low,high}_{i8x16,i16x8,i32x4}_{s,u}"},
    {OP_PACKED, 0,
     .words = "v128.{and,andnot,or,xor,not,any_true} " WASM_LANES
              "{add,sub,mul,abs,neg,eq,ne} " WASM_INTEGER_LANES
              "{shl,all_true,popcnt,avgr_u} " WASM_INTEGER_LANES
              "{shr,min,max,lt,le,gt,ge,add_sat,sub_sat}_{s,u} " WASM_INTEGER_LANES
              "{extmul_low,extmul_high,extadd_pairwise}_{i8x16,i16x8,i32x4}_{s,u} "
              "i16x8.{q15mulr_sat_s,relaxed_q15mulr_s,relaxed_dot_i8x16_i7x16_s} "
              "i32x4.{dot_i16x8_s,relaxed_dot_i8x16_i7x16_add_s} " WASM_FLOAT_LANES
              "{div,sqrt,min,max,pmin,pmax,ceil,floor,trunc,nearest,lt,le,gt,ge,madd,nmadd}"
              " " WASM_FLOAT_LANES "relaxed_{madd,nmadd,min,max} "
              "i32x4.{trunc_sat,relaxed_trunc}_{f32x4_s,f32x4_u,f64x2_s_zero,f64x2_u_zero} "
              "{i16x8.trunc_sat_f16x8,f16x8.convert_i16x8,f32x4.convert_i32x4,f64x2.convert_low_"
              "i32x4}_{s,u}"
              " "
              "f32x4.demote_f64x2_zero f64x2.promote_low_f32x4"},
    {0},
};

static void refine(const ScannedInstruction *scanned, Instruction *instruction) {
    instruction_note_width(instruction, scanned, 128);
}

/* Whether a word that is spelled like a keyword is a symbol here. After a typed instruction, such
 * as i32.const, it is, unless `=` follows as in `offset=8`. */
static bool is_symbol(const BareWord *bare) {
    return !str_starts_with(bare->after, "=") && !str_starts_with(bare->mnemonic, ".") &&
           str_contains(bare->mnemonic, ".") && !str_starts_with(bare->mnemonic, "ref.");
}

static const SyntaxSign signs[] = {{".functype", "->"}, {0}};

const Dialect wasm_dialect = {
    .signs = signs,
    .scan_line = scan_assembly,
    .comment_marks = "#",
    .name_marks = ".$",
    .case_sensitive = true,
    .mnemonics = mnemonics,
    .qualifiers = "i32 i64 f32 f64 v128 {func,extern,exn}ref p2align offset align",
    .descriptions = wasm_descriptions,
    .is_symbol = is_symbol,
    .refine = refine,
};
