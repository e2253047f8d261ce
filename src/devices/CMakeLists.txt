freshet_library(devices freshet_runtime freshet_codegen freshet_cache OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

# A plan in the cache is good only for the code that made it.
file(GLOB_RECURSE planner_sources gpu/* ../codegen/walker.* ../codegen/gpu/* ../ir/* ../runtime/*)
list(FILTER planner_sources INCLUDE REGEX "\\.(cpp|h)$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${planner_sources})
set(planner_hash "")
foreach(source IN LISTS planner_sources)
    file(READ ${source} text)
    string(SHA256 planner_hash "${planner_hash}${text}")
endforeach()
set_source_files_properties(gpu/plans.cpp PROPERTIES
    COMPILE_DEFINITIONS FRESHET_PLANNER_HASH="${planner_hash}")
