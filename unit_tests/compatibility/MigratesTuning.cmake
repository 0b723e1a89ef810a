# Run with cmake -P. The test looks for the warning that names the entries which no longer apply.
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/MigrateTuning.cmake)

function(expect_migrated file expected)
  trispike_migrate_tuning(${file} text)
  string(REGEX REPLACE "//[^\n]*|[ \r\n]" "" text "${text}")
  if(NOT text STREQUAL "${expected}")
    message(FATAL_ERROR "${file} became ${text}")
  endif()
endfunction()

expect_migrated(${CMAKE_CURRENT_LIST_DIR}/0.1/tuning.hpp
  "TRISPIKE_TUNE(8,8,staged,4,64,128,512);TRISPIKE_TUNE(8,8,direct,8,128,512,512);TRISPIKE_TUNE(16,8,staged,8,64,64,256);")

# As an editor may leave one: with Windows's line ends, a wrapped entry, and one of today.
file(WRITE edited_tuning.hpp "TRISPIKE_TUNE (4, 4, direct,\r\n  16, 128, 512, 512, 0 );  // fast\r\n"
                             "TRISPIKE_TUNE(4,4,tall,4,32,32,1024,0);\r\nTRISPIKE_TUNE(4, 4, lean_direct, 16, 256, 256, 512);\r\n")
expect_migrated(edited_tuning.hpp "TRISPIKE_TUNE(4,4,direct,16,128,512,512);TRISPIKE_TUNE(4,4,lean_direct,16,256,256,512);")
