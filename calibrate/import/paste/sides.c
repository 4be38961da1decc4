#include "calibrate/import/paste/sides.h"

#include <string.h>

static void describe_end(gp_shown_buffer buffer, int end, gp_settings *settings)
{
    gp_settings_put(settings, gp_setting_at(GP_SET_MEMORY, end),
                    buffer.is_on_gpu ? GP_GPU_MEMORY : GP_HOST_MEMORY, GP_FROM_FILE);
    if (buffer.gpu)
        gp_settings_put_name(settings, gp_setting_at(GP_SET_GPU, end), buffer.gpu->name,
                             GP_FROM_FILE);
}

void gp_buffers_describe(gp_shown_buffer near, gp_shown_buffer peer, gp_settings *settings,
                         unsigned *flags)
{
    if (!near.is_on_gpu && !peer.is_on_gpu)
        return;
    *flags |= GP_RUN_GPU_MEMORY;
    /* Two nodes are taken to be alike, whichever of them shows its GPU. */
    near.gpu = near.gpu ? near.gpu : peer.gpu;
    describe_end(near, GP_NEAR, settings);
    if (peer.is_on_gpu != near.is_on_gpu || (peer.gpu && peer.gpu != near.gpu))
        describe_end(peer, GP_PEER, settings);
}

static bool are_one_run(const gp_side *first, const gp_side *second)
{
    if (first->psn[GP_NEAR] > 0 && first->psn[GP_PEER] > 0 && second->psn[GP_NEAR] > 0 &&
        second->psn[GP_PEER] > 0)
        return first->psn[GP_NEAR] == second->psn[GP_PEER] &&
               first->psn[GP_PEER] == second->psn[GP_NEAR] &&
               first->psn[GP_NEAR] != first->psn[GP_PEER];
    return first->role == GP_SERVER_SIDE && second->role == GP_CLIENT_SIDE &&
           strcmp(first->benchmark.text, second->benchmark.text) == 0;
}

bool gp_side_meet(gp_side *last, const gp_side *next, gp_import *import, gp_settings *settings,
                  unsigned *flags)
{
    if (!are_one_run(last, next)) {
        gp_side_release(last, import);
        gp_buffers_describe(next->buffer, next->buffer, settings, flags);
        *last = *next;
        return true;
    }
    /* Where nothing tells, the server is first, as it is started first. */
    const bool is_client_first = last->role == GP_CLIENT_SIDE || next->role == GP_SERVER_SIDE;
    const gp_shown_buffer client = (is_client_first ? last : next)->buffer,
                          server = (is_client_first ? next : last)->buffer;
    gp_buffers_describe(client, server, settings, flags);
    gp_measurements *table = &import->measurements;
    if (last->has_run) {
        gp_run *run = &table->runs[table->run_count - 1];
        gp_settings_unset(&run->settings, GP_SET_GPU);
        gp_buffers_describe(client, server, &run->settings, &run->flags);
        gp_measurements_join_last_run(table);
    }
    *last = (gp_side){0};
    return false;
}

void gp_side_release(gp_side *last, gp_import *import)
{
    gp_measurements *table = &import->measurements;
    if (last->has_run && last->buffer.is_on_gpu)
        gp_warn(&import->warnings,
                "%s: a run shows GPU memory at its own end only, so the other end's is taken to be "
                "the same; if not, paste both ends, or give --peer-memory host",
                table->runs[table->run_count - 1].file);
    if (last->has_run)
        gp_measurements_join_last_run(table);
    *last = (gp_side){0};
}
