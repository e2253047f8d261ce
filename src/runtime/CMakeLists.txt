freshet_library(runtime freshet_ir)
