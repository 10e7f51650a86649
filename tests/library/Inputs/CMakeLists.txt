# A user's project.
cmake_minimum_required(VERSION 3.20)
project(user LANGUAGES C)
find_package(gfxc 0.1 REQUIRED)
foreach(kind IN ITEMS shared static)
  add_executable(${kind} ../../../examples/matmul.c)
  target_link_libraries(${kind} PRIVATE gfxc::${kind} m)
endforeach()
