find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(sfumato_tests ${sources})
target_link_libraries(sfumato_tests PRIVATE sfumato sfumato_internals GTest::gtest_main rapidcheck)
gtest_discover_tests(sfumato_tests DISCOVERY_MODE PRE_TEST)
