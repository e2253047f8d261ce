freshet_library(ir)
