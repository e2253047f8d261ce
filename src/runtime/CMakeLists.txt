freshet_library(runtime freshet_ir)
freshet_embed_kernels(freshet_runtime kernels/builtins.br)
