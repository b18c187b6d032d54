# The C++ files need no C++ runtime, and the C compiler's driver builds them. So a program that
# links the library, or a project that includes this one, needs only C.
foreach(name llvm_demangler microsoft_demangler)
    add_library(strata_${name} OBJECT names/${name}.cc)
    set_source_files_properties(names/${name}.cc PROPERTIES LANGUAGE C)
    set_property(TARGET strata_${name} PROPERTY C_STANDARD)
    target_include_directories(strata_${name} PRIVATE .)
    target_include_directories(strata_${name} SYSTEM PRIVATE ${LLVM_DEMANGLER_HEADERS})
    target_compile_options(strata_${name} PRIVATE
        -xc++ -std=c++17 -fno-exceptions -fno-rtti -fno-sized-deallocation -fno-sanitize=vptr)
endforeach()

# microsoft_demangler.cc says why it is linked on its own.
target_compile_options(strata_microsoft_demangler PRIVATE -fno-lto -fno-sanitize=all)
set(sealed ${CMAKE_CURRENT_BINARY_DIR}/microsoft_demangler.o)
add_custom_command(OUTPUT ${sealed}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -Wl,--force-group-allocation -o ${sealed}
        $<TARGET_OBJECTS:strata_microsoft_demangler> ${LLVM_DEMANGLER_LIBRARY}
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=llvm_demangle_microsoft ${sealed}
    DEPENDS strata_microsoft_demangler $<TARGET_OBJECTS:strata_microsoft_demangler>
    COMMENT "Linking the demangler of MSVC's names" VERBATIM)
add_custom_target(strata_sealed_demangler DEPENDS ${sealed})
set(STRATA_DEMANGLERS $<TARGET_OBJECTS:strata_llvm_demangler> ${sealed} PARENT_SCOPE)

add_compile_options(-Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)

# Every folder but the front ends is the library. Programs and tests link it as an archive, so each
# takes only the files that it uses.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER library_sources EXCLUDE REGEX "^(cli|compat|server)/")
add_library(strata_objects OBJECT ${library_sources})
target_include_directories(strata_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(strata_objects PUBLIC ${STRATA_DEPENDENCIES})
add_library(strata_core STATIC $<TARGET_OBJECTS:strata_llvm_demangler> ${sealed})
add_dependencies(strata_core strata_sealed_demangler)
target_link_libraries(strata_core PUBLIC strata_objects)

# The commands, which the program that writes the manual links too.
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER command_sources EXCLUDE REGEX "/(main|open)\\.c$")
add_library(strata_commands STATIC ${command_sources})
target_link_libraries(strata_commands PUBLIC strata_core)
if(STRATA_WEB)
    add_subdirectory(server)
    target_sources(strata_commands PRIVATE cli/commands/open.c)
    target_link_libraries(strata_commands PUBLIC strata_server)
endif()

add_executable(strata cli/main.c)
target_link_libraries(strata PRIVATE strata_commands)

# The drop-ins but for their mains, which a fuzz target links too.
file(GLOB compat_sources CONFIGURE_DEPENDS compat/*.c)
list(FILTER compat_sources EXCLUDE REGEX "/(addr2line|llvm_symbolizer)\\.c$")
add_library(strata_compat STATIC ${compat_sources})
target_link_libraries(strata_compat PUBLIC strata_core)
add_executable(addr2line compat/addr2line.c)
add_executable(llvm-symbolizer compat/llvm_symbolizer.c)
foreach(program addr2line llvm-symbolizer)
    target_link_libraries(${program} PRIVATE strata_compat ${STRATA_ARCHIVES})
    set_target_properties(${program} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compat)
endforeach()

add_custom_target(programs DEPENDS strata addr2line llvm-symbolizer)
