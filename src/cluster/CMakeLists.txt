# Only Open MPI's header is needed: the library is loaded when a program asks for a cluster.
file(GLOB hints /usr/lib/*/openmpi/include /usr/include/openmpi*)
find_path(FRESHET_MPI_INCLUDE mpi.h HINTS ${hints} DOC "The folder of Open MPI's mpi.h")

freshet_library(cluster freshet_devices)
if(FRESHET_MPI_INCLUDE)
    target_include_directories(freshet_cluster SYSTEM PRIVATE ${FRESHET_MPI_INCLUDE})
    target_compile_definitions(freshet_cluster PRIVATE FRESHET_HAS_MPI OMPI_SKIP_MPICXX)
else()
    message(STATUS "Open MPI's mpi.h was not found, so FRESHET_CLUSTER will not work")
endif()
