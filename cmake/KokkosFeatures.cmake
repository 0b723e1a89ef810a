# Sets `result` to those features of the Kokkos in this scope that the library and its users must agree on: the
# execution spaces, and the options that change the layout of a type or the way that kernels are linked.
function(trispike_kokkos_features result)
  set(features "")
  foreach(feature SERIAL OPENMP THREADS HPX CUDA HIP SYCL COMPLEX_ALIGN CUDA_RELOCATABLE_DEVICE_CODE
                  HIP_RELOCATABLE_DEVICE_CODE SYCL_RELOCATABLE_DEVICE_CODE CUDA_UVM IMPL_VIEW_LEGACY)
    if(Kokkos_ENABLE_${feature})
      list(APPEND features ${feature})
    endif()
  endforeach()
  list(JOIN features ", " features)
  set(${result} "${features}" PARENT_SCOPE)
endfunction()
