find_package(CLI11 REQUIRED)

# brcc stays clear of the runtime, because libbrook's own kernels are built with it.
add_executable(brcc brcc.cpp)
target_link_libraries(brcc PRIVATE freshet_host)

add_executable(freshet main.cpp build.cpp run.cpp emit.cpp devices.cpp)
target_link_libraries(freshet PRIVATE freshet_host freshet_devices freshet_hipify CLI11::CLI11)
add_dependencies(freshet brook)
# The option parser is slow to optimise, and runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

foreach(program brcc freshet)
    target_compile_definitions(${program} PRIVATE FRESHET_VERSION="${PROJECT_VERSION}")
    set_target_properties(${program} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
endforeach()
