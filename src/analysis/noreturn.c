#include "analysis/noreturn.h"

#include "names/demangle.h"

/* Only names that a standard or a runtime reserves, and that it declares never to return. */
static const char *const runtime_symbols[] = {
    /* C and POSIX */
    "abort",
    "exit",
    "_exit",
    "_Exit",
    "quick_exit",
    "thrd_exit",
    "pthread_exit",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "__longjmp_chk",
    "__assert",
    "__assert_fail",
    "__assert_func",
    "__assert_perror_fail",
    "__assert_rtn",
    "__stack_chk_fail",
    "__stack_chk_fail_local",
    "__chk_fail",
    "__fortify_fail",
    "__libc_start_main",
    "__pthread_unwind_next",
    /* The C++ ABI */
    "_Unwind_Resume",
    "__cxa_throw",
    "__cxa_rethrow",
    "__cxa_bad_cast",
    "__cxa_bad_typeid",
    "__cxa_call_terminate",
    "__cxa_call_unexpected",
    "__cxa_end_cleanup",
    "__cxa_pure_virtual",
    "__cxa_deleted_virtual",
    "__cxa_throw_bad_array_new_length",
    "__clang_call_terminate",
};

/* The same for the standard libraries of C++ and Rust, by qualified name: C++'s have overloads, and
 * Rust's symbols have a hash. */
static const char *const library_functions[] = {
    "std::terminate",
    "std::unexpected",
    "std::rethrow_exception",
    "std::__glibcxx_assert_fail",
    "std::__throw_bad_alloc",
    "std::__throw_bad_array_new_length",
    "std::__throw_bad_cast",
    "std::__throw_bad_exception",
    "std::__throw_bad_function_call",
    "std::__throw_bad_optional_access",
    "std::__throw_bad_typeid",
    "std::__throw_bad_variant_access",
    "std::__throw_domain_error",
    "std::__throw_future_error",
    "std::__throw_invalid_argument",
    "std::__throw_ios_failure",
    "std::__throw_length_error",
    "std::__throw_logic_error",
    "std::__throw_out_of_range",
    "std::__throw_out_of_range_fmt",
    "std::__throw_overflow_error",
    "std::__throw_range_error",
    "std::__throw_regex_error",
    "std::__throw_runtime_error",
    "std::__throw_system_error",
    "std::__throw_underflow_error",
    "std::__1::__libcpp_verbose_abort",
    "std::__1::__throw_runtime_error",
    "std::__1::__throw_system_error",
    "alloc::alloc::handle_alloc_error",
    "alloc::raw_vec::capacity_overflow",
    "alloc::raw_vec::handle_error",
    "core::cell::panic_already_borrowed",
    "core::cell::panic_already_mutably_borrowed",
    "core::option::expect_failed",
    "core::option::unwrap_failed",
    "core::result::unwrap_failed",
    "core::slice::index::slice_end_index_len_fail",
    "core::slice::index::slice_end_index_overflow_fail",
    "core::slice::index::slice_index_fail",
    "core::slice::index::slice_index_order_fail",
    "core::slice::index::slice_start_index_len_fail",
    "core::slice::index::slice_start_index_overflow_fail",
    "core::slice::copy_from_slice_impl::len_mismatch_fail",
    "core::slice::sort::shared::smallsort::panic_on_ord_violation",
    "core::str::slice_error_fail",
    "core::panicking::assert_failed",
    "core::panicking::assert_failed_inner",
    "core::panicking::panic",
    "core::panicking::panic_bounds_check",
    "core::panicking::panic_cannot_unwind",
    "core::panicking::panic_display",
    "core::panicking::panic_explicit",
    "core::panicking::panic_fmt",
    "core::panicking::panic_in_cleanup",
    "core::panicking::panic_misaligned_pointer_dereference",
    "core::panicking::panic_nounwind",
    "core::panicking::panic_nounwind_fmt",
    "core::panicking::panic_null_pointer_dereference",
    "core::panicking::panic_const::panic_const_add_overflow",
    "core::panicking::panic_const::panic_const_sub_overflow",
    "core::panicking::panic_const::panic_const_mul_overflow",
    "core::panicking::panic_const::panic_const_div_overflow",
    "core::panicking::panic_const::panic_const_rem_overflow",
    "core::panicking::panic_const::panic_const_neg_overflow",
    "core::panicking::panic_const::panic_const_shl_overflow",
    "core::panicking::panic_const::panic_const_shr_overflow",
    "core::panicking::panic_const::panic_const_div_by_zero",
    "core::panicking::panic_const::panic_const_rem_by_zero",
    "core::panicking::panic_const::panic_const_async_fn_resumed",
    "core::panicking::panic_const::panic_const_async_fn_resumed_panic",
    "std::panic::resume_unwind",
    "std::panicking::begin_panic",
    "std::process::abort",
    "std::process::exit",
    "std::thread::local::panic_access_error",
};

static bool is_among(Str name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (str_is(name, names[i])) return true;
    return false;
}

/* Demangling is dear, so this passes over the symbols that can't be in `library_functions`. */
static bool may_be_of_library(Str symbol) {
    static const char *const starts[] = {"_ZSt",      "_ZNSt3__1", "_ZN4core",
                                         "_ZN5alloc", "_ZN3std",   "_R"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (str_starts_with(symbol, starts[i])) return true;
    return false;
}

static bool name_never_returns(Str symbol, Buffer *scratch) {
    if (!may_be_of_library(symbol))
        return is_among(symbol, runtime_symbols, COUNT_OF(runtime_symbols));
    scratch->size = 0;
    demangle(scratch, symbol, DEMANGLE_NAME_ONLY);
    Str name = buffer_view(scratch);
    name = str_take(name, str_find(name, STR("::<"))); /* Rust's generic arguments */
    return is_among(name, library_functions, COUNT_OF(library_functions));
}

/* A compiler puts a literal pool or a table only where control does not come. */
static bool is_followed_by_pool(const Listing *listing, const FunctionExtent *function,
                                uint32_t call) {
    bool has_label = false;
    for (uint32_t i = call + 1; i < function->code_end; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->kind == STRATA_LINE_DATA) return has_label && !syntax_is_x86(listing->syntax);
        if (line_is_counted(line)) break;
        has_label |= line->kind == STRATA_LINE_LABEL;
    }
    return false;
}

bool mark_noreturn_calls(Listing *listing, const FunctionExtent *function) {
    Buffer scratch = {0};
    for (uint32_t i = function->first_line; i < function->code_end; i++) {
        Line *line = &listing->lines.items[i];
        if (line->flow != FLOW_CALL || !(line->flags & LINE_MACHINE)) continue;
        if (is_followed_by_pool(listing, function, i) ||
            (line->callee != STRATA_NONE &&
             name_never_returns(str_of(listing->callees.items[line->callee]), &scratch)))
            line->flags |= LINE_NEVER_RETURNS;
    }
    bool has_memory = !scratch.failed;
    buffer_deinit(&scratch);
    return has_memory;
}
