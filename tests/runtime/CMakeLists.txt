freshet_test(runtime freshet_devices)
freshet_embed_kernels(test_runtime kernels.br)
