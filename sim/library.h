// What gfxc-sim's command and its library, the driver, agree on.
#ifndef GFXC_SIM_LIBRARY_H
#define GFXC_SIM_LIBRARY_H

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

// The command hands its options to the library in these environment variables.
#define SETTING_CPU "GFXC_SIM_CPU"
#define SETTING_THREADS "GFXC_SIM_THREADS"
#define SETTING_DETERMINISTIC "GFXC_SIM_DETERMINISTIC"
#define SETTING_LIMIT "GFXC_SIM_LIMIT"
#define SETTING_STRICT "GFXC_SIM_STRICT"
#define SETTING_UNCHECKED "GFXC_SIM_UNCHECKED"
#define SETTING_STATS "GFXC_SIM_STATS"

// The library's own file.
EXPORTED const char *gfxc_sim_library_path(void);
// Whether the name is that of a processor, and not of a family.
EXPORTED bool gfxc_sim_knows_cpu(const char *cpu);
// Makes the folder that HSA_MODEL_TOPOLOGY is to name. On failure it sets errno.
EXPORTED bool gfxc_sim_write_topology(const char *cpu, const char *folder);

#endif
