freshet_test(host freshet_host)
