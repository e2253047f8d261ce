freshet_test(gpu freshet_devices)
freshet_embed_kernels(test_gpu gpu_kernels.br)

find_path(FRESHET_CUDA_INCLUDE cuda.h PATHS /usr/local/cuda/include)
if(FRESHET_CUDA_INCLUDE)
    target_compile_options(test_gpu PRIVATE -idirafter${FRESHET_CUDA_INCLUDE})
endif()
