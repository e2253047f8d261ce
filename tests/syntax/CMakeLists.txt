freshet_test(syntax freshet_syntax)
