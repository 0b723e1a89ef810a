# Fails unless each cpp block of tutorial.md is part of tutorial.cpp, and each text block part of the output of
# PROGRAM. Indentation and line breaks are ignored.
cmake_minimum_required(VERSION 3.25)

file(READ ${CMAKE_CURRENT_LIST_DIR}/../tutorial.md page)
file(READ ${CMAKE_CURRENT_LIST_DIR}/tutorial.cpp original_cpp)
execute_process(COMMAND ${PROGRAM} OUTPUT_VARIABLE original_text COMMAND_ERROR_IS_FATAL ANY)

foreach(name page original_cpp original_text)
  string(REGEX REPLACE "[ \n]+" " " ${name} "${${name}}")
  # A semicolon would split a list.
  string(REPLACE ";" "<semicolon>" ${name} "${${name}}")
endforeach()

foreach(language cpp text)
  string(REGEX MATCHALL "```${language} [^`]+```" blocks "${page}")
  if(NOT blocks)
    message(SEND_ERROR "tutorial.md has no ${language} block")
  endif()
  foreach(block IN LISTS blocks)
    string(REGEX REPLACE "```${language} (.*) ```" "\\1" quote "${block}")
    string(FIND "${original_${language}}" "${quote}" position)
    if(position EQUAL -1)
      message(SEND_ERROR "This ${language} block of tutorial.md differs from the example: ${quote}")
    endif()
  endforeach()
endforeach()
