freshet_library(api freshet_devices)
freshet_embed_kernels(freshet_api masks.br)
