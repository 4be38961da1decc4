/* The places for a buffer that the model tells apart, by which a profile lists what it measured. */
#ifndef GP_MODEL_PROFILE_BUFFER_PLACE_H
#define GP_MODEL_PROFILE_BUFFER_PLACE_H

#include "model/hardware/specs.h"

typedef enum gp_buffer_place {
    GP_IN_HOST,
    GP_IN_FAR_HOST,
    GP_IN_SWITCH_GPU,
    GP_IN_SOCKET_GPU,
    GP_IN_FAR_GPU,
    GP_IN_STAGED_GPU,
    GP_BUFFER_PLACES,
} gp_buffer_place;

gp_buffer_place gp_buffer_place_of(const gp_buffer_spec *buffer);

/* "host memory", "GPU memory at SYS". Profiles store these. */
const char *gp_buffer_place_name(gp_buffer_place place);

#endif
