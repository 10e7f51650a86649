# What CMake's HIP language asks of a ROCm installation. The tests' has no package of its own.
add_library(hip-lang::device INTERFACE IMPORTED)
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
