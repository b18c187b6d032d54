add_compile_options(-Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)

# Every folder but the front ends is the library. Programs and tests link it as an archive, so each
# takes only the files that it uses.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER library_sources EXCLUDE REGEX "^(cli|compat|server)/")
add_library(strata_core STATIC ${library_sources})
target_include_directories(strata_core PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(strata_core PUBLIC ${STRATA_DEPENDENCIES})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(strata ${cli_sources})
target_link_libraries(strata PRIVATE strata_core)

file(GLOB llvm_symbolizer_sources CONFIGURE_DEPENDS compat/llvm_*.c)
add_executable(addr2line compat/addr2line.c compat/common.c)
add_executable(llvm-symbolizer ${llvm_symbolizer_sources} compat/common.c)
foreach(program addr2line llvm-symbolizer)
    target_link_libraries(${program} PRIVATE strata_core ${STRATA_ARCHIVES})
    set_target_properties(${program} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compat)
endforeach()

add_custom_target(programs DEPENDS strata addr2line llvm-symbolizer)
