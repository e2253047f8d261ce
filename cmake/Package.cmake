# libbrook, and what is installed.

# libfreshet.a holds freshet_api and every library of ours under it.
set(parts)
set(pending freshet_api)
while(pending)
    list(POP_FRONT pending part)
    if(part MATCHES "^freshet_" AND NOT part STREQUAL freshet_options AND NOT part IN_LIST parts)
        list(APPEND parts ${part})
        get_target_property(below ${part} LINK_LIBRARIES)
        list(APPEND pending ${below})
    endif()
endwhile()
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
set(system_libraries ${OpenMP_CXX_LIB_NAMES} ${CMAKE_DL_LIBS} png pthread m)
list(REMOVE_DUPLICATES system_libraries)

add_library(brook STATIC ${objects})
set_target_properties(brook PROPERTIES
    OUTPUT_NAME freshet LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
target_include_directories(brook INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(brook INTERFACE ${system_libraries})

# libbrook.a is a linker script, so that -lbrook alone brings in all that the archive needs.
list(JOIN system_libraries " -l" flags)
file(CONFIGURE OUTPUT lib/libbrook.a CONTENT "INPUT(-lfreshet AS_NEEDED(-l${flags}))\n")

# The same names as in the installed package, for FetchContent and add_subdirectory.
add_library(Freshet::brook ALIAS brook)
add_executable(Freshet::brcc ALIAS brcc)
include(cmake/FreshetBrook.cmake)

if(NOT PROJECT_IS_TOP_LEVEL)
    # A project that names no build type still gets a fast runtime.
    target_compile_options(freshet_options INTERFACE $<$<CONFIG:>:-O2>)
    return()
endif()

include(CMakePackageConfigHelpers)
configure_file(cmake/FreshetConfig.cmake.in package/FreshetConfig.cmake @ONLY)
configure_file(cmake/freshet.pc.in package/freshet.pc @ONLY)
write_basic_package_version_file(package/FreshetConfigVersion.cmake COMPATIBILITY SameMinorVersion)
set(package ${PROJECT_BINARY_DIR}/package)

install(TARGETS freshet brcc DESTINATION bin)
install(TARGETS brook DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/lib/libbrook.a DESTINATION lib)
install(DIRECTORY include/brook DESTINATION include)
install(FILES ${package}/FreshetConfig.cmake ${package}/FreshetConfigVersion.cmake
              cmake/FreshetBrook.cmake
        DESTINATION lib/cmake/Freshet)
install(FILES ${package}/freshet.pc DESTINATION lib/pkgconfig)
install(FILES LICENSE DESTINATION share/doc/freshet)
install(DIRECTORY docs/ DESTINATION share/doc/freshet)

# Brook+ builds look under $BROOKROOT/sdk. With BROOKROOT=PREFIX/share/freshet, that is the prefix.
file(MAKE_DIRECTORY ${package}/sdk)
foreach(folder bin include lib)
    file(CREATE_LINK ../../../${folder} ${package}/sdk/${folder} SYMBOLIC)
endforeach()
install(DIRECTORY ${package}/sdk DESTINATION share/freshet)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME freshet)
set(CPACK_PACKAGE_CONTACT "The Freshet authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Brook compiler for CPUs and GPUs, and CUDA-to-HIP translator")
set(CPACK_PACKAGE_DESCRIPTION "Compiles BrookGPU and Brook+ programs unchanged.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, libpng-dev")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
