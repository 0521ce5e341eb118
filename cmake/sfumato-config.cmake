# The library is static, so whoever links it links these too.
include(CMakeFindDependencyMacro)
find_dependency(hwy 1.0)
find_dependency(TBB)

include(${CMAKE_CURRENT_LIST_DIR}/sfumato-targets.cmake)
