find_package(PNG REQUIRED)
freshet_library(api freshet_cluster freshet_devices PNG::PNG)
freshet_embed_kernels(freshet_api masks.br)
# Each on its own, so that a program with no use for libpng, or with its own fmt, leaves it out.
set_source_files_properties(png.cpp fmt_definitions.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
