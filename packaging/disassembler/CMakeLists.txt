# LLVM's disassembler for this machine's processor, as a library by itself. All of libLLVM takes
# 17 ms to load, which is two thirds of showing a function; this takes 1. Strata loads libLLVM for
# the other processors.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|i.86)$")
    set(backend X86)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    set(backend AArch64)
else()
    return()
endif()

find_program(LLVM_CONFIG llvm-config HINTS ${LLVM_DEMANGLER_HEADERS}/../bin REQUIRED)
string(TOLOWER ${backend} component)
execute_process(
    COMMAND ${LLVM_CONFIG} --link-static --libfiles ${component}disassembler ${component}desc
    OUTPUT_VARIABLE archives COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(archives UNIX_COMMAND ${archives})
strata_require(ZLIB_LIBRARY zlib1g-dev z)

set(entries LLVMCreateDisasmCPUFeatures LLVMInitialize${backend}TargetInfo
    LLVMInitialize${backend}TargetMC LLVMInitialize${backend}Disassembler)
list(TRANSFORM entries PREPEND LINKER:--undefined=)

add_library(strata_disassembler MODULE version.c)
target_include_directories(strata_disassembler SYSTEM PRIVATE ${LLVM_DEMANGLER_HEADERS})
target_link_libraries(strata_disassembler PRIVATE
    ${archives} ${ZLIB_LIBRARY} ${ZSTD_LIBRARY} -l:libstdc++.a m)
target_link_options(strata_disassembler PRIVATE ${entries} LINKER:--gc-sections,-z,defs
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(strata_disassembler PROPERTIES OUTPUT_NAME strata-llvm-${backend}
    C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${library_folder}/strata)
install(TARGETS strata_disassembler DESTINATION ${CMAKE_INSTALL_LIBDIR}/strata)

# The program and the shared library find it by their run paths, in a tree that may be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR
    BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE libraries_from_programs)
set_target_properties(strata PROPERTIES BUILD_RPATH ${library_folder}/strata
    INSTALL_RPATH $ORIGIN/${libraries_from_programs}/strata)
set_target_properties(strata_shared PROPERTIES BUILD_RPATH ${library_folder}/strata
    INSTALL_RPATH $ORIGIN/strata)
add_dependencies(strata strata_disassembler)
add_dependencies(strata_shared strata_disassembler)
