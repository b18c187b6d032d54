find_package(Threads REQUIRED)

# strata_require(VARIABLE PACKAGE NAME...): the first library found, or the package to install.
function(strata_require variable package)
    find_library(${variable} NAMES ${ARGN})
    if(NOT ${variable})
        message(FATAL_ERROR "A library is missing: install ${package}, or run `make setup`.")
    endif()
endfunction()

strata_require(IBERTY_LIBRARY libiberty-dev iberty)
strata_require(ISAL_LIBRARY libisal-dev isal)
strata_require(LZMA_LIBRARY liblzma-dev lzma)
strata_require(XXHASH_LIBRARY libxxhash-dev xxhash)
strata_require(ZSTD_LIBRARY libzstd-dev zstd)
strata_require(JANSSON_LIBRARY libjansson-dev jansson)
strata_require(YAML_LIBRARY libyaml-dev yaml)

# LLVM's demanglers: GNU's names need only the headers. Earlier versions have no way to limit what it prints.
find_path(LLVM_DEMANGLER_HEADERS llvm/Demangle/ItaniumDemangle.h HINTS /usr/lib/llvm-22/include)
find_library(LLVM_DEMANGLER_LIBRARY libLLVMDemangle.a HINTS ${LLVM_DEMANGLER_HEADERS}/../lib)
if(NOT LLVM_DEMANGLER_HEADERS OR NOT LLVM_DEMANGLER_LIBRARY)
    message(FATAL_ERROR "Headers are missing: install llvm-22-dev, or run `make setup`.")
endif()

set(STRATA_DEPENDENCIES
    ${IBERTY_LIBRARY} ${ISAL_LIBRARY} ${LZMA_LIBRARY} ${XXHASH_LIBRARY} ${ZSTD_LIBRARY}
    ${JANSSON_LIBRARY} ${YAML_LIBRARY}
    Threads::Threads ${CMAKE_DL_LIBS} m)

# Scripts start the compat programs once for each address, and each shared library adds a tenth to
# that. So they take the archives, where the system has them.
strata_require(LZMA_ARCHIVE liblzma-dev liblzma.a lzma)
strata_require(XXHASH_ARCHIVE libxxhash-dev libxxhash.a xxhash)
strata_require(ZSTD_ARCHIVE libzstd-dev libzstd.a zstd)
set(STRATA_ARCHIVES ${LZMA_ARCHIVE} ${XXHASH_ARCHIVE} ${ZSTD_ARCHIVE})
