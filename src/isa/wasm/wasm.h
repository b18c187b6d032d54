/* What WebAssembly's tables share. */
#pragma once

#include "isa/syntax/dialect.h"

#define WASM_INTEGERS "{i32,i64}."
#define WASM_FLOATS "{f32,f64}."
#define WASM_INTEGER_LANES "{i8x16,i16x8,i32x4,i64x2}."
#define WASM_FLOAT_LANES "{f16x8,f32x4,f64x2}."
#define WASM_LANES "{i8x16,i16x8,i32x4,i64x2,f16x8,f32x4,f64x2}."

extern const Description wasm_descriptions[];
