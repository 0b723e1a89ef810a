include(CMakePackageConfigHelpers)
include(cmake/KokkosFeatures.cmake)

trispike_kokkos_features(kokkos_features)
configure_package_config_file(cmake/TriSpikeConfig.cmake.in TriSpikeConfig.cmake INSTALL_DESTINATION ${trispike_package_dir})
write_basic_package_version_file(TriSpikeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS trispike trispike_c EXPORT TriSpikeTargets)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT TriSpikeTargets NAMESPACE TriSpike:: DESTINATION ${trispike_package_dir})
install(FILES ${PROJECT_BINARY_DIR}/TriSpikeConfig.cmake ${PROJECT_BINARY_DIR}/TriSpikeConfigVersion.cmake
              cmake/KokkosFeatures.cmake
        DESTINATION ${trispike_package_dir})
install(FILES LICENSE TYPE DOC)

foreach(component c_mpi fortran fortran_mpi kokkos_kernels mpi)
  if(TARGET trispike_${component})
    install(TARGETS trispike_${component} EXPORT TriSpike_${component})
    install(EXPORT TriSpike_${component} NAMESPACE TriSpike:: DESTINATION ${trispike_package_dir})
  endif()
endforeach()

include(cmake/PkgConfig.cmake)
