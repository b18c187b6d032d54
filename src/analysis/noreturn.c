/* The evidence here is the callee's exact name, and what the compiler put after the call. A trap
 * or the end of a section there needs no mark, since it ends the path by itself. */
#include "analysis/noreturn.h"

#include "base/text/word_set.h"
#include "names/names.h"

/* Only names that a standard or a runtime reserves, and that it declares never to return. */
static const char runtime_symbols[] =
    "abort exit _exit _Exit quick_exit thrd_exit pthread_exit longjmp _longjmp siglongjmp "
    "__longjmp_chk __assert __assert_fail __assert_func __assert_perror_fail __assert_rtn "
    "__stack_chk_fail __stack_chk_fail_local __chk_fail __fortify_fail __libc_start_main "
    "__pthread_unwind_next _Unwind_Resume __cxa_throw __cxa_rethrow __cxa_bad_cast "
    "__cxa_bad_typeid "
    "__cxa_call_terminate __cxa_call_unexpected __cxa_end_cleanup __cxa_pure_virtual "
    "__cxa_deleted_virtual __cxa_throw_bad_array_new_length __clang_call_terminate";

/* The functions of the C++ and Rust standard libraries that never return. They go by qualified
 * name, since C++'s have overloads, and Rust's symbols have a hash. */
static const struct {
    const char *scope, *names;
} library_functions[] = {
    {"std::",
     "terminate unexpected rethrow_exception __glibcxx_assert_fail __throw_bad_alloc "
     "__throw_bad_array_new_length __throw_bad_cast __throw_bad_exception "
     "__throw_bad_function_call __throw_bad_optional_access __throw_bad_typeid "
     "__throw_bad_variant_access __throw_domain_error __throw_future_error "
     "__throw_invalid_argument __throw_ios_failure __throw_length_error __throw_logic_error "
     "__throw_out_of_range __throw_out_of_range_fmt __throw_overflow_error __throw_range_error "
     "__throw_regex_error __throw_runtime_error __throw_system_error __throw_underflow_error"},
    {"std::__1::", "__libcpp_verbose_abort __throw_runtime_error __throw_system_error"},
    {"std::", "panic::resume_unwind panicking::begin_panic process::abort process::exit "
              "thread::local::panic_access_error"},
    {"alloc::", "alloc::handle_alloc_error raw_vec::capacity_overflow raw_vec::handle_error"},
    {"core::",
     "cell::panic_already_borrowed cell::panic_already_mutably_borrowed option::expect_failed "
     "option::unwrap_failed result::unwrap_failed str::slice_error_fail "
     "slice::copy_from_slice_impl::len_mismatch_fail "
     "slice::sort::shared::smallsort::panic_on_ord_violation"},
    {"core::slice::index::",
     "slice_index_fail slice_index_order_fail slice_start_index_len_fail slice_end_index_len_fail "
     "slice_start_index_overflow_fail slice_end_index_overflow_fail"},
    {"core::panicking::",
     "assert_failed assert_failed_inner panic panic_bounds_check panic_cannot_unwind panic_display "
     "panic_explicit panic_fmt panic_in_cleanup panic_misaligned_pointer_dereference "
     "panic_nounwind panic_nounwind_fmt panic_null_pointer_dereference"},
    {"core::panicking::panic_const::panic_const_",
     "add_overflow sub_overflow mul_overflow div_overflow rem_overflow neg_overflow shl_overflow "
     "shr_overflow div_by_zero rem_by_zero async_fn_resumed async_fn_resumed_panic"},
};

static bool name_never_returns(Str symbol, Buffer *scratch) {
    /* Demangling is dear, so it is kept to the symbols that may be of those libraries. A saved
     * listing's may have been demangled already. */
    if (!word_matches(symbol,
                      "_ZSt* _ZNSt3__1* _ZN4core* _ZN5alloc* _ZN3std* _R* std::* core::* alloc::*"))
        return word_matches(symbol, runtime_symbols);
    scratch->size = 0;
    name_append_bare(scratch, symbol);
    for (size_t i = 0; i < COUNT_OF(library_functions); i++) {
        Str rest = buffer_view(scratch);
        if (str_consume(&rest, library_functions[i].scope) &&
            word_matches(rest, library_functions[i].names))
            return true;
    }
    return false;
}

/* Whether a literal pool or a table follows a call. That shows that the call never returns, since a
 * compiler puts data only where control does not come. */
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

bool mark_noreturn_calls(Analyzer *analyzer, const FunctionExtent *function) {
    Listing *listing = analyzer->listing;
    for (uint32_t i = function->first_line; i < function->code_end; i++) {
        Line *line = &listing->lines.items[i];
        if (line->flow != FLOW_CALL || !(line->flags & LINE_MACHINE)) continue;
        if (is_followed_by_pool(listing, function, i)) line->flags |= LINE_NEVER_RETURNS;
        if (line->callee == STRATA_NONE) continue;
        const char *callee = listing->callees.items[line->callee];
        bool is_new;
        MapValue *verdict = map_insert(&analyzer->noreturn_names, (uintptr_t)callee, &is_new);
        if (!verdict) return false;
        if (is_new) verdict->number = name_never_returns(str_of(callee), &analyzer->scratch);
        if (verdict->number) line->flags |= LINE_NEVER_RETURNS;
    }
    return !analyzer->scratch.failed;
}
