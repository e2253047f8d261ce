freshet_test(cache freshet_cache)
