# The target docs builds the manual and the API reference in docs/html. It exists only if Doxygen is installed.
find_package(Doxygen 1.9.4 QUIET)
if(NOT Doxygen_FOUND)
  return()
endif()

block()
  set(output ${PROJECT_BINARY_DIR}/docs)
  set(pages ${output}/pages)

  set(DOXYGEN_OUTPUT_DIRECTORY ${output})
  set(DOXYGEN_RECURSIVE NO)
  set(DOXYGEN_USE_MDFILE_AS_MAINPAGE ${pages}/README.md)
  set(DOXYGEN_IMAGE_PATH ${PROJECT_SOURCE_DIR}/docs)
  set(DOXYGEN_EXAMPLE_PATH ${PROJECT_SOURCE_DIR})
  set(DOXYGEN_STRIP_FROM_PATH ${PROJECT_SOURCE_DIR}/include)
  set(DOXYGEN_STRIP_FROM_INC_PATH ${PROJECT_SOURCE_DIR}/include)

  # How the headers are read
  set(DOXYGEN_JAVADOC_AUTOBRIEF YES)
  set(DOXYGEN_MACRO_EXPANSION YES)
  set(DOXYGEN_PREDEFINED KOKKOS_FUNCTION= KOKKOS_INLINE_FUNCTION= TRISPIKE_FLOAT_FUNCTION=float)

  # How the result looks
  set(DOXYGEN_GENERATE_TREEVIEW YES)
  set(DOXYGEN_HAVE_DOT NO)
  set(DOXYGEN_SORT_MEMBER_DOCS NO)
  set(DOXYGEN_STRIP_CODE_COMMENTS NO)

  # What fails the build
  set(DOXYGEN_QUIET YES)
  set(DOXYGEN_WARN_NO_PARAMDOC YES)
  set(DOXYGEN_WARN_AS_ERROR FAIL_ON_WARNINGS)
  set(DOXYGEN_GENERATE_XML YES)
  set(DOXYGEN_XML_PROGRAMLISTING NO)

  add_custom_target(docs_pages
                    COMMAND ${CMAKE_COMMAND} -E rm -rf ${pages} ${output}/html ${output}/xml
                    COMMAND python3 ${PROJECT_SOURCE_DIR}/tools/docs/convert_manual.py ${pages} VERBATIM)
  doxygen_add_docs(docs include/trispike ${pages} COMMENT "Writing ${output}/html/index.html")
  add_dependencies(docs docs_pages)
  add_custom_command(TARGET docs POST_BUILD
                     COMMAND python3 ${PROJECT_SOURCE_DIR}/tools/docs/check_reference.py ${output}/xml VERBATIM)
endblock()
