# An ordinary HIP project, which knows nothing of gfxc.
cmake_minimum_required(VERSION 3.21)
project(polynomial LANGUAGES C HIP)

add_library(answers STATIC answers.c)

add_library(horner STATIC horner.hip)
target_compile_options(horner PUBLIC -fgpu-rdc)
target_link_options(horner PUBLIC -fgpu-rdc --hip-link)

add_executable(polynomial main.hip)
target_link_libraries(polynomial PRIVATE horner answers)
