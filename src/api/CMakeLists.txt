find_package(PNG REQUIRED)
freshet_library(api freshet_cluster freshet_devices PNG::PNG)
freshet_embed_kernels(freshet_api masks.br indexed_ops.br)
# Each on its own, so that a program with no use for one, or with its own fmt, leaves it out.
set_source_files_properties(png.cpp indexed_ops.cpp places.cpp fmt_definitions.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
