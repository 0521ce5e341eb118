cmake_minimum_required(VERSION 3.22)
project(even_page LANGUAGES CXX)

find_package(sfumato 0.1 REQUIRED)

add_executable(even_page even_page.cpp)
target_link_libraries(even_page PRIVATE sfumato::sfumato)
