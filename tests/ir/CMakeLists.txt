freshet_test(ir freshet_brook freshet_ir)
