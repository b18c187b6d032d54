file(GLOB target_sources CONFIGURE_DEPENDS *.c)
list(FILTER target_sources EXCLUDE REGEX "/libfuzzer\\.c$")
add_library(fuzz_targets STATIC ${target_sources})
target_include_directories(fuzz_targets PUBLIC .)
target_link_libraries(fuzz_targets PUBLIC strata_compat)
target_link_options(fuzz_targets INTERFACE LINKER:--wrap=artifact_init)
if(STRATA_SANITIZE MATCHES fuzzer)
    # Only the library's coverage counts.
    target_compile_options(fuzz_targets PRIVATE -fno-sanitize=fuzzer-no-link)
    # Tracing comparisons would take half the time, and words of text are compared by memcmp, which
    # libFuzzer watches anyway.
    file(GLOB_RECURSE text_sources ${PROJECT_SOURCE_DIR}/src/*.c)
    list(FILTER text_sources INCLUDE REGEX
        "/src/(base|names|isa|ir|listing|analysis|render|inputs/(assembly|ir)|reports)/")
    set_source_files_properties(${text_sources} TARGET_DIRECTORY strata_objects
        PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()

# Always declared, so that the linter knows how it is compiled; only `make fuzz` builds it.
add_executable(fuzzer EXCLUDE_FROM_ALL libfuzzer.c)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer LINKER:--wrap=parallel_core_count
    LINKER:--wrap=strata_tokenizer_create LINKER:--wrap=strata_tokenizer_destroy)
