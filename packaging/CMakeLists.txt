# What is installed: the two forms of libstrata, the files that describe it, and the .deb.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(library_folder ${PROJECT_BINARY_DIR}/lib)
set(headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set(objects $<TARGET_OBJECTS:strata_objects> ${STRATA_DEMANGLERS})

add_library(strata_shared SHARED ${objects})
target_link_libraries(strata_shared PRIVATE ${STRATA_DEPENDENCIES})
target_link_options(strata_shared PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/strata.map)
set_target_properties(strata_shared PROPERTIES
    EXPORT_NAME strata VERSION ${PROJECT_VERSION} SOVERSION 0
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/strata.map)

# An archive can't hide names that its members share. So it has one member, linked from them all, in
# which every name but ours is made local. Groups of sections are dissolved, or a C++ program's copy
# of an inline function would replace one that has become local.
add_custom_command(OUTPUT strata.o
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -Wl,--force-group-allocation -o strata.o ${objects}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=strata_* strata.o
    DEPENDS strata_objects strata_llvm_demangler strata_sealed_demangler ${objects}
    COMMENT "Linking the static library's one member" COMMAND_EXPAND_LISTS VERBATIM)
add_library(strata_static STATIC strata.o)
target_link_libraries(strata_static INTERFACE ${STRATA_DEPENDENCIES})
set_target_properties(strata_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

foreach(library strata_shared strata_static)
    target_include_directories(${library} INTERFACE ${headers})
    set_target_properties(${library} PROPERTIES OUTPUT_NAME strata
        LIBRARY_OUTPUT_DIRECTORY ${library_folder} ARCHIVE_OUTPUT_DIRECTORY ${library_folder})
endforeach()
add_dependencies(strata_shared strata_sealed_demangler)
add_library(strata::strata ALIAS strata_shared)
add_library(strata::static ALIAS strata_static)

add_subdirectory(disassembler)

# The manual page and the completions come from the commands' own tables.
add_executable(describe describe.c)
target_link_libraries(describe PRIVATE strata_commands)
set_target_properties(describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT strata.1 strata.bash _strata
    COMMAND describe strata.1 strata.bash _strata DEPENDS describe)
add_custom_target(installables ALL DEPENDS strata.1 programs strata_shared strata_static)

# strata.pc finds everything from where it is, so the tree can be moved.
set(pkg_config_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
    BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE headers_from_libraries)
configure_file(strata.pc.in strata.pc @ONLY)
write_basic_package_version_file(strata-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS strata)
# Off the PATH, so that they never replace the system's own.
install(TARGETS addr2line llvm-symbolizer DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/strata/compat)
install(TARGETS strata_shared strata_static EXPORT strata-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/strata TYPE INCLUDE)
install(EXPORT strata-targets NAMESPACE strata:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/strata)
install(FILES strata-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/strata-config-version.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/strata)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/strata.pc DESTINATION ${pkg_config_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/strata.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/strata.bash RENAME strata
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_strata
    DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md
    ${PROJECT_SOURCE_DIR}/ARCHITECTURE.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Strata authors")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION devel)
    set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
        "The strata program, drop-ins for addr2line and llvm-symbolizer, and libstrata.")
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    # These are loaded or run, not linked, so dpkg-shlibdeps can't see them.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libllvm22 | libllvm19 | libllvm16 | libllvm15 | libllvm14")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | clang, libdebuginfod1, less")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "linux-perf, llvm-22, libiberty-dev, libisal-dev, \
libjansson-dev, liblzma-dev, libxxhash-dev, libyaml-dev, libzstd-dev")
    include(CPack)
endif()
