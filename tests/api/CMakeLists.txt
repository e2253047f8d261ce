freshet_test(api)
freshet_add_brook(test_api kernels.br)
set_tests_properties(api PROPERTIES ENVIRONMENT BRT_RUNTIME=cpu)
