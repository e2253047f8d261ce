freshet_library(codegen freshet_ir)
