freshet_library(cache)
