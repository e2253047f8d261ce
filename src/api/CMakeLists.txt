find_package(PNG REQUIRED)
freshet_library(api freshet_cluster freshet_devices PNG::PNG)
freshet_embed_kernels(freshet_api masks.br)
# On its own, so that only programs that save pictures need libpng.
set_source_files_properties(png.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
