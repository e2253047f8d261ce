freshet_library(syntax)
