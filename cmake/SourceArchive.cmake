# The target package_source makes trispike-VERSION.tar.gz.
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME trispike-${PROJECT_VERSION})

# These patterns see whole paths, so they start from the root: the checkout may itself lie in a "build".
string(REGEX REPLACE "[][+.*()^$?|\\]" "\\\\\\0" roots "${PROJECT_SOURCE_DIR};${PROJECT_BINARY_DIR}")
list(GET roots 0 source)
list(GET roots 1 binary)
set(CPACK_SOURCE_IGNORE_FILES "^${source}/(build|\\.git|\\.[a-z]+_cache|spack-[^/]*)(/|$)" "^${binary}(/|$)"
                              "/__pycache__(/|$)")
include(CPack)
