# `cpack` makes two Debian packages: sfumato, the program, and libsfumato-dev, the library.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sfumato authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program library)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME sfumato)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "A program that estimates the shading of pictures and volumes, and takes it out.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
# For the text in --figure.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS fonts-dejavu-core)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libsfumato-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static C++ library, its headers and its CMake package.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libhwy-dev (>= 1.0), libtbb-dev")

include(CPack)
