find_package(nlohmann_json REQUIRED)
freshet_library(runtime freshet_ir)
target_link_libraries(freshet_runtime PRIVATE nlohmann_json::nlohmann_json)
# On its own, because it renames the JSON library's namespace.
set_source_files_properties(trace.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
freshet_embed_kernels(freshet_runtime kernels/builtins.br)
