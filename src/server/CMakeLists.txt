# Bundles the page, and builds the server that embeds it.
strata_require(CIVETWEB_LIBRARY libcivetweb-dev civetweb)
find_program(NPM npm)
if(NOT NPM)
    message(FATAL_ERROR "npm is missing: run `make setup`, or leave `strata open` out with "
                        "-DSTRATA_WEB=OFF.")
endif()

set(web ${PROJECT_SOURCE_DIR}/web)
set(modules ${web}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${modules} DEPENDS ${web}/package-lock.json
    COMMAND ${NPM} ci --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error
    WORKING_DIRECTORY ${web} COMMENT "Installing the page's npm packages")

set(folder ${CMAKE_CURRENT_BINARY_DIR}/bundle)
set(bundle ${folder}/index.html ${folder}/main.js ${folder}/finder.js ${folder}/layout.js
    ${folder}/main.css)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(OUTPUT ${bundle} DEPENDS ${modules} ${page_sources} ${web}/package.json
    COMMAND ${NPM} run --silent bundle -- --outdir=${folder}
    WORKING_DIRECTORY ${web} COMMENT "Bundling the page" VERBATIM)

file(GLOB_RECURSE server_sources CONFIGURE_DEPENDS *.c)
add_library(strata_server STATIC ${server_sources})
target_link_libraries(strata_server PUBLIC strata_core ${CIVETWEB_LIBRARY})
target_compile_definitions(strata_server INTERFACE STRATA_WEB)
set_source_files_properties(assets.c PROPERTIES
    OBJECT_DEPENDS "${bundle}" COMPILE_DEFINITIONS BUNDLE_FOLDER="${folder}")
