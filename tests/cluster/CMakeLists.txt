find_program(FRESHET_MPIRUN mpirun)
if(NOT FRESHET_MPIRUN OR NOT FRESHET_MPI_INCLUDE)
    add_test(NAME cluster COMMAND ${CMAKE_COMMAND} -E echo "skipped: Open MPI is not installed")
    set_tests_properties(cluster PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
    return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME cluster_jobs COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_jobs.py -v)
add_test(NAME cluster_programs COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/programs/run.py
    run ${PROJECT_BINARY_DIR}/tests/programs/built --device cpu --launcher "${FRESHET_MPIRUN} -n 2")
set_tests_properties(cluster_programs PROPERTIES FIXTURES_REQUIRED programs)
add_test(NAME cluster_differential
    COMMAND ${FRESHET_MPIRUN} -n 3 $<TARGET_FILE:test_differential> --gtest_filter=*.Cpu)

# The ranks all run on this machine, however few its cores, and talk through shared memory.
# Open MPI leaks, in plug-ins that it unloads before LSan could name them.
set(environment
    FRESHET_CLUSTER=1 FRESHET_SPLIT_MIN=1 DIFFERENTIAL_COUNT=100 FRESHET=$<TARGET_FILE:freshet>
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    LSAN_OPTIONS=detect_leaks=0)
set_tests_properties(cluster_jobs cluster_programs cluster_differential PROPERTIES
    ENVIRONMENT "${environment}" PROCESSORS 2 RESOURCE_LOCK mpirun)
