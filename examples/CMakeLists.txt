# Each .c file in this folder is a program on the public API.
file(GLOB example_sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS example_sources)
    cmake_path(GET source STEM name)
    add_executable(example_${name} ${source})
    target_link_libraries(example_${name} PRIVATE strata_core)
    set_target_properties(example_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

# The demo and the tutorial compile these themselves. This tells the linter how.
file(GLOB subject_sources CONFIGURE_DEPENDS */*.c)
add_library(example_subjects OBJECT EXCLUDE_FROM_ALL ${subject_sources})
