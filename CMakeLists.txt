cmake_minimum_required(VERSION 3.25)
project(strata VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Shows what the compiler made of your code, and takes addresses back to source")

option(STRATA_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(STRATA_WEB "Build `strata open`, whose page needs Node.js" ${PROJECT_IS_TOP_LEVEL})
option(STRATA_PYTHON "Build the Python package" ${PROJECT_IS_TOP_LEVEL})
option(STRATA_WERROR "Treat compiler warnings as errors" OFF)
set(STRATA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE STRATA_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra $<$<BOOL:${STRATA_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)
if(STRATA_SANITIZE)
    # gcc warns about the checks that UBSan inserts, so warnings are left to the ordinary build.
    add_compile_options(-w -O1 -g1 -fsanitize=${STRATA_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${STRATA_SANITIZE})
endif()

include(cmake/Dependencies.cmake)
add_subdirectory(src)
if(NOT STRATA_SANITIZE)
    add_subdirectory(packaging)
endif()
# The interpreter has to be given a sanitizer's runtime, and the tests do that for gcc's ASan.
if(STRATA_PYTHON AND (NOT STRATA_SANITIZE OR
                      (STRATA_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)))
    add_subdirectory(python)
endif()
if(STRATA_TESTS)
    enable_testing()
    add_subdirectory(examples)
    add_subdirectory(fuzz)
    add_subdirectory(tests)
endif()
