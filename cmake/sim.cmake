# gfxc-sim, and the driver that it preloads. The driver has its own copy of libgfxc, and exports none
# of it, so a program may use another.
file(GLOB driver_sources CONFIGURE_DEPENDS sim/driver/*.c)
add_library(gfxc_sim SHARED ${driver_sources} tools/console/console.c tools/gfxc/json.c)
target_include_directories(gfxc_sim BEFORE PUBLIC sim)
target_include_directories(gfxc_sim PRIVATE tools)
target_compile_definitions(gfxc_sim PUBLIC _GNU_SOURCE)
target_link_libraries(gfxc_sim PRIVATE gfxc::static ${CMAKE_DL_LIBS})
target_link_options(gfxc_sim PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_target_properties(gfxc_sim PROPERTIES OUTPUT_NAME gfxc-sim C_VISIBILITY_PRESET hidden)

add_executable(gfxc-sim sim/gfxc-sim.c tools/launcher/launcher.c)
target_include_directories(gfxc-sim PRIVATE tools)
target_link_libraries(gfxc-sim PRIVATE gfxc_sim)
file(RELATIVE_PATH driver_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gfxc)
set_target_properties(gfxc-sim PROPERTIES INSTALL_RPATH $ORIGIN/${driver_from_command})

install(TARGETS gfxc-sim)
install(TARGETS gfxc_sim DESTINATION ${CMAKE_INSTALL_LIBDIR}/gfxc)
install(FILES docs/gfxc-sim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
