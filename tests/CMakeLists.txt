strata_require(CMOCKA_LIBRARY libcmocka-dev cmocka)

# Any other .c file, outside fixtures/, is a helper that tests share.
file(GLOB helper_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.c)
list(FILTER helper_sources EXCLUDE REGEX "^fixtures/|_test\\.c$")
add_library(test_support STATIC ${helper_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC strata_core ${CMOCKA_LIBRARY})
target_compile_definitions(test_support PUBLIC
    PROJECT_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}")

# FOLDER/NAME_test.c is the CTest test FOLDER/NAME, and the target FOLDER_NAME_test.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
if(STRATA_SANITIZE)
    # These need the library as it is installed, and nobody ships a sanitized one.
    list(FILTER test_sources EXCLUDE REGEX "^(docs|packaging|released)/|^python/package")
endif()
if(NOT STRATA_WEB)
    list(FILTER test_sources EXCLUDE REGEX "^(docs|released|server)/")
endif()
if(NOT TARGET strata_python)
    list(FILTER test_sources EXCLUDE REGEX "^python/")
endif()
# ThreadSanitizer runs only those in which threads share something. The target `tests` builds them.
# A sanitized_test.c is compiled in any build, for the lint's sake, but is run only with a sanitizer.
set(wanted .)
if(STRATA_SANITIZE STREQUAL thread)
    set(wanted "/threads$|^codec/|^(base/process|cache/cache|project/caching|server/relink|symbolize/resume)$")
endif()
add_custom_target(tests DEPENDS programs)
foreach(source IN LISTS test_sources)
    string(REGEX REPLACE "_test\\.c$" "" name ${source})
    string(REPLACE "/" "_" target ${name}_test)
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE test_support)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    if(name MATCHES ${wanted} AND (STRATA_SANITIZE OR NOT name MATCHES "/sanitized$"))
        add_dependencies(tests ${target})
        add_test(NAME ${name} COMMAND ${target})
        set_tests_properties(${name} PROPERTIES TIMEOUT 600)
    endif()
endforeach()

foreach(target python_package_test python_sanitized_test)
    if(TARGET ${target})
        add_dependencies(${target} strata_python)
    endif()
endforeach()
target_link_libraries(fuzz_replay_test PRIVATE fuzz_targets)
# What memory/allocator.c and memory/playback.c stand in for.
set(allocators malloc calloc realloc reallocarray aligned_alloc strdup strndup mmap munmap
    arena_allocate arena_allocate_zeroed arena_duplicate arena_text arena_str arena_printf)
list(TRANSFORM allocators PREPEND LINKER:--wrap=)
foreach(target fuzz_replay_test memory_api_test memory_formats_test memory_frontend_test
        memory_inputs_test)
    target_link_options(${target} PRIVATE ${allocators})
endforeach()
target_link_options(memory_inputs_test PRIVATE LINKER:--wrap=program_run)

# The page is the same in every build, so the browsers are run on it once.
if(STRATA_WEB AND NOT STRATA_SANITIZE)
    add_test(NAME web/browser COMMAND ${NPM} --prefix ${PROJECT_SOURCE_DIR}/web --silent test)
    set_tests_properties(web/browser PROPERTIES TIMEOUT 900 ENVIRONMENT STRATA=$<TARGET_FILE:strata>)
endif()
