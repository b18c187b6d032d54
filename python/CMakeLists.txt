# The extension has the library inside it, and keeps to the stable ABI of Python 3.11. With links to
# the package's other files, it is laid out so that PYTHONPATH=build/python finds it.
find_path(PYTHON_HEADERS Python.h PATH_SUFFIXES python3.11 python3.12 python3.13 python3.14)
if(NOT PYTHON_HEADERS)
    message(FATAL_ERROR "Headers are missing: install python3-dev, or give -DSTRATA_PYTHON=OFF.")
endif()
set(package ${CMAKE_CURRENT_BINARY_DIR}/strata)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(strata_python MODULE ${sources})
target_include_directories(strata_python PRIVATE .)
target_include_directories(strata_python SYSTEM PRIVATE ${PYTHON_HEADERS})
target_compile_definitions(strata_python PRIVATE Py_LIMITED_API=0x030b0000)
target_compile_options(strata_python PRIVATE -Wconversion -Wshadow -Wmissing-prototypes -Wvla)
target_link_libraries(strata_python PRIVATE strata_core)
target_link_options(strata_python PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
set_target_properties(strata_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
    LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/strata strata/*.py)
foreach(module IN LISTS modules)
    cmake_path(GET module PARENT_PATH folder)
    file(MAKE_DIRECTORY ${package}/${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/strata/${module} ${package}/${module} SYMBOLIC)
endforeach()

# What setup.py puts into the wheel, and the .deb lacks.
set(into_wheel DESTINATION strata COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS strata_python ${into_wheel})
if(TARGET strata_disassembler)
    install(TARGETS strata_disassembler ${into_wheel})
    add_dependencies(strata_python strata_disassembler)
    set_target_properties(strata_python PROPERTIES BUILD_RPATH ${PROJECT_BINARY_DIR}/lib/strata
        INSTALL_RPATH $ORIGIN)
endif()
