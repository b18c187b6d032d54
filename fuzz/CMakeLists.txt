add_library(fuzz_targets STATIC target.c addresses.c comparison.c texts.c)
target_include_directories(fuzz_targets PUBLIC .)
target_link_libraries(fuzz_targets PUBLIC strata_core)

# Always declared, so that the linter knows how it is compiled; only `make fuzz` builds it.
add_executable(fuzzer EXCLUDE_FROM_ALL libfuzzer.c)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
