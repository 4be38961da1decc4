#include "model/profile/buffer_place.h"

gp_buffer_place gp_buffer_place_of(const gp_buffer_spec *buffer)
{
    if (!buffer->gpus)
        return buffer->placement == GP_SYS ? GP_IN_FAR_HOST : GP_IN_HOST;
    if (buffer->is_staged)
        return GP_IN_STAGED_GPU;
    return buffer->placement == GP_SYS  ? GP_IN_FAR_GPU
           : buffer->placement > GP_PXB ? GP_IN_SOCKET_GPU
                                        : GP_IN_SWITCH_GPU;
}

const char *gp_buffer_place_name(gp_buffer_place place)
{
    static const char *const NAMES[GP_BUFFER_PLACES] = {
        "host memory",        "host memory at SYS", "GPU memory at PXB",
        "GPU memory at NODE", "GPU memory at SYS",  "GPU memory without GPUDirect",
    };
    return NAMES[place];
}
