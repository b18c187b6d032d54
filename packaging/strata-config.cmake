# Gives the targets strata::strata, which is shared, and strata::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/strata-targets.cmake)
