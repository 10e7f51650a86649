# gfxc-wrap and its stand-ins. They lie in one folder, which is the same in the build as installed:
#
#   libgfxc-wrap.so                 is preloaded, for comgr
#   *.cfg, optimize/*.cfg           clang's configuration files, which name the next two folders
#   offload/lld                     for HIP's old driver
#   offload/clang-linker-wrapper    for the new driver and OpenMP, which then run device/ld.lld
#   device/ld.lld                   for OpenCL too
set(wrap_folder ${PROJECT_BINARY_DIR}/wrap)

add_library(gfxc_wrap_module STATIC wrap/module/module.c wrap/module/account.c tools/gfxc/json.c)
target_include_directories(gfxc_wrap_module BEFORE PUBLIC wrap tools)
target_compile_definitions(gfxc_wrap_module PUBLIC _GNU_SOURCE)
target_link_libraries(gfxc_wrap_module PUBLIC gfxc::static)
set_target_properties(gfxc_wrap_module PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                                  INTERPROCEDURAL_OPTIMIZATION OFF)

# It has its own copy of libgfxc, and exports none of it, so a program may use another.
file(GLOB comgr_sources CONFIGURE_DEPENDS wrap/comgr/*.c)
add_library(gfxc_wrap SHARED ${comgr_sources})
target_link_libraries(gfxc_wrap PRIVATE gfxc_wrap_module ${CMAKE_DL_LIBS})
target_link_options(gfxc_wrap PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(gfxc_wrap PROPERTIES OUTPUT_NAME gfxc-wrap C_VISIBILITY_PRESET hidden
                                           LIBRARY_OUTPUT_DIRECTORY ${wrap_folder}
                                           INTERPROCEDURAL_OPTIMIZATION OFF)
# Its dlsym must end in a jump.
set_source_files_properties(wrap/comgr/preload.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")

function(add_stand_in target folder name)
  add_executable(${target} wrap/clang/tool.c tools/launcher/launcher.c ${ARGN})
  target_link_libraries(${target} PRIVATE gfxc_wrap_module)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                                             RUNTIME_OUTPUT_DIRECTORY ${wrap_folder}/${folder})
endfunction()

set(lld_sources wrap/clang/lld.c wrap/clang/link_line.c tools/files/files.c)
add_stand_in(gfxc_offload_lld offload lld ${lld_sources})
add_stand_in(gfxc_device_lld device ld.lld ${lld_sources})
add_stand_in(gfxc_linker_wrapper offload clang-linker-wrapper wrap/clang/linker_wrapper.c)

foreach(config gfxc.cfg amdgcn-amd-amdhsa.cfg optimize/gfxc.cfg optimize/amdgcn-amd-amdhsa.cfg)
  configure_file(wrap/config/${config} ${wrap_folder}/${config} COPYONLY)
endforeach()

add_executable(gfxc-wrap wrap/gfxc-wrap.c tools/launcher/launcher.c)
target_include_directories(gfxc-wrap PRIVATE tools)
target_link_libraries(gfxc-wrap PRIVATE gfxc_wrap)
target_compile_definitions(gfxc-wrap PRIVATE _GNU_SOURCE)
add_dependencies(gfxc-wrap gfxc_offload_lld gfxc_device_lld gfxc_linker_wrapper)

function(install_wrap commands libraries manuals)
  install(TARGETS gfxc-wrap DESTINATION ${commands} ${ARGN})
  install(TARGETS gfxc_wrap DESTINATION ${libraries}/gfxc/wrap ${ARGN})
  install(TARGETS gfxc_offload_lld gfxc_linker_wrapper DESTINATION ${libraries}/gfxc/wrap/offload ${ARGN})
  install(TARGETS gfxc_device_lld DESTINATION ${libraries}/gfxc/wrap/device ${ARGN})
  install(DIRECTORY wrap/config/ DESTINATION ${libraries}/gfxc/wrap ${ARGN})
  install(FILES docs/gfxc-wrap.1 DESTINATION ${manuals}/man1 ${ARGN})
endfunction()

if(SKBUILD) # A wheel's data is unpacked at the root of the Python environment.
  install_wrap(${SKBUILD_SCRIPTS_DIR} ${SKBUILD_DATA_DIR}/lib ${SKBUILD_DATA_DIR}/share/man COMPONENT python)
  set(libraries_from_command ../lib)
else()
  install_wrap(${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_MANDIR})
  file(RELATIVE_PATH libraries_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
endif()
set_target_properties(gfxc-wrap PROPERTIES INSTALL_RPATH $ORIGIN/${libraries_from_command}/gfxc/wrap)
