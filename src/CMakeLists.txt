find_package(hwy 1.0 REQUIRED)
find_package(TBB REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sfumato ${sources})
add_library(sfumato::sfumato ALIAS sfumato)
set_target_properties(sfumato PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(sfumato PUBLIC cxx_std_20)
target_include_directories(sfumato PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_source_files_properties(core/version.cpp PROPERTIES COMPILE_DEFINITIONS SFUMATO_VERSION="${PROJECT_VERSION}")

# What code needs to include the headers under src/: the library, its tests and its benchmarks.
add_library(sfumato_internals INTERFACE)
target_include_directories(sfumato_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sfumato_internals INTERFACE hwy::hwy TBB::tbb Eigen3::Eigen)

target_link_libraries(sfumato PRIVATE $<BUILD_INTERFACE:sfumato_internals> hwy::hwy TBB::tbb)
