/* Whatever the number of timers and their delays, events fire by time and then by order. */
#include <math.h>
#include <stdlib.h>

#include "sim/engine/engine.h"
#include "tests/check.h"

enum { EVENTS = 30000 };

typedef struct alarm {
    gp_timer timer;
    struct clockwork *works;
    gp_ps due_ps; /* -1 when it is not set */
} alarm;

typedef struct clockwork {
    gp_engine engine;
    alarm *alarms;
    size_t count;
    uint64_t seed;
    double longest_ps, grain_ps;
    size_t misfires;
} clockwork;

static void set_if_idle(clockwork *works, alarm *idle)
{
    if (idle->due_ps >= 0)
        return;
    const double delay_ps = pow(works->longest_ps, test_random(&works->seed));
    idle->due_ps =
        works->engine.now_ps + (gp_ps)(floor((delay_ps - 1) / works->grain_ps) * works->grain_ps);
    gp_timer_set(&works->engine, &idle->timer, idle->due_ps);
}

/* Checks by plain search that no other alarm should have fired first. */
static void on_alarm(gp_timer *timer)
{
    alarm *fired = GP_OWNER(timer, alarm, timer);
    clockwork *works = fired->works;
    works->misfires += fired->due_ps != works->engine.now_ps;
    for (const alarm *other = works->alarms; other < works->alarms + works->count; other++)
        works->misfires +=
            other->due_ps >= 0 &&
            (other->due_ps < fired->due_ps || (other->due_ps == fired->due_ps && other < fired));
    fired->due_ps = -1;
    const size_t other = (size_t)(test_random(&works->seed) * (double)works->count);
    if (test_random(&works->seed) < 0.9)
        set_if_idle(works, fired);
    set_if_idle(works, &works->alarms[other]);
}

static void add_alarms(clockwork *works, size_t count)
{
    static const gp_timer_kind KIND = {.fire = on_alarm};
    while (works->count < count) {
        alarm *added = &works->alarms[works->count++];
        *added = (alarm){.works = works, .due_ps = -1};
        gp_timer_init(&works->engine, &added->timer, &KIND);
        set_if_idle(works, added);
    }
}

static void check_order(size_t timers, double longest_ps, double grain_ps)
{
    clockwork works = {.alarms = calloc(timers, sizeof(alarm)),
                       .seed = timers,
                       .longest_ps = longest_ps,
                       .grain_ps = grain_ps};
    gp_engine *engine = &works.engine;
    gp_error error;
    /* Timers may be added, and set, between runs that end at any time. */
    add_alarms(&works, timers / 3);
    REQUIRE_OK(gp_engine_run(engine, (gp_ps)(longest_ps / 7), EVENTS / 3, &error));
    add_alarms(&works, timers);
    REQUIRE_OK(gp_engine_run(engine, GP_END_OF_TIME_PS, EVENTS, &error));
    CHECK_EQUAL(engine->events_fired, EVENTS);
    CHECK_THAT(works.misfires == 0, "%zu timers, delays to %g ps in steps of %g", timers,
               longest_ps, grain_ps);
    size_t set = 0;
    for (size_t i = 0; i < timers; i++)
        set += works.alarms[i].due_ps >= 0;
    CHECK_EQUAL(engine->pending, set);
    gp_engine_free(engine);
    free(works.alarms);
}

TEST(engine, events_fire_by_time_and_then_by_order)
{
    static const size_t TIMERS[] = {9, 300, 1200};
    for (size_t i = 0; i < GP_COUNT(TIMERS); i++) {
        check_order(TIMERS[i], 300, 1);
        check_order(TIMERS[i], 1e6, 1);
        check_order(TIMERS[i], 1e6, 100); /* in lockstep */
        check_order(TIMERS[i], 1e14, 1);
    }
}
