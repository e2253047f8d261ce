# freshet_add_brook(TARGET FILES...): compiles .br and .brh files into TARGET, with its include
# folders and definitions, and links it with libbrook. Its other sources can include "x.h" for the
# kernels of x.br, and "x.hpp" for those of x.brh.
function(freshet_add_brook target)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_brook)
    set(includes $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    set(definitions $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    file(MAKE_DIRECTORY ${folder})
    # Headers first, since the .br files may include what they become.
    set(headers ${ARGN})
    set(sources ${ARGN})
    list(FILTER headers INCLUDE REGEX "\\.brh$")
    list(FILTER sources EXCLUDE REGEX "\\.brh$")
    set(made_headers)
    foreach(file IN LISTS headers sources)
        cmake_path(ABSOLUTE_PATH file)
        cmake_path(GET file STEM LAST_ONLY stem)
        cmake_path(GET file PARENT_PATH beside)
        set(output ${folder}/${stem}.cpp)
        set(byproducts ${folder}/${stem}.h)
        if(file MATCHES "\\.brh$")
            set(output ${folder}/${stem}.hpp)
            set(byproducts)
        endif()
        add_custom_command(OUTPUT ${output} BYPRODUCTS ${byproducts}
            COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER} $<TARGET_FILE:Freshet::brcc>
                    "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
                    "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
                    --depfile ${output}.d -o ${folder}/${stem} ${file}
            DEPENDS Freshet::brcc ${file} ${made_headers}
            DEPFILE ${output}.d
            COMMAND_EXPAND_LISTS VERBATIM)
        target_sources(${target} PRIVATE ${output})
        if(file MATCHES "\\.brh$")
            list(APPEND made_headers ${output})
        endif()
        set_source_files_properties(${output} PROPERTIES
            COMPILE_OPTIONS "-iquote${beside};-fpermissive" SKIP_UNITY_BUILD_INCLUSION ON)
    endforeach()
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
    # By property, which suits both forms of target_link_libraries that the caller may use.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Freshet::brook)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Freshet::brook)
endfunction()
