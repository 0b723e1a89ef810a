# Brings a tuning file of release 0.1 or 0.2 up to date; a later one passes unchanged. Those releases had four more
# kernels, and a fifth number for the length of heads. The user's file is never written.
function(trispike_migrate_tuning file result)
  file(READ "${file}" text)
  string(REGEX REPLACE "//[^\n]*" "" entries "${text}")
  set(gap "[ \t\r\n]*")
  set(number "${gap}[^,()]+")
  set(start "TRISPIKE_TUNE${gap}\\(${number},${number},${gap}")
  set(removed "${start}(tall|columns|staged_replay|direct_replay)${gap},[^)]*\\)")
  string(REGEX MATCHALL "${removed}" unused "${entries}")
  if(unused)
    list(JOIN unused "\n  " lines)
    message(WARNING "These entries of ${file} no longer apply, since their kernels are gone:\n  ${lines}\n"
                    "The other entries are in use. Run trispike_tune again to tune the new kernels.")
  endif()
  string(REGEX REPLACE "${removed};?" "" text "${text}")
  string(REGEX REPLACE "(${start}[a-z_]+${gap},${number},${number},${number},${number}),${number}\\)" "\\1)" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()
