// What gfxc-wrap's command and its stand-ins agree on.
#ifndef GFXC_WRAP_SETTINGS_H
#define GFXC_WRAP_SETTINGS_H

#define EXPORTED __attribute__((visibility("default")))

// The command hands its options to the stand-ins in these environment variables. People who use
// the configuration files set them by hand, so the names are documented.
#define SETTING_OPTIMIZE "GFXC_WRAP_OPTIMIZE"
#define SETTING_FALL_BACK "GFXC_WRAP_FALL_BACK"
#define SETTING_VERBOSE "GFXC_WRAP_VERBOSE"
#define SETTING_LOG "GFXC_WRAP_LOG"
#define SETTING_THREADS "GFXC_WRAP_THREADS"

// The file of the library that is preloaded. The other stand-ins lie in its folder.
EXPORTED const char *gfxc_wrap_library_path(void);

#endif
