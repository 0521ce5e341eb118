# What `cmake --install` puts in place: the library with its CMake package, and the program with its man page.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sfumato)
install(TARGETS sfumato EXPORT sfumato-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sfumato TYPE INCLUDE)
install(EXPORT sfumato-targets NAMESPACE sfumato:: DESTINATION ${package_folder})
write_basic_package_version_file(sfumato-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/sfumato-config.cmake ${PROJECT_BINARY_DIR}/sfumato-config-version.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/libsfumato-dev RENAME copyright)

if(SFUMATO_PROGRAM)
  set(man_page ${PROJECT_BINARY_DIR}/sfumato.1)
  add_custom_command(
    OUTPUT ${man_page}.gz
    COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:sfumato_program> -Dversion=${PROJECT_VERSION} -Dpage=${man_page}
            -P ${CMAKE_CURRENT_LIST_DIR}/man_page.cmake
    COMMAND gzip -9nf ${man_page}
    DEPENDS sfumato_program cmake/man_page.cmake cmake/sfumato.1.in
    VERBATIM)
  add_custom_target(sfumato_man_page ALL DEPENDS ${man_page}.gz)

  install(TARGETS sfumato_program COMPONENT program)
  install(FILES ${man_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
  install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT program)
endif()
