#include "sim/node/memory_access.h"

static gp_node_link *find_link(gp_engine *engine, const gp_crossing *crossing, gp_node_link **links)
{
    while (*links && ((*links)->kind != crossing->kind || (*links)->index != crossing->index))
        links = &(*links)->next;
    if (!*links && (*links = gp_engine_allocate(engine, sizeof **links)))
        **links = (gp_node_link){.kind = crossing->kind, .index = crossing->index};
    return *links;
}

bool gp_memory_access_init(gp_memory_access *access, gp_engine *engine, const gp_memory_path *path,
                           gp_node_link **links)
{
    *access = (gp_memory_access){gp_ps_of(path->latency_s), .count = path->count};
    if (path->count &&
        !(access->steps = gp_engine_allocate(engine, path->count * sizeof *access->steps)))
        return false;
    for (size_t i = 0; i < path->count; i++) {
        access->steps[i].crossing = path->crossings[i];
        if (!(access->steps[i].link = find_link(engine, &path->crossings[i], links)))
            return false;
    }
    return true;
}

static const struct gp_step_cost *cost_of(gp_access_step *step, const gp_pcie *pcie, uint32_t bytes,
                                          bool is_write)
{
    struct gp_step_cost *last = &step->last[is_write];
    if (last->with && last->bytes == bytes)
        return last;
    const gp_crossing_cost cost = gp_crossing_cost_of(&step->crossing, pcie, bytes, is_write);
    gp_resource *up = &step->link->up, *down = &step->link->down;
    *last = (struct gp_step_cost){bytes, cost.goes_up ? up : down, cost.goes_up ? down : up,
                                  gp_ps_of(cost.with_s), gp_ps_of(cost.against_s)};
    return last;
}

gp_ps gp_memory_access_book(const gp_memory_access *access, const gp_pcie *pcie, gp_ps now_ps,
                            uint32_t bytes, bool is_write)
{
    gp_ps done_ps = now_ps;
    for (size_t i = 0; i < access->count; i++) {
        const struct gp_step_cost *cost = cost_of(&access->steps[i], pcie, bytes, is_write);
        if (cost->with_ps)
            done_ps = gp_later(done_ps, gp_book(cost->with, now_ps, cost->with_ps));
        if (cost->against_ps)
            gp_book(cost->against, now_ps, cost->against_ps);
    }
    return done_ps;
}
