# The build tree has the layout of an installed one, so that the programs in bin/ work from both.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

# freshet_embed_kernels(TARGET FILES...): adds `freshet::images::NAME`, a KernelImage, for each
# kernel NAME in these .br files.
function(freshet_embed_kernels target)
    foreach(file IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH file)
        cmake_path(GET file STEM stem)
        set(prefix ${CMAKE_CURRENT_BINARY_DIR}/${stem}_images)
        add_custom_command(OUTPUT ${prefix}.cpp
            COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER}
                    $<TARGET_FILE:brcc> --images -o ${prefix} ${file}
            DEPENDS brcc ${file}
            VERBATIM)
        target_sources(${target} PRIVATE ${prefix}.cpp)
        set_source_files_properties(${prefix}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endforeach()
endfunction()
