# The libraries that Triton and AMDGPU.jl load as their code generator. Each has its own copy of
# libgfxc, and exports none of it.
function(add_client name output_name)
  add_library(gfxc_${name} SHARED clients/${name}.c ${ARGN})
  target_link_libraries(gfxc_${name} PRIVATE gfxc::static)
  target_link_options(gfxc_${name} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(gfxc_${name} PROPERTIES OUTPUT_NAME ${output_name} C_VISIBILITY_PRESET hidden)
  install(TARGETS gfxc_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/gfxc)
  install(TARGETS gfxc_${name} DESTINATION gfxc COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

set(library_hash ${PROJECT_BINARY_DIR}/generated/library_hash.inc)
add_custom_command(OUTPUT ${library_hash}
                   COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:gfxc_static> -DOUTPUT=${library_hash}
                           -P ${CMAKE_CURRENT_LIST_DIR}/hash.cmake
                   DEPENDS gfxc_static)
add_client(triton triton_amd_codegen ${library_hash})
add_client(julia amdgpu)
