freshet_library(devices freshet_runtime freshet_codegen freshet_cache OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
